"""The points that a problem's assumptions allow."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from random import Random

from derivekit_verify.binding import Name, free_names, name_of
from derivekit_verify.numeric.balls import Exact, tidy
from derivekit_verify.numeric.compiler import Key
from derivekit_verify.numeric.comparison import Depth
from derivekit_verify.numeric.constraints import Constraint, Rule, ground
from derivekit_verify.numeric.domains import Domains
from derivekit_verify.numeric.drawing import Style
from derivekit_verify.numeric.effort import Effort
from derivekit_verify.numeric.equations import solve
from derivekit_verify.numeric.nudging import nudge
from derivekit_verify.numeric.points import Point, Reads, Rejected, Urn
from derivekit_verify.numeric.precise import Precise
from derivekit_verify.numeric.structure import Loop, dependent_parts, is_series
from derivekit_verify.terms import (
    Binder,
    Defined,
    Div,
    ForAll,
    Indexed,
    IntegerIn,
    Neg,
    Number,
    SimplexIntegral,
    Term,
)

SEED = 1729
Movable = Callable[[Key], bool]


class Space:
    def __init__(self, effort: Effort, subject: Term, assumptions: Sequence[Term]) -> None:
        """`subject` holds everything that will be evaluated at the points."""
        parts = list(dict.fromkeys(p for term in (subject, *assumptions) for p in term.walk()))
        self.effort = effort
        self.domains = Domains(effort, assumptions, _sizes(parts))
        self.urn = Urn(self.domains, Random(SEED), _thresholds(parts), _fading(parts))
        self.rules = [Rule(effort, each) for each in self.domains.constraints]
        self.reads = Reads(Precise(effort), subject)
        # A variable that only the assumptions mention must still have a value that they allow.
        names = free_names(subject) | {n for n, each in self.domains.of.items() if each.bounds}
        self.scalars = sorted(name.text for name in names if not name.arity)
        self.has_sequences = any(name.arity for name in free_names(subject))
        self.is_empty = any(each.always.is_empty for each in self.domains.of.values())

    def draw(self, style: Style, extra: Sequence[Rule] = ()) -> Point:
        """Raises `Rejected` if this attempt comes to nothing."""
        self.effort.spend(20)
        if self.is_empty:
            raise Rejected
        point = Point(self.urn, style)
        for name in self.scalars:
            point[name]
        if self.rules or extra:
            self.settle(point, lambda _: True, extra)
        return point

    def settle(self, point: Point, movable: Movable, extra: Sequence[Rule] = ()) -> None:
        """Change the point until every assumption holds, or raise `Rejected`."""
        rules = [*self.rules, *extra]
        for attempt in range(4):
            for key in point.out_of_bounds() if attempt else ():
                if not movable(key):
                    raise Rejected
                point.put(key, point.drawn(key, point.style))
            constraints = ground(rules, self.reads, point)
            broken = [each for each in constraints if not each.holds(point)]
            if not broken and not point.out_of_bounds():
                return
            keys = {key for each in constraints for key in each.keys if movable(key)}
            real = {key for key in keys if not point.span(key).integer}
            equations = [c for c in constraints if c.rule.is_equation and real.intersection(c.keys)]
            others = [
                each
                for each in constraints
                if each not in equations and not isinstance(each.rule.core, Defined)
            ]
            nudged = any(each in others for each in broken)
            if nudged and not nudge(point, others, keys):
                raise Rejected
            if nudged or any(each in equations for each in broken):
                if not solve(point, equations, real):
                    raise Rejected
            elif broken:
                raise Rejected
        raise Rejected

    def constraints(self, point: Point) -> list[Constraint]:
        return ground(self.rules, self.reads, point)

    def allows(self, point: Point) -> bool:
        """A strict test of every assumption, made before a point is shown as a counterexample."""
        for each in self.constraints(point):
            self.effort.saw_extreme = False
            if not each.holds(point, Depth(100)):
                return False
        return not point.out_of_bounds(every=True)


def _sizes(parts: Iterable[Term]) -> set[Name]:
    ends: list[Term] = []
    for part in parts:
        if isinstance(part, Loop | ForAll):
            ends += (part.lower, part.upper)
        elif isinstance(part, SimplexIntegral):
            ends.append(part.size)
        elif isinstance(part, IntegerIn):
            ends.append(part.upper)
    return set().union(*map(free_names, ends))


def _thresholds(parts: Iterable[Term]) -> list[Exact]:
    found: dict[Exact, None] = {0: None, 1: None}
    for part in parts:
        match part:
            case Number(value):
                found[tidy(value)] = None
            case Neg(Number(value)):
                found[-tidy(value)] = None
            case Div(Number(top), Number(bottom)) if bottom:
                found[tidy(Fraction(top, bottom))] = None
    return list(found)


def _fading(parts: Iterable[Term]) -> frozenset[Name]:
    return frozenset(
        name_of(inner)
        for part in parts
        if isinstance(part, Binder) and is_series(part)
        for inner in dependent_parts(part.body, part.variable)
        if isinstance(inner, Indexed)
    )
