"""Trying the readings of a step, cheaply, until one holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from derivekit_verify import numeric
from derivekit_verify.binding import SubstitutionError, free_names
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.goals import Goal, Reading
from derivekit_verify.notes.readings import readings
from derivekit_verify.notes.unfolding import unfoldings
from derivekit_verify.problem import pose
from derivekit_verify.terms import Apply, Indexed, Integral, SimplexIntegral, Symbol, Term

# What one step may spend on glances: 1 for algebra, and more for each integral.
_ALLOWANCE = 40
_COST_OF_AN_INTEGRAL = 2


def glance(reading: Reading, extra: Iterable[Term] = ()) -> bool | None:
    """Whether the reading holds at a few ordinary points. None if it has a value at none."""
    try:
        return numeric.glance(pose(reading.claim, (*reading.assumptions, *extra)))
    except SubstitutionError:
        return None


def cost(reading: Reading) -> int:
    integrals = sum(isinstance(part, Integral | SimplexIntegral) for part in reading.claim.walk())
    return 1 + _COST_OF_AN_INTEGRAL * integrals


@dataclass
class Trial:
    """The reading that held, or else those that failed. `is_complete` if none was left open."""

    held: Reading | None = None
    failed: list[Reading] = field(default_factory=list)
    is_complete: bool = True


def attempt(goals: Iterable[Goal], context: Context, allowance: int = _ALLOWANCE) -> Trial:
    trial = Trial()
    seen = set()
    for goal in (each for start in goals for each in unfoldings(start, context)):
        for reading in readings(goal, context):
            if (reading.claim, reading.assumptions) in seen or _is_hopeless(reading):
                continue
            seen.add((reading.claim, reading.assumptions))
            if allowance <= 0:
                return replace(trial, is_complete=False)
            allowance -= cost(reading)
            result = glance(reading)
            if not result and (stated := _stated(reading, context)):
                narrower = replace(reading, assumptions=(*reading.assumptions, *stated))
                if (again := glance(narrower)) is not None:
                    reading, result = narrower, again
            if result:
                return Trial(reading)
            if result is None:
                trial.is_complete = False
            else:
                trial.failed.append(reading)
    return trial


def _stated(reading: Reading, context: Context) -> list[Term]:
    names = free_names(reading.claim).union(*map(free_names, reading.assumptions))
    return [
        each
        for each in context.stated
        if free_names(each) <= names
        and free_names(each) & free_names(reading.claim)
        and each not in reading.assumptions
    ]


def _is_hopeless(reading: Reading) -> bool:
    """A bare name that nothing else mentions cannot be shown equal to anything."""
    goal = reading.goal
    if reading.world or goal.op != "=":
        return False
    for side, other in ((goal.left, goal.right), (goal.right, goal.left)):
        elsewhere = [part for term in (other, *goal.premise) for part in term.walk()]
        if isinstance(side, Symbol | Indexed | Apply) and not any(
            type(part) is type(side) and part.parts[0] == side.name for part in elsewhere
        ):
            return True
    return False
