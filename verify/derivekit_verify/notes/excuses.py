"""One more assumption, of the kinds that authors leave to the prose, under which a step holds."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from derivekit_verify.core.binding import Name, free_names
from derivekit_verify.core.terms import (
    ONE,
    ZERO,
    Add,
    Apply,
    Function,
    Indexed,
    IntegerIn,
    Limit,
    Number,
    Relation,
    Sum,
    Symbol,
    Term,
    as_term,
    is_integer,
)
from derivekit_verify.latex.assumptions import close, free_subscripts
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.goals import Goal, NoReading, Reading
from derivekit_verify.notes.joint import Dependence
from derivekit_verify.notes.readings import finite, keeps_covariance
from derivekit_verify.notes.trials import assumptions, holds
from derivekit_verify.notes.vocabulary import MOMENTS
from derivekit_verify.problem import pose
from derivekit_verify.repair import extra_condition

_PROBABILITIES = ("p", "q", r"\theta", r"\pi", "w", r"\hat{p}", r"\hat{\theta}")
_CENTRED = r"cent(e?r)e?d|zero[- ]mean|mean (of |is )?(zero|\$?0)|standardi[sz]"
_SPECIAL = (
    r"constant|identical|same (distrib|mean|varia)|symmetr|uniform|bernoulli|indicator|poisson"
    r"|martingale|markov|stationar|unbiased|orthogonal|exchangeab"
)
_DEPENDENCES: dict[Dependence, str] = {
    "independent": "the variables are independent",
    "identical": "the variables are independent and identically distributed",
}
_LOOSE = re.compile(
    r"approximat|(first|second|leading)[- ]order|negl[ei]|ignor|\bdrop|up to|roughly|omit|absorb"
    r"|asymptotic|common (slip|mistake|error)",
    re.IGNORECASE,
)
_HUNDRED = as_term(100)
_I, _N = Symbol("i"), Symbol("n")


def missing_condition(reading: Reading, context: Context) -> str:
    """A clause that says what would settle the step, or nothing if no usual condition does."""
    if loosely := _loosely(reading, context):
        return loosely
    if premise := reading.goal.premise:
        converse = Goal("=", premise[0], premise[1], (reading.goal.left, reading.goal.right))
        if holds(replace(reading, goal=converse, claim=Relation("=", *premise)), context):
            return "it gives a solution of the equation before it, which may have others"
    if reading.world and (words := _about_distribution(reading, context)):
        return words
    for conditions in _usual_conditions(reading, context):
        if conditions and holds(reading, context, close(conditions)):
            return "it holds if " + " and ".join(f"${each}$" for each in conditions)
    if not reading.world:
        extra = extra_condition(pose(reading.claim, assumptions(reading, context)))
        return "" if extra is None else f"it holds if ${extra}$"
    return ""


def _loosely(reading: Reading, context: Context) -> str:
    """The usual liberties with an equals sign."""
    goal, statement = reading.goal, context.statement
    words = [
        statement.sentence,
        *re.split(r"[.!?]\s", statement.tail)[:1],
        *re.findall(r"\\text\w*\{[^}]*", statement.piece.text),
    ]
    if _LOOSE.search(" ".join(words)):
        return "the words round it say that it is not meant exactly"
    if not goal.has(Limit) and re.search(
        r"\\to\+?\\infty|\blarge\b|in the limit", statement.sentence
    ):
        return "the words before it say that it holds only in a limit"
    sides = (goal.left, goal.right)
    if all(isinstance(side, Add) and any(map(_is_constant, side.terms)) for side in sides):
        return "it holds only if its constant changes from line to line"
    if (
        _I in goal.parts
        and Name("i") in free_names(reading.claim)
        and _I not in free_subscripts(reading.claim)
    ):
        return "i may be the imaginary unit, and complex numbers are not supported"
    if reading.world:
        return ""
    if (
        any(isinstance(part, Number) and part.places for part in goal.parts)
        or _HUNDRED in goal.parts
    ):
        near = abs(goal.left - goal.right) <= abs(goal.right) / 100
        if holds(replace(reading, claim=near), context):
            return "it holds only roughly, as if numbers had been rounded on the way"
    if r"\log" in statement.piece.text:
        for base in (2, 10):
            claim = _in_base(reading.claim, as_term(base))
            if holds(replace(reading, claim=claim), context):
                return f"it holds if logarithms are to base {base}"
    return ""


def _is_constant(term: Term) -> bool:
    return isinstance(term, Symbol) and bool(
        re.fullmatch(r"C'*|\\mathrm\{(const|cst).*", term.name)
    )


def _in_base(term: Term, base: Term) -> Term:
    if isinstance(term, Function) and term.name == "log" and len(term.args) == 1:
        term = Function("log", (*term.args, base))
    return term.map(lambda child: _in_base(child, base))


def _about_distribution(reading: Reading, context: Context) -> str:
    operators = {part.name for part in reading.goal.parts if isinstance(part, Apply)}
    if not keeps_covariance(reading.goal):
        for dependence, words in _DEPENDENCES.items():
            with suppress(NoReading):
                if holds(finite(reading.goal, context, dependence), context):
                    return f"it holds if {words}"
    randoms = filter(context.is_random, reading.goal.parts)
    if operators & MOMENTS and context.laws and all(map(context.law_of, randoms)):
        return "it rests on the stated distributions, whose joint moments are not worked out"
    special = context.says(_CENTRED) or context.says(_SPECIAL, nearby=True)
    if (special and operators & MOMENTS) or context.says("uniform|symmetr|equally", nearby=True):
        return "it does not hold for every distribution, so it rests on what the prose says"
    return ""


def _usual_conditions(reading: Reading, context: Context) -> Iterator[Sequence[Term]]:
    names = sorted(free_names(reading.claim))
    variables = [
        Indexed(text, tuple(map(Symbol, "ijkl"[:arity]))) if arity else Symbol(text)
        for text, arity in names
        if arity <= 4
    ]
    whole = {each.term for each in assumptions(reading, context) if isinstance(each, IntegerIn)}
    reals = [each for each in variables if each not in whole]
    if reals and holds(reading, context, close(each > 0 for each in reals)):
        yield from ([each > 0] for each in reals)
        yield [each > 0 for each in reals]
    yield [c for each in reals if each.name in _PROBABILITIES for c in (each > 0, each < 1)]
    yield [is_integer(each) for each in reals if each.name in set("ijklmnr")]
    yield [each >= 3 for each in variables if each in whole]
    if {Name("p"), Name("q")} <= set(names):
        yield [Relation("=", Symbol("q"), 1 - Symbol("p"))]
    for whole_name, parts in _splits(reading):
        yield [Relation("=", whole_name, parts)]
    for each in variables:
        if isinstance(each, Indexed) and len(each.indices) == 1:
            yield from _totals(each, _N in variables, context)
        if each.name[0] in "xyzXYZ" and context.says("bernoulli|binary|indicator"):
            yield [IntegerIn(each, ZERO, ONE)]
        for rule in context.rules_for(each):
            is_close = rule.source and abs(rule.source.place - context.statement.place) <= 1
            if rule.is_special_case and is_close:
                yield [Relation("=", rule.head, rule.body)]


def _splits(reading: Reading) -> Iterator[tuple[Term, Term]]:
    """Totals that often go unsaid: n = n_1 + n_2, and α_0 = Σ α_i."""
    present = set(reading.goal.parts)
    for size in "nN":
        halves = [[Symbol(f"{size}_{k}"), Indexed(size, (as_term(k),))] for k in (1, 2)]
        found = [each for half in halves for each in half if each in present]
        if Symbol(size) in present and len(found) == 2:
            yield Symbol(size), found[0] + found[1]
    sums = [part for part in reading.goal.parts if isinstance(part, Sum) and part.lower == ONE]
    for part in dict.fromkeys(reading.goal.parts):
        if isinstance(part, Indexed) and part.indices == (ZERO,) and sums:
            yield part, Sum(Indexed(part.name, (_I,)), _I, ONE, sums[0].upper)


def _totals(element: Indexed, has_size: bool, context: Context) -> Iterator[list[Term]]:
    total = Sum(element, _I, ONE, context.length_of(element.name))
    if element.name in _PROBABILITIES or context.says("sums? (up )?to (one|1)|weights"):
        yield [element > 0, Relation("=", total, ONE)]
    if context.says(_CENTRED) or ("epsilon" in element.name and context.says("residual")):
        yield [Relation("=", total, ZERO)]
    counts = element.name == "n" or context.says("counts|number of|frequenc")
    if has_size and element.name.isalpha() and counts:
        yield [Relation("=", total, _N)]
