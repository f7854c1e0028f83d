"""Whether a step that failed every reading is a mistake, or may rest on something unsaid."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from derivekit_verify.binding import Name, free_names, name_of
from derivekit_verify.latex.assumptions import close
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.goals import NoReading, Reading
from derivekit_verify.notes.readings import finite
from derivekit_verify.notes.slips import edits, renamings
from derivekit_verify.notes.trials import Trial, assumptions, cost, glance
from derivekit_verify.notes.vocabulary import MOMENTS
from derivekit_verify.terms import (
    ONE,
    ZERO,
    Apply,
    Defined,
    Indexed,
    IntegerIn,
    Relation,
    Sum,
    Symbol,
    Term,
    is_integer,
)

_ALLOWANCE_FOR_EDITS = 90
_PROBABILITIES = ("p", "q", r"\theta", r"\pi", "w", r"\hat{p}", r"\hat{\theta}")
_BOOKKEEPING = ("?", r"\dots", "i", "j", "n")
_I = Symbol("i")


@dataclass(frozen=True)
class Excuse:
    """Why the step is not accused."""

    reason: str


def accuse(trial: Trial, context: Context, is_identity: bool) -> Reading | Excuse:
    """The reading under which to refute the step.

    `is_identity` says that its place in a chain shows it to be meant for all values. Anything
    else is accused only if one small edit would make it true.
    """
    if not trial.failed:
        return Excuse(
            "no reading of it could be evaluated"
            if not trial.is_complete
            else "nothing here links its two sides"
        )
    sure = [
        each for each in trial.failed if not each.doubt and not _rests_on_elsewhere(each, context)
    ]
    if not sure:
        return Excuse(trial.failed[-1].doubt or "it rests on an equation from another section")
    closed = [each for each in sure if not _unlinked(each)]
    reading = (closed or sorted(sure, key=lambda each: len(_unlinked(each))))[0]
    if not closed and _stray_name(reading, context):
        return reading
    unlinked = sorted(_unlinked(reading))
    if unlinked and not _only_vanish(reading, context):
        return Excuse(f"only one side has ${unlinked[0].text}$, and nothing here says what it is")
    if condition := _missing_condition(reading, context):
        return Excuse(f"it holds if {condition}")
    goal = reading.goal
    estimates = any(name.text.startswith(r"\hat") for name in free_names(reading.claim))
    is_plain = is_identity and trial.is_complete and not unlinked and not estimates
    if is_plain or (not reading.world and goal.op == "=" and _is_slip(reading, context)):
        return reading
    return Excuse(
        "it does not hold for all values, so it rests on a condition or an equation that is not stated"
    )


def _rests_on_elsewhere(reading: Reading, context: Context) -> bool:
    """Whether it took an equation that may have been about something else."""
    return any(
        rule.source is not None
        and (
            rule.source.section != context.statement.section
            or rule.is_special_case
            or "refuted" in rule.verdicts
        )
        for rule in reading.goal.rules
    )


def _unlinked(reading: Reading) -> frozenset[Name]:
    goal = reading.goal
    if reading.world:
        one, other = (
            {Name(p.name.lower()) for p in side.walk() if isinstance(p, Symbol | Indexed)}
            for side in goal.terms
        )
        values = {
            name for name in free_names(goal.left) ^ free_names(goal.right) if name.text.islower()
        }
        return frozenset(
            name
            for name in (one ^ other) | values
            if name.text not in _BOOKKEEPING and "mathcal" not in name.text
        )
    if goal.premise:
        return free_names(goal.left + goal.right) ^ free_names(goal.premise[0] + goal.premise[1])
    return free_names(goal.left) ^ free_names(goal.right)


def _only_vanish(reading: Reading, context: Context) -> bool:
    """Whether the sides differ only in names that the right side has lost, not in new ones."""
    goal = reading.goal
    return (
        not goal.premise
        and not reading.world
        and bool(free_names(goal.right))
        and free_names(goal.right) < free_names(goal.left)
    )


def _stray_name(reading: Reading, context: Context) -> bool:
    """Whether a name that no other formula has stands where one from the other side belongs."""
    goal = reading.goal
    if reading.world or goal.premise:
        return False
    elsewhere = {
        part
        for each in context.section[1:]
        for side in range(len(each.sides))
        for part in (each.term(side) or ONE).walk()
    }
    for side, other in ((goal.left, goal.right), (goal.right, goal.left)):
        own, theirs = (_only_in(a, b) for a, b in ((side, other), (other, side)))
        if (
            len(own) == 1
            and own[0] not in elsewhere
            and not context.says(rf"\${re.escape(str(own[0]))}\$")
        ):
            for _, renamed in renamings(side, own[0], theirs[:3]):
                if _holds_as(reading, renamed, other, context):
                    return True
    return False


def _only_in(side: Term, other: Term) -> list[Term]:
    names = free_names(side) - free_names(other)
    return list(
        dict.fromkeys(
            p for p in side.walk() if isinstance(p, Symbol | Indexed) and name_of(p) in names
        )
    )


def _holds(reading: Reading, context: Context, extra: tuple[Term, ...] = ()) -> bool:
    return bool(glance(reading.claim, (*assumptions(reading, context), *extra)))


def _holds_as(reading: Reading, left: Term, right: Term, context: Context) -> bool:
    return _holds(replace(reading, claim=Relation("=", left, right)), context)


def _is_slip(reading: Reading, context: Context) -> bool:
    left, right = reading.goal.left, reading.goal.right
    assumed = [each for each in assumptions(reading, context) if not isinstance(each, Defined)]
    candidates = [
        *((left, each) for each in (-right, 2 * right, right / 2, *islice(edits(right), 300))),
        *((each, right) for each in islice(edits(left), 300)),
    ]
    for one, other in candidates[: _ALLOWANCE_FOR_EDITS * 2 // cost(reading)]:
        if free_names(one) and free_names(other) and glance(Relation("=", one, other), assumed):
            return True
    return False


def _missing_condition(reading: Reading, context: Context) -> str:
    """One more assumption, of the kinds that authors leave to the prose, under which it holds."""
    if reading.world:
        for dependence, words in (
            ("independent", "independent"),
            ("identical", "independent and identically distributed"),
        ):
            try:
                if _holds(finite(reading.goal, context, dependence), context):  # type: ignore[arg-type]
                    return f"the variables are {words}"
            except NoReading:
                continue
        if context.laws and any(
            isinstance(p, Apply) and p.name in MOMENTS for p in reading.goal.parts
        ):
            return "the stated distribution makes it so, which could not be worked out"
        if context.says(
            r"zero[- ]mean|mean (of )?(zero|\$?0)|cent(e?r)e?d|standardi|constant|same|symmetr|uniform"
        ):
            return "what the prose says of the variables makes it so"
    for conditions in _usual_conditions(reading, context):
        if conditions and _holds(reading, context, close(conditions)):
            return " and ".join(f"${each}$" for each in conditions)
    return ""


def _usual_conditions(reading: Reading, context: Context) -> Iterator[list[Term]]:
    names = sorted(free_names(reading.claim))
    variables = [
        Indexed(t, tuple(map(Symbol, "ijkl"[:a]))) if a else Symbol(t) for t, a in names if a < 5
    ]
    whole = {each.term for each in assumptions(reading, context) if isinstance(each, IntegerIn)}
    reals = [each for each in variables if each not in whole]
    if _holds(reading, context, close(each > 0 for each in reals)):
        yield from ([each > 0] for each in reals)
        yield [each > 0 for each in reals]
    yield [each >= 3 for each in variables if each in whole]
    yield [c for each in reals if each.name in _PROBABILITIES for c in (each > 0, each < 1)]
    yield [is_integer(each) for each in reals if each.name in "ijklmnr"]
    for each in variables:
        if isinstance(each, Indexed) and len(each.indices) == 1:
            total = Sum(each, _I, ONE, context.length_of(each.name))
            if each.name in _PROBABILITIES or context.says("sums? (up )?to (one|1)|weights"):
                yield [each > 0, Relation("=", total, ONE)]
            if (
                context.says(r"cent(e?r)e?d|zero[- ]mean|sums? (up )?to zero|residual")
                and "epsilon" in each.name
                or context.says(r"cent(e?r)e?d|zero[- ]mean")
            ):
                yield [Relation("=", total, ZERO)]
            if Symbol("n") in variables and context.says("counts|number of"):
                yield [Relation("=", total, Symbol("n"))]
        if context.says("bernoulli|binary|indicator"):
            yield [IntegerIn(each, ZERO, ONE)]
        for rule in context.rules_for(each):
            if (
                rule.is_special_case
                and rule.source
                and abs(rule.source.place - context.statement.place) <= 1
            ):
                yield [Relation("=", rule.head, rule.body)]
    if {Name("p"), Name("q")} <= set(names):
        yield [Relation("=", Symbol("q"), 1 - Symbol("p"))]
