"""Trying the readings of a step, cheaply, until one holds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from derivekit_verify import numeric
from derivekit_verify.core.binding import Name, SubstitutionError, free_names, name_of
from derivekit_verify.core.terms import (
    MINUS_OO,
    OO,
    ZERO,
    Add,
    And,
    Apply,
    Binder,
    Defined,
    Derivative,
    Indexed,
    Integral,
    Neg,
    Relation,
    SimplexIntegral,
    Sum,
    Symbol,
    Term,
)
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.domains import domain
from derivekit_verify.notes.goals import Goal, Reading
from derivekit_verify.notes.readings import readings
from derivekit_verify.notes.unfolding import unfoldings
from derivekit_verify.problem import pose

# What one step may spend on glances: 1 for algebra, and more for each integral or series.
_ALLOWANCE = 24
_COST_OF_ANALYSIS = 2


def assumptions(reading: Reading, context: Context) -> tuple[Term, ...]:
    """All that a reading assumes: notes are about the points where both sides have a value."""
    relations = reading.claim.conditions if isinstance(reading.claim, And) else (reading.claim,)
    sides = tuple(side for each in relations for side in each.children[:2])
    premise = reading.goal.premise
    natural = domain((*sides, *premise), context)
    valued = [Defined(s) for s in sides if s.children and free_names(s) and s not in (OO, MINUS_OO)]
    valued = [] if reading.is_anywhere else valued
    equation = [Relation("=", *premise)] if premise else []
    return (*context.assumed, *natural, *reading.given, *equation, *valued)


def glance(claim: Term, assumed: Iterable[Term]) -> bool | None:
    """Whether the claim holds at a few ordinary points. None if it has a value at none."""
    try:
        return numeric.glance(pose(claim, assumed))
    except SubstitutionError:
        return None


def holds(reading: Reading, context: Context, extra: tuple[Term, ...] = ()) -> bool:
    return bool(glance(reading.claim, (*assumptions(reading, context), *extra)))


def cost(reading: Reading) -> int:
    analysis = sum(
        isinstance(part, Integral | SimplexIntegral) or (isinstance(part, Sum) and part.upper == OO)
        for part in reading.goal.parts
    )
    return 1 + _COST_OF_ANALYSIS * analysis * (not reading.world)


@dataclass
class Trial:
    """The reading that held, or else those that failed and those that had a value nowhere."""

    held: Reading | None = None
    failed: list[Reading] = field(default_factory=list)
    unevaluated: list[Reading] = field(default_factory=list)
    ran_out: bool = False

    @property
    def is_complete(self) -> bool:
        return not self.unevaluated and not self.ran_out


def attempt(goals: Iterable[Goal], context: Context, allowance: int = _ALLOWANCE) -> Trial:
    trial = Trial()
    seen = set()
    for goal in (each for start in goals for each in unfoldings(start, context)):
        for reading in readings(goal, context):
            if (reading.claim, reading.goal.premise) in seen:
                continue
            seen.add((reading.claim, reading.goal.premise))
            if has_loose_name(reading, context):
                trial.failed.append(reading)
                continue
            if allowance <= 0:
                return replace(trial, ran_out=True)
            allowance -= cost(reading)
            assumed = assumptions(reading, context)
            result = glance(reading.claim, assumed)
            stated = [] if result else _stated(reading, assumed, context)
            if stated and (again := glance(reading.claim, (*assumed, *stated))) is not None:
                reading, result = replace(reading, given=(*reading.given, *stated)), again
            if result and _is_hollow(reading, assumed):
                continue
            if result:
                return Trial(reading)
            (trial.unevaluated if result is None else trial.failed).append(reading)
    return trial


def _is_hollow(reading: Reading, assumed: tuple[Term, ...]) -> bool:
    """Whether writing out the data, as in y_i = μ + ε_i, has left nothing to differentiate."""
    goal = reading.goal
    if goal.premise or ZERO in goal.terms or not goal.has(Derivative):
        return False
    writes_out_data = any(isinstance(rule.head, Indexed) for rule in goal.rules)
    return writes_out_data and bool(glance(Relation("=", goal.left, ZERO), assumed))


def _stated(reading: Reading, assumed: tuple[Term, ...], context: Context) -> list[Term]:
    own = free_names(reading.claim)
    names = own.union(*map(free_names, assumed))
    return [
        each
        for each in context.stated
        if free_names(each) <= names
        and free_names(each) & own
        and each not in (*assumed, reading.claim)
    ]


def _multiplies_by_zero(goal: Goal) -> bool:
    """Allowing for `(μ - μ) x`, `0 x` and `x^0`."""
    return any(
        (ZERO in part.children and not isinstance(part, Binder))
        or (isinstance(part, Add) and any(Neg(each) in part.terms for each in part.terms))
        for part in goal.parts
    )


def has_loose_name(reading: Reading, context: Context) -> bool:
    """Whether some name occurs just once, so that nothing could cancel it."""
    goal = reading.goal
    if goal.op in ("<", "<=", ">", ">=") and reading.doubt and not reading.world:
        return not goal.has(Binder)
    if reading.world or goal.op != "=" or _multiplies_by_zero(goal):
        return False
    counts = Counter(p.name for p in goal.parts if isinstance(p, Symbol | Indexed | Apply))
    constrained = context.constrained_names

    def is_loose(term: Term) -> bool:
        if isinstance(term, Symbol | Indexed | Apply):
            name = Name(term.name) if isinstance(term, Apply) else name_of(term)
            return counts[term.name] == 1 and name not in constrained
        cancels = isinstance(term, Binder | Derivative | SimplexIntegral)
        return not cancels and any(map(is_loose, term.children))

    return any(map(is_loose, (goal.left, goal.right)))
