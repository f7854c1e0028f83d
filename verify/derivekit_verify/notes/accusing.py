"""Whether a step that failed every reading is a mistake, or may rest on something unsaid."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from derivekit_verify.binding import Name, free_names, name_of
from derivekit_verify.latex.assumptions import free_subscripts
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.excuses import missing_condition
from derivekit_verify.notes.goals import Goal, NoReading, Reading
from derivekit_verify.notes.readings import finite
from derivekit_verify.notes.slips import drops_a_summand, edits, renamed
from derivekit_verify.notes.trials import Trial, assumptions, cost, glance, holds
from derivekit_verify.terms import Binder, Defined, Indexed, Relation, Symbol, Term

_ALLOWANCE_FOR_EDITS = 80
# Any two sides as short as this are one edit apart.
_SHORT = 14
_FEW = 4
_BOOKKEEPING = ("?", r"\dots", "i", "j", "n")


@dataclass(frozen=True)
class Excuse:
    """Why the step is not accused."""

    reason: str


def accuse(trial: Trial, context: Context, is_identity: bool) -> Reading | Excuse:
    """The reading under which to refute the step.

    `is_identity` says that its place shows it to be meant for all values. Anything else is
    accused only if one small edit would make it true.
    """
    for reading in _trusted(trial.unevaluated, context)[:1]:
        if is_identity and not _unlinked(reading) and _is_slip(reading, context, has_no_value=True):
            return replace(reading, is_anywhere=True)
    if not trial.failed:
        return Excuse(
            "it could not be evaluated" if trial.unevaluated else "nothing links its sides"
        )
    if not (sure := _trusted(trial.failed, context)):
        return Excuse(trial.failed[-1].doubt or "it rests on an equation about another case")
    reading = min(sure, key=lambda each: len(_unlinked(each)))
    if unlinked := _unlinked(reading):
        if _is_misnamed(reading, context, is_identity):
            return reading
        if not _only_vanish(reading):
            return Excuse(f"only one side has ${min(unlinked).text}$, and nothing says what it is")
    if condition := missing_condition(reading, context):
        return Excuse(condition)
    # An estimate satisfies equations that the notes may only cite.
    estimates = any(name.text.startswith(r"\hat") for name in free_names(reading.claim))
    is_plain = is_identity and trial.is_complete and not unlinked and not estimates
    if is_plain or _is_slip(reading, context):
        return reading
    return Excuse("it does not hold for all values, so it rests on something that is not stated")


def _trusted(readings: list[Reading], context: Context) -> list[Reading]:
    return [
        reading
        for reading in readings
        if not reading.doubt and all(map(context.vouches_for, reading.goal.rules))
    ]


def _unlinked(reading: Reading) -> frozenset[Name]:
    """The names that only one side has, or only one of the equation and its premise."""
    goal = reading.goal
    if goal.premise:
        return free_names(goal.left + goal.right) ^ free_names(goal.premise[0] + goal.premise[1])
    names = free_names(goal.left) ^ free_names(goal.right)
    if not reading.world:
        return names
    # X and its value x are one variable, whether summed over or not.
    one, other = ({Name(each.name.lower()) for each in _letters(side)} for side in goal.terms)
    found = (one ^ other) | {name for name in names if name.text.islower()}
    return frozenset(n for n in found if n.text not in _BOOKKEEPING and "mathcal" not in n.text)


def _letters(term: Term) -> list[Symbol | Indexed]:
    return list(dict.fromkeys(part for part in term.walk() if isinstance(part, Symbol | Indexed)))


def _only_vanish(reading: Reading) -> bool:
    """Whether the right side has only lost names, and has brought in no new one."""
    goal, kept = reading.goal, free_names(reading.goal.right)
    return not goal.premise and not reading.world and bool(kept) and kept < free_names(goal.left)


def _is_misnamed(reading: Reading, context: Context, is_identity: bool) -> bool:
    """Whether a name stands where another belongs, and this is no deliberate substitution."""
    goal = reading.goal
    if reading.world or goal.premise or goal.op != "=":
        return False
    for side, other in ((goal.left, goal.right), (goal.right, goal.left)):
        own = [
            each for each in _letters(side) if name_of(each) in free_names(side) - free_names(other)
        ]
        written = {each.name for term in context.statement.terms for each in _letters(term)}
        if len(own) != 1 or own[0].name not in written:
            continue
        if own[0] in set[Term](free_subscripts(side)):
            rightful: list[Term] = [
                each.variable for each in side.walk() if isinstance(each, Binder)
            ]
            rightful += [each for each in free_subscripts(side) if each != own[0]]
        elif not _is_mentioned(own[0], context):
            rightful = [*_letters(other)]
        elif is_identity and not context.rules_for(own[0]) and not own[0].name.startswith(r"\hat"):
            rightful = [each for each in _letters(other) if each in _letters(side)]
        else:
            continue
        for name in list(dict.fromkeys(rightful))[:8]:
            mended = replace(reading, claim=Relation("=", renamed(side, own[0], name), other))
            if holds(mended, context):
                return True
    return False


def _is_mentioned(name: Symbol | Indexed, context: Context) -> bool:
    if context.says(rf"\$ ?{re.escape(str(name))} ?\$") or name.name.startswith((r"\hat", r"\bar")):
        return True
    others = (term for each in context.section[1:] for term in each.terms)
    return any(name_of(name) in free_names(term) or name in term.walk() for term in others)


def _is_slip(reading: Reading, context: Context, has_no_value: bool = False) -> bool:
    """Whether one small edit makes the step hold."""
    goal = reading.goal
    if goal.op != "=":
        return False
    is_dear = has_no_value or bool(reading.world)
    allowance = _ALLOWANCE_FOR_EDITS // (cost(reading) * (3 if is_dear else 1))
    bare = replace(reading, goal=replace(goal, premise=()))
    assumed = [each for each in assumptions(bare, context) if not isinstance(each, Defined)]
    for mended in _mended(goal, allowance, same_names=not (reading.world or goal.premise)):
        premise = [Relation("=", *mended.premise)] if goal.premise else []
        with suppress(NoReading):
            claim = Relation("=", mended.left, mended.right)
            if glance(
                finite(mended, context, "any").claim if reading.world else claim,
                (*assumed, *premise),
            ):
                return True
    return False


def _mended(goal: Goal, allowance: int, same_names: bool) -> Iterator[Goal]:
    """The goal with one term edited: mostly the right side, where new slips are made."""
    free = free_names(goal.left + goal.right)
    letters = [each for each in _letters(goal.left + goal.right) if name_of(each) in free]
    lost = [each for each in letters if name_of(each) not in free_names(goal.right)]

    unlinked = free_names(goal.left) ^ free_names(goal.right)

    def is_plausible(left: Term, right: Term) -> bool:
        is_trivial = left == right and len(goal.parts) < _SHORT
        return not is_trivial and (
            not same_names or free_names(left) ^ free_names(right) <= unlinked
        )

    for place in (1, 0, *range(2, len(goal.terms))):
        term, before, after = goal.terms[place], goal.terms[:place], goal.terms[place + 1 :]
        others = frozenset(part for each in (*before, *after) for part in each.walk())
        edited = edits(term, others, letters if len(letters) <= _FEW else [], lost)
        if place == 0:
            # A term that the right side lacks may vanish for a reason that the prose gives.
            edited = (each for each in edited if not drops_a_summand(term, each))
        options = ((*before, each, *after) for each in edited)
        plausible = (terms for terms in options if is_plausible(*terms[:2]))
        for left, right, *premise in islice(plausible, allowance if place == 1 else allowance // 3):
            yield replace(goal, left=left, right=right, premise=tuple(premise))
