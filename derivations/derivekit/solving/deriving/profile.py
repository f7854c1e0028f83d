"""Choosing how to find the best value of a parameter, with the others held fixed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from derivekit.notation.tidy import addends, tidy
from derivekit.rules.derivatives import derivative
from derivekit.rules.sums import constant_and_rest
from derivekit.solving.algebra import roots
from derivekit.solving.algebra.conditions import Provisos
from derivekit.solving.algebra.desk import factored, size_of
from derivekit.solving.deriving import median
from derivekit.solving.model import Range, mentions
from derivekit_verify.core.binding import substitute
from derivekit_verify.core.terms import (
    ONE,
    TWO,
    ZERO,
    Function,
    Pow,
    Relation,
    Symbol,
    Term,
)


@dataclass(frozen=True)
class Move:
    """How the best value of one parameter is found. `value` is None if it has no closed form.

    A median gets its name, and so its value, only as it is derived.
    """

    parameter: Symbol
    kind: Literal["median", "edge", "flat", "square", "root", "open"]
    score: Term = ZERO
    value: Term | None = None


class Profile:
    """An objective in the parameters that are still `open`, the others being at their best."""

    def __init__(self, objective: Term, ranges: Mapping[Symbol, Range], provisos: Provisos) -> None:
        self.desk, self.objective, self.provisos = provisos.desk, objective, provisos
        self.ranges = dict(ranges)
        self.open = list(ranges)

    def easiest(self) -> Move:
        moves = []
        for parameter in self.open:
            moves.append(self.plan(parameter))
            if (
                (value := moves[-1].value)
                and moves[-1].kind != "root"
                and not mentions(value, self.open)
            ):
                return moves[-1]

        def effort(move: Move) -> tuple[int, int]:
            if move.value is None:
                return len(self.open) + 1, 0
            return sum(mentions(move.value, [p]) for p in self.open), size_of(move.value)

        return min(moves, key=effort)

    def plan(self, parameter: Symbol) -> Move:
        desk, allowed = self.desk, self.ranges[parameter]
        if allowed == Range() and median.is_best(desk, self.objective, parameter):
            return Move(parameter, "median", value=ZERO)
        if any(
            isinstance(p, Function) and p.name == "abs" and mentions(p, [parameter])
            for p in self.objective.walk()
        ):
            return Move(parameter, "open")
        score = self.slope(self.objective, parameter)
        ends = desk.tightened(allowed)
        if score == ZERO and ends.lower and ends.upper:
            middle = desk.write(ends.lower[0].term + ends.upper[0].term) / 2
            return Move(parameter, "flat", score, desk.neat(middle))
        direction = self.trend(score)
        for end in {1: ends.upper, -1: ends.lower}.get(direction, ()):
            if end.is_closed:
                return Move(parameter, "edge", score, end.term)
        if allowed.is_integer or score == ZERO:
            return Move(parameter, "open")
        found = roots.candidates(desk, roots.cleared(desk, score, parameter).expanded, parameter)
        found = [each for each in found if self._can_be_best(parameter, score, each)]
        if len(found) != 1:
            return Move(parameter, "open", score)
        varying = [each for each in addends(self.objective) if mentions(each, [parameter])]
        is_square = len(varying) == 1 and Pow(parameter - found[0], TWO) in varying[0].walk()
        return Move(parameter, "square" if is_square else "root", score, found[0])

    def trend(self, score: Term) -> int:
        """The sign of a score that the parameters cannot change, for most data and constants."""
        desk, given = self.desk, self.inside()
        if direction := desk.sign(score, given, strict=True):
            return direction
        fixed, varying = self.factors(score)
        if not desk.sign(varying, given, strict=True):
            return 0
        return int(np.sign(np.nanmean(np.sign(desk.probes.values(fixed * varying, given)))))

    def factors(self, score: Term) -> tuple[Term, Term]:
        whole = self.desk.read(factored(self.desk.write(score)))
        return constant_and_rest(whole, self.open[0]) if len(self.open) == 1 else (ONE, whole)

    def gaps(self, parameter: Symbol, value: Term) -> list[Term]:
        """What is positive when the value is inside the parameter's range."""
        allowed = self.ranges[parameter]
        above = [value - bound.term for bound in allowed.lower]
        return [tidy(each) for each in (*above, *(bound.term - value for bound in allowed.upper))]

    def _can_be_best(self, parameter: Symbol, score: Term, root: Term) -> bool:
        bend = substitute(self.slope(score, parameter), {parameter: root})
        inside = [gap > 0 for gap in self.gaps(parameter, root)]
        return bool(np.any(self.desk.probes.values(bend, inside) < 0))

    def inside(self) -> list[Term]:
        ranges = (c for p in self.open for c in self.ranges[p].interior().conditions(p))
        return [*self.provisos.stated, *(c for c in ranges if isinstance(c, Relation))]

    def slope(self, term: Term, parameter: Symbol) -> Term:
        parts = [derivative(each, parameter) for each in addends(term)]
        return self.desk.neat_sum(part for part in parts if part != ZERO)
