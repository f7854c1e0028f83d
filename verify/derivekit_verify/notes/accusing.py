"""Whether a step that failed every reading is a mistake, or may rest on something unsaid."""

import re
from dataclasses import dataclass, replace

from derivekit_verify.core.binding import Name, free_names, name_of
from derivekit_verify.core.terms import Binder, Product, Relation, Sum, Symbol, Term
from derivekit_verify.latex.assumptions import free_subscripts
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.excuses import missing_condition
from derivekit_verify.notes.goals import Reading
from derivekit_verify.notes.mending import is_mentioned, is_slip, letters_in
from derivekit_verify.notes.slips import renamed
from derivekit_verify.notes.trials import Trial, cost, holds

_BEYOND_EDITS = re.compile("is meant|base of|particular distribution|continuous")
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
        if is_identity and not _unlinked(reading) and is_slip(reading, context, has_no_value=True):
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
    if is_plain or is_slip(reading, context):
        return reading
    return Excuse("it does not hold for all values, so it rests on something that is not stated")


def suspect(trial: Trial, context: Context, is_odd_one_out: bool = False) -> Reading | None:
    """The reading under which to refute a step that had an excuse, if it has the marks of a slip.

    Either one telling edit mends it, or its right side `is_odd_one_out` between two that agree.
    """
    fair = [reading for reading in trial.failed if _is_fair(reading, context)]
    fair.sort(key=lambda each: (len(_unlinked(each)), cost(each), len(each.goal.parts)))
    explicit = [each for each in fair if not each.world]
    for reading in (*explicit[:2], *[each for each in fair if each.world][:1]):
        is_odd = is_odd_one_out and not reading.doubt and not _unlinked(reading)
        if is_odd or is_slip(reading, context, is_wary=True):
            return None if missing_condition(reading, context) else reading
    return None


def has_stray_limit(reading: Reading, context: Context) -> bool:
    """Whether a sum on the right runs to a letter that nothing else mentions.

    A glance gives all sizes one value, so such a step seems to hold.
    """
    goal = reading.goal
    limits = (part.upper for part in goal.right.walk() if isinstance(part, Sum | Product))
    return bool(_trusted([reading], context)) and any(
        isinstance(limit, Symbol)
        and name_of(limit) in _unlinked(reading)
        and any(limit in term.walk() for term in context.statement.terms)
        and not is_mentioned(limit, context)
        for limit in limits
    )


def _is_fair(reading: Reading, context: Context) -> bool:
    """False for the readings that may be one edit away from what a true step means."""
    events = (part for part in reading.goal.parts if isinstance(part, Relation))
    return not (
        _BEYOND_EDITS.search(reading.doubt)
        or (reading.world and any(side.children for each in events for side in each.children))
        or any(name.text.startswith("n_{") for name in _unlinked(reading))
    ) and all(context.vouches_for(rule, or_its_case=True) for rule in reading.goal.rules)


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
    one, other = ({Name(each.name.lower()) for each in letters_in(side)} for side in goal.terms)
    found = (one ^ other) | {name for name in names if name.text.islower()}
    return frozenset(n for n in found if n.text not in _BOOKKEEPING and "mathcal" not in n.text)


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
            each
            for each in letters_in(side)
            if name_of(each) in free_names(side) - free_names(other)
        ]
        written = {each.name for term in context.statement.terms for each in letters_in(term)}
        if len(own) != 1 or own[0].name not in written:
            continue
        if own[0] in set[Term](free_subscripts(side)):
            rightful: list[Term] = [
                each.variable for each in side.walk() if isinstance(each, Binder)
            ]
            rightful += [each for each in free_subscripts(side) if each != own[0]]
        elif not is_mentioned(own[0], context):
            rightful = [*letters_in(other)]
        elif is_identity and not context.rules_for(own[0]) and not own[0].name.startswith(r"\hat"):
            rightful = [each for each in letters_in(other) if each in letters_in(side)]
        else:
            continue
        for name in list(dict.fromkeys(rightful))[:8]:
            mended = replace(reading, claim=Relation("=", renamed(side, own[0], name), other))
            if holds(mended, context):
                return True
    return False
