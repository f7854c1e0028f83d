"""The meanings that a step may have, each as a claim that the checker can decide."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from derivekit_verify.core.binding import depends_on, free_names, name_of
from derivekit_verify.core.claims import Proportional
from derivekit_verify.core.terms import (
    ZERO,
    Add,
    And,
    Apply,
    At,
    Binder,
    Cases,
    Condition,
    Derivative,
    Function,
    Indexed,
    Integral,
    Number,
    Or,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
    as_term,
)
from derivekit_verify.latex.assumptions import close
from derivekit_verify.latex.elaboration.dots import GAP
from derivekit_verify.notes import vocabulary as names
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.densities import Stated, named_densities
from derivekit_verify.notes.equations import shape_of
from derivekit_verify.notes.goals import Goal, NoReading, Reading
from derivekit_verify.notes.joint import Dependence, Joint
from derivekit_verify.notes.laws import family_of
from derivekit_verify.notes.notation import is_unstated
from derivekit_verify.notes.ranges import Ranges, differentiated, is_unbounded, narrowed, repeated
from derivekit_verify.notes.statements import HOLDS
from derivekit_verify.notes.worlds import World

_BLANK = Symbol(r"\cdot")
_INDEPENDENT = r"independen|i\.?i\.?d|uncorrelated|random sample"


def readings(goal: Goal, context: Context) -> Iterator[Reading]:
    """First with E, p and the like as mere names, then with each meaning that they could have."""
    goal = differentiated(repeated(goal)) if goal.has(Binder) else goal
    abstract = goal.has(Apply) and any(map(_is_abstract, goal.parts))
    # What both sides merely carry along needs no meaning.
    abstract = abstract and bool(_unknown_function(goal) or (not goal.rules and not context.laws))
    for with_laws in (False, True)[: 1 + bool(abstract and context.laws)]:
        for shape, variant, is_literal in _variations(goal, context, with_laws):
            with suppress(NoReading):
                yield _explicit(shape, context, with_laws, variant, is_literal)
    if abstract and all(_could_be_general(side, context) for side in goal.terms):
        kinds: list[Dependence] = ["any"]
        if context.says(_INDEPENDENT) and not keeps_covariance(goal):
            indexed = any(isinstance(p, Indexed) and context.is_random(p) for p in goal.parts)
            kinds += ["independent", "identical"] if indexed else ["independent"]
        with suppress(NoReading):
            yield from (finite(goal, context, dependence) for dependence in kinds)


def keeps_covariance(goal: Goal) -> bool:
    """Whoever still adds a covariance has not yet used independence."""
    written = {part.name for part in goal.right.walk() if isinstance(part, Apply)}
    return isinstance(goal.right, Add) and not written.isdisjoint(
        (names.COVARIANCE, names.CORRELATION)
    )


def _is_abstract(term: Term) -> bool:
    if not isinstance(term, Apply) or (term.given and family_of(term)):
        return False
    return names.is_operator(term) or (bool(term.indices) and term.name in ("f", "F"))


def _could_be_general(side: Term, context: Context) -> bool:
    """False for a formula, which could equal p(x) or E[X] only under some particular law."""
    return len(free_names(side)) < 2 or any(
        _is_abstract(part) or names.looks_random(part) for part in side.walk()
    )


def _variations(goal: Goal, context: Context, with_laws: bool) -> Iterator[tuple[Goal, int, bool]]:
    """The usual reading, and then each other reach, range and parametrisation by itself."""
    yield goal, 0, False
    if goal.has(Product, Derivative) and (narrow := goal.map(narrowed)) is not goal:
        shapes = (narrow, replace(goal, left=narrow.left), replace(goal, right=narrow.right))
        yield from ((shape, 0, False) for shape in dict.fromkeys(shapes) if shape != goal)
    if context.laws and any(map(is_unbounded, goal.parts)):
        yield goal, 0, True
    open_range = any(map(is_unstated, goal.parts))
    ambiguous = any(law.is_ambiguous for law in context.laws)
    if open_range or (ambiguous and (with_laws or any(map(family_of, goal.parts)))):
        yield from ((goal, 1, False), (goal, 2, False))


def _explicit(
    goal: Goal, context: Context, with_laws: bool, variant: int, is_literal: bool
) -> Reading:
    written = goal.map(Stated(context, variant)) if with_laws else goal
    if with_laws and written is goal:
        raise NoReading
    ranges = Ranges(written, context, variant, is_literal)
    if any(is_unstated(part) or is_unbounded(part) for part in written.parts):
        written = written.map(ranges)
    if written.has(Apply):
        written = written.map(lambda term: named_densities(term, context, variant))
    if written.has(Derivative) and any(map(_hides_its_variable, written.parts)):
        raise NoReading
    doubt = "it rests on a range that is not stated" * ranges.guessed
    if written.has(Cases) or any(isinstance(p, Binder) and p.body == ZERO for p in written.parts):
        doubt = "it rests on which of the cases is meant"
    if with_laws and (
        context.doubts_its_laws or any(_may_hide_randomness(p, context) for p in goal.parts)
    ):
        doubt = "it rests on which distribution is meant"
    positive: list[Term] = []
    shown = written
    if written.has(Apply):
        doubt = _unknown_function(written) or doubt
        varied = frozenset[Term](Symbol(name_of(each).text) for each in goal.variables)
        written = written.map(lambda term: _named(term, varied, positive))
    tried_on = "one range in place of every range" * ranges.is_formal
    given = close(dict.fromkeys(positive))
    return Reading(written, _claim(written), given, doubt, tried_on, shown=shown)


def _unknown_function(goal: Goal) -> str:
    """A function that is not defined is harmless only if the step just carries it along."""
    sides = (
        (goal.left + goal.right, goal.premise[0] + goal.premise[1]) if goal.premise else goal.terms
    )
    one, other = ({shape_of(p) for p in side.walk() if isinstance(p, Apply)} for side in sides)
    binders = (part for part in goal.parts if isinstance(part, Binder | Derivative))
    summed = {p for each in binders for p in each.body.walk() if isinstance(p, Apply)}
    calls = (part for part in goal.parts if isinstance(part, Apply))
    doubtful = {call for call in calls if shape_of(call) in one ^ other} or summed
    return f"it rests on what ${min(map(str, doubtful), key=len)}$ is" if doubtful else ""


def _hides_its_variable(term: Term) -> bool:
    """In dy/dx, y is not the constant that it would be taken for."""
    if not isinstance(term, Derivative) or not isinstance(term.body, Symbol | Indexed | Apply):
        return False
    return not depends_on(term.body, term.variable)


def _named(term: Term, bound: frozenset[Term], positive: list[Term]) -> Term:
    """Make each E[X] or p(x | y) an unknown that depends only on the bound letters in it."""
    if isinstance(term, Binder | Derivative):
        bound |= {term.variable}
    if not isinstance(term, Apply):
        return term.map(lambda child: _named(child, bound, positive))
    if names.is_operator(term) or any(isinstance(p, Condition) or p == GAP for p in term.walk()):
        unknown = _unknown(term, bound)
    else:
        args = tuple(_named(arg, bound, positive) for arg in term.args)
        labelled = term.indices and bound.isdisjoint(term.indices)
        name = str(Indexed(term.name, term.indices)) if labelled else term.name
        unknown = Apply(name, args, (), () if labelled else term.indices)
    if not (names.is_density(term) or term.name == names.VARIANCE):
        return unknown
    if isinstance(unknown, Apply):
        return Function("exp", (unknown,))
    positive.append(unknown > 0)
    return unknown


def _unknown(term: Apply, bound: frozenset[Term]) -> Term:
    subscripts: list[Term] = []

    def blanked(part: Term) -> Term:
        if isinstance(part, Indexed) and free_names(part) <= free_names(term):
            subscripts.extend(part.indices)
            return Indexed(part.name, (_BLANK,) * len(part.indices))
        return part.map(blanked)

    shape = blanked(term)
    letters = dict.fromkeys(p for p in shape.walk() if p in bound and depends_on(term, p))
    if letters:
        return Apply(f"{{{shape}}}", (*subscripts, *letters))
    return Indexed(f"{{{shape}}}", tuple(subscripts)) if subscripts else Symbol(str(term))


def finite(goal: Goal, context: Context, dependence: Dependence) -> Reading:
    """The step under two distributions at once, one of them with negative values if it may."""
    if goal.premise or any(map(family_of, goal.parts)):
        raise NoReading
    if any(_leaves_out_values(part, context) for part in goal.parts):
        raise NoReading
    signed = not any(isinstance(part, Function) and part.name != "abs" for part in goal.parts)
    first = World(context.is_random, Joint(1, dependence), 2, (1, 2, 4))
    second = World(context.is_random, Joint(2, dependence), 3, (-2, 1, 3) if signed else (2, 3, 5))
    cases = [_worked_out(goal, first)]
    if not first.joint.supports:
        raise NoReading
    with suppress(NoReading):
        cases.append(_worked_out(goal, second))
    claim = And(tuple(cases))
    tried_on = "random finite distributions" + ", with independent variables" * (
        dependence != "any"
    )
    return Reading(goal, claim, (), _finite_doubt(goal, context), tried_on, str(first))


def _worked_out(goal: Goal, world: World) -> Term:
    if goal.op != "propto":
        left, right = world.evaluate(goal.terms)
        return _claim(Goal(goal.op, left, right))
    # Proportional sides have the same ratio at two values of the variables.
    crossed = []
    for value in map(as_term, world.values[:2]):
        for side in goal.terms:
            for variable in goal.variables:
                side = At(side, Symbol(name_of(variable).text), value)
            crossed.append(side)
    a, b, c, d = world.evaluate(tuple(crossed))
    return Relation("=", a * d, b * c)


def _leaves_out_values(term: Term, context: Context) -> bool:
    """A finite distribution takes its values from a sum's limits, so those must be all of them."""
    if not isinstance(term, Sum) or is_unstated(term):
        return False
    law = context.law_of(term.variable)
    return law is not None and law.support() != (term.lower, term.upper)


def _may_hide_randomness(term: Term, context: Context) -> bool:
    """Whether a moment holds nothing random, or a name that may stand for something random."""
    if not isinstance(term, Apply) or term.name not in names.MOMENTS:
        return False
    letters = [part for part in term.walk() if isinstance(part, Symbol | Indexed)]
    fixed = [each.name for each in letters if not context.is_random(each)]
    return len(fixed) == len(letters) or any(
        name[0].isupper() or ("{" in name[:8] and "_" not in name) for name in fixed
    )


def _finite_doubt(goal: Goal, context: Context) -> str:
    """Why failing for some distribution would not make the step wrong."""
    for part in goal.parts:
        if isinstance(part, Relation) and isinstance(part.right, Number) and not goal.has(Sum):
            return "it rests on the particular distribution"
        changes_variable = isinstance(part, Integral) and not is_unstated(part)
        if changes_variable or (isinstance(part, Relation) and part.op != "="):
            return "it rests on the variables being continuous"
        if isinstance(part, Function) and part.name == "log" and len(part.args) > 1:
            return "it rests on the base of the logarithm"
        if isinstance(part, And | Or) or names.event_named(part):
            return "it rests on how the events are related"
        if _may_hide_randomness(part, context):
            return f"it rests on what is random in ${part}$"
        if not isinstance(part, Apply) or part.name in names.MOMENTS | names.INFORMATIONS:
            continue
        stated = any(not rule.verdicts <= HOLDS for rule in context.rules_for(part))
        outcomes = any(
            arg.children and not isinstance(arg, Relation) for arg in (*part.args, *part.given)
        )
        if not names.is_density(part) or stated or outcomes:
            return f"it rests on what ${part}$ is"
    return ""


def _claim(goal: Goal) -> Term:
    if goal.op == "propto":
        return Proportional(goal.left, goal.right, goal.variables)
    return Relation(cast(Any, goal.op), goal.left, goal.right)
