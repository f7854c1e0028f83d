"""The meanings that a step may have, each as a claim that the checker can decide."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from derivekit_verify.binding import canonical, depends_on, free_names
from derivekit_verify.claims import Proportional
from derivekit_verify.latex.assumptions import close
from derivekit_verify.notes import vocabulary as names
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.densities import Stated, named_densities
from derivekit_verify.notes.domains import domain
from derivekit_verify.notes.goals import Goal, NoReading, Reading
from derivekit_verify.notes.laws import family_of
from derivekit_verify.notes.ranges import Ranges, differentiated, narrowed
from derivekit_verify.notes.worlds import Dependence, World
from derivekit_verify.terms import (
    And,
    Apply,
    Binder,
    Condition,
    Defined,
    Derivative,
    Function,
    Indexed,
    Integral,
    Relation,
    Symbol,
    Term,
)

FINITE = "random finite distributions"
_BLANK = Symbol(r"\cdot")


def readings(goal: Goal, context: Context) -> Iterator[Reading]:
    """First with E, p and the like as mere names, then with each meaning that they could have."""
    goal = differentiated(goal)
    seen = set()
    abstract = any(names.is_operator(p) or _is_indexed_function(p) for p in goal.parts())
    for with_laws in (False, True)[: 1 + bool(abstract and context.laws)]:
        for shape, variant, is_literal in _variations(goal):
            with suppress(NoReading):
                reading = _explicit(shape, context, with_laws, variant, is_literal)
                if reading.claim not in seen:
                    seen.add(reading.claim)
                    yield reading
    if abstract:
        independent = context.says(r"independen|i\.?i\.?d|uncorrelated")
        kinds: tuple[Dependence, ...] = ("any", "independent", "identical")
        indexed = any(isinstance(p, Indexed) and context.is_random(p) for p in goal.parts())
        for dependence in kinds[: 1 + independent + (independent and indexed)]:
            with suppress(NoReading):
                yield finite(goal, context, dependence)


def _is_indexed_function(term: Term) -> bool:
    return isinstance(term, Apply) and bool(term.indices) and term.name in ("f", "F")


def _variations(goal: Goal) -> Iterator[tuple[Goal, int, bool]]:
    narrow = goal.map(narrowed)
    shapes = (goal, narrow, replace(goal, left=narrow.left), replace(goal, right=narrow.right))
    yield from ((shape, 0, False) for shape in dict.fromkeys(shapes))
    if any(isinstance(part, Apply | Binder) for part in goal.parts()):
        yield from ((goal, 0, True), (goal, 1, False), (goal, 2, False))


def _explicit(
    goal: Goal, context: Context, with_laws: bool, variant: int, is_literal: bool
) -> Reading:
    written = goal.map(Stated(context, variant)) if with_laws else goal
    ranges = Ranges(written, context, variant, is_literal)
    written = written.map(ranges).map(lambda term: named_densities(term, context, variant))
    if any(isinstance(p, Derivative) and _hides_its_variable(p) for p in written.parts()):
        raise NoReading
    unknowns = [
        {canonical(p) for p in side.walk() if isinstance(p, Apply)} for side in written.terms
    ]
    summed = any(
        isinstance(p, Binder) and any(isinstance(q, Apply) for q in p.walk())
        for p in written.parts()
    )
    doubt = ""
    if unknowns[0] != unknowns[1] or summed:
        some = min(map(str, (unknowns[0] ^ unknowns[1]) or unknowns[0] or [Symbol("a function")]))
        doubt = f"it rests on what ${some}$ is"
    elif ranges.guessed:
        doubt = "it rests on a range that is not stated"
    positive: list[Term] = []
    plain = written.map(lambda term: _named(term, frozenset(), positive))
    tried_on = "one range in place of every range" * ranges.is_formal
    return _reading(plain, context, doubt, tried_on, positive)


def _hides_its_variable(derivative: Derivative) -> bool:
    """In dy/dx, y is not the constant that it would be taken for."""
    body = derivative.body
    return isinstance(body, Symbol | Indexed | Apply) and not depends_on(body, derivative.variable)


def _named(term: Term, bound: frozenset[Term], positive: list[Term]) -> Term:
    """Make each E[X] or p(x | y) an unknown that depends only on the bound letters in it."""
    if isinstance(term, Binder | Derivative):
        bound |= {term.variable}
    if not isinstance(term, Apply):
        return term.map(lambda child: _named(child, bound, positive))
    is_positive = names.is_density(term) or term.name == names.VARIANCE
    about_values = not any(
        isinstance(p, Condition) or p.parts[:1] == (r"\dots",) for p in term.walk()
    )
    if about_values and not names.is_operator(term):
        name = (
            str(Indexed(term.name, term.indices))
            if term.indices and bound.isdisjoint(term.indices)
            else term.name
        )
        call = Apply(
            name,
            tuple(_named(arg, bound, positive) for arg in term.args),
            (),
            term.indices if name == term.name else (),
        )
        return Function("exp", (call,)) if is_positive else call
    subscripts: list[Term] = []

    def blanked(part: Term) -> Term:
        if isinstance(part, Indexed) and free_names(part) <= free_names(term):
            subscripts.extend(part.indices)
            return Indexed(part.name, (_BLANK,) * len(part.indices))
        return part.map(blanked)

    shape = blanked(term)
    letters = tuple(dict.fromkeys(p for p in shape.walk() if p in bound and depends_on(term, p)))
    if letters:
        call = Apply(f"{{{shape}}}", (*subscripts, *letters))
        return Function("exp", (call,)) if is_positive else call
    unknown = Indexed(f"{{{shape}}}", tuple(subscripts)) if subscripts else Symbol(str(term))
    positive += [unknown > 0] * is_positive
    return unknown


def finite(goal: Goal, context: Context, dependence: Dependence) -> Reading:
    """The step under two distributions at once, one of them with negative values if it may."""
    parts = goal.parts()
    if goal.op == "propto" or any(family_of(part) for part in parts):
        raise NoReading
    signed = not any(isinstance(part, Function) and part.name != "abs" for part in parts)
    worlds = [
        World(context.is_random, 1, 2, (1, 2, 4), dependence),
        World(context.is_random, 2, 3, (-2, 1, 3) if signed else (2, 3, 5), dependence),
    ]
    cases = []
    for world in worlds:
        try:
            left, right, *premise = world.evaluate(goal.terms)
            cases.append(replace(goal, left=left, right=right, premise=tuple(premise)))
        except NoReading:
            if world is worlds[0]:
                raise
    if goal.premise or not worlds[0].supports:
        raise NoReading
    first, *others = (_reading(case, context, "", FINITE, []) for case in cases)
    return Reading(
        goal,
        And(tuple(each.claim for each in (first, *others))),
        tuple(dict.fromkeys(fact for each in (first, *others) for fact in each.assumptions)),
        _finite_doubt(goal, context),
        FINITE + ("" if dependence == "any" else ", with independent variables"),
        str(worlds[0]),
    )


def _finite_doubt(goal: Goal, context: Context) -> str:
    """Why failing for some distribution would not make the step wrong."""
    for part in goal.parts():
        if isinstance(part, Integral) or (isinstance(part, Relation) and part.op != "="):
            return "it rests on the variables being continuous"
        if isinstance(part, And) or (isinstance(part, Symbol | Indexed) and part.name in "ABCDEF"):
            return "it rests on how the events are related"
        if isinstance(part, Apply) and not (names.is_density(part) or part.name in names.MOMENTS):
            return f"it rests on what ${part}$ is"
    return ""


def _reading(goal: Goal, context: Context, doubt: str, tried_on: str, extra: list[Term]) -> Reading:
    if goal.op == "propto":
        claim: Term = Proportional(goal.left, goal.right, goal.variables)
    else:
        claim = Relation(cast(Any, goal.op), goal.left, goal.right)
    premise = [Relation("=", *goal.premise)] if goal.premise else []
    valued = [
        Defined(side)
        for side in (goal.left, goal.right)
        if side.children and r"\infty" not in (str(side), str(side)[1:])
    ]
    natural = domain(goal.terms, context)
    return Reading(
        goal, claim, (*context.assumed, *natural, *close(extra), *premise, *valued), doubt, tried_on
    )
