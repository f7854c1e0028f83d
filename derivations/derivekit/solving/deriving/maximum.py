"""Maximising a log-likelihood or log-posterior, one parameter at a time.

Each parameter is set to its best value for every value of those that remain, so the last
point is a global maximum.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from derivekit.authoring.writer import Writer
from derivekit.rules.derivatives import derivative
from derivekit.rules.tidy import addends, tidy
from derivekit.solving.algebra import roots
from derivekit.solving.algebra.conditions import Provisos
from derivekit.solving.algebra.desk import Desk, size_of
from derivekit.solving.deriving import median
from derivekit.solving.deriving.sections import listed
from derivekit.solving.model import Range, mentions
from derivekit_verify.binding import substitute
from derivekit_verify.definitions import define
from derivekit_verify.terms import (
    ONE,
    TWO,
    ZERO,
    Apply,
    Derivative,
    Function,
    Pow,
    Relation,
    Symbol,
    Term,
    as_term,
    total,
)


@dataclass(frozen=True)
class Move:
    """How the best value of one parameter is found. `value` is None if it has no closed form."""

    parameter: Symbol
    kind: Literal["median", "edge", "flat", "square", "root", "open"]
    score: Term = ZERO
    value: Term | None = None


def _count(term: Term, part: Term) -> int:
    return list(term.walk()).count(part)


class Search:
    """After `run`, `values` has each parameter that was solved for, and `open` the rest."""

    def __init__(
        self,
        d: Writer,
        desk: Desk,
        name: Apply,
        objective: Term,
        ranges: Mapping[Symbol, Range],
        provisos: Provisos,
        *,
        is_brief: bool = False,
    ) -> None:
        """If `is_brief`, the peak of a parabola is read off without differentiating."""
        self._is_brief = is_brief
        self.d, self.desk = d, desk
        self.name, self.objective = name, objective
        self.ranges = dict(ranges)
        self.values: dict[Term, Term] = {}
        self.open = list(ranges)
        self.provisos = provisos
        self.note = ""
        self._said = list(provisos.stated)

    def run(self) -> None:
        while self.open:
            move = self._easiest()
            if move.value is None:
                return self._give_up()
            others = [each for each in self.open if each != move.parameter]
            if others:
                self.d.say(f"Hold {listed(others)} fixed, and maximise over ${move.parameter}$.")
            value = getattr(self, f"_by_{move.kind}")(move)
            self._settle(move.parameter, value)
        return None

    def _easiest(self) -> Move:
        moves = []
        for parameter in self.open:
            moves.append(self._plan(parameter))
            if (value := moves[-1].value) and moves[-1].kind != "root" and not mentions(value, self.open):
                return moves[-1]

        def effort(move: Move) -> tuple[int, int]:
            if move.value is None:
                return len(self.open) + 1, 0
            return sum(mentions(move.value, [p]) for p in self.open), size_of(move.value)

        return min(moves, key=effort)

    def _plan(self, parameter: Symbol) -> Move:
        desk, allowed = self.desk, self.ranges[parameter]
        if (centre := median.centre_of(desk, self.objective, parameter)) and allowed == Range():
            return Move(parameter, "median", value=centre)
        if any(isinstance(p, Function) and p.name == "abs" and mentions(p, [parameter]) for p in self.objective.walk()):
            return Move(parameter, "open")
        score = self._slope(self.objective, parameter)
        low, high = (desk.tightest(s, k).term if s else None for s, k in ((allowed.lower, "max"), (allowed.upper, "min")))
        if score == ZERO and low and high:
            return Move(parameter, "flat", score, desk.neat(desk.write(low + high) / 2))
        if direction := desk.sign(score, self._inside(), strict=True):
            side, kind = (allowed.upper, "min") if direction > 0 else (allowed.lower, "max")
            if side and (end := desk.tightest(side, kind)).is_closed:
                return Move(parameter, "edge", score, end.term)
        if allowed.is_integer or score == ZERO:
            return Move(parameter, "open")
        found = roots.candidates(desk, roots.cleared(desk, score, parameter).expanded, parameter)
        found = [each for each in found if self._can_be_best(parameter, score, each)]
        if len(found) != 1:
            return Move(parameter, "open", score)
        varying = [each for each in addends(self.objective) if mentions(each, [parameter])]
        is_square = len(varying) == 1 and Pow(parameter - found[0], TWO) in varying[0].walk()
        return Move(parameter, "square" if is_square and self._is_brief else "root", score, found[0])

    def _gaps(self, parameter: Symbol, value: Term) -> list[Term]:
        """What is positive when the value is inside the parameter's range."""
        allowed = self.ranges[parameter]
        above = [value - bound.term for bound in allowed.lower]
        return [tidy(each) for each in (*above, *(bound.term - value for bound in allowed.upper))]

    def _can_be_best(self, parameter: Symbol, score: Term, root: Term) -> bool:
        bend = substitute(self._slope(score, parameter), {parameter: root})
        inside = [gap > 0 for gap in self._gaps(parameter, root)]
        return bool(np.any(self.desk.probes.values(bend, inside) < 0))

    def _inside(self) -> list[Term]:
        ranges = (c for p in self.open for c in self.ranges[p].interior().conditions(p))
        return [*self.provisos.stated, *(c for c in ranges if isinstance(c, Relation))]

    def _slope(self, term: Term, parameter: Symbol) -> Term:
        parts = [derivative(each, parameter) for each in addends(term)]
        return self.desk.neat_sum(part for part in parts if part != ZERO)

    def _derivative(self, parameter: Symbol, order: int = 1) -> Derivative:
        return Derivative(self.name, parameter, order, len(self.name.args) > 1)

    def _by_median(self, move: Move) -> Term:
        self.note = "This is a median: the observations are numbered in increasing order."
        return median.derive(self.d, self.desk, self.name, move.parameter)

    def _by_flat(self, move: Move) -> Term:
        assert move.value
        self.d.calc(self._derivative(move.parameter)).equals(ZERO, because="differentiate")
        self.note = "The maximum is not unique: this is the middle of an interval of equally good values."
        self.d.say(f"Every allowed ${move.parameter}$ is as good as any other, so the maximum is not unique. We take the middle one.")
        return move.value

    def _by_square(self, move: Move) -> Term:
        assert move.value
        self.d.say(f"The square is subtracted, and it is zero only at ${move.parameter} = {move.value}$.")
        return move.value

    def _by_edge(self, move: Move) -> Term:
        assert move.value
        is_rising = self.desk.sign(move.score, self._inside()) > 0
        c = self.d.calc(self._derivative(move.parameter))
        c.equals(move.score, because="differentiate", gap=True)
        (c.more_than if is_rising else c.less_than)(ZERO)
        trend, end = ("rises", "largest") if is_rising else ("falls", "smallest")
        self.d.say(
            f"There is no stationary point: ${self.name}$ {trend} as ${move.parameter}$ grows. So "
            f"the maximum is on the boundary, at the {end} value allowed, ${move.parameter} = {move.value}$."
        )
        after = substitute(self.objective, {move.parameter: move.value})
        for part in after.walk():
            if isinstance(part, Function) and part.name == "log" and not mentions(part, self.open):
                self.provisos.has_value(part)
        self._state_provisos()
        return move.value

    def _by_root(self, move: Move) -> Term:
        d, desk, parameter, value = self.d, self.desk, move.parameter, move.value
        assert value
        d.calc(self._derivative(parameter)).equals(move.score, because="differentiate", gap=True)
        if not mentions(value, self.open):
            self.provisos.has_value(value)
            for gap in self._gaps(parameter, value):
                if not mentions(gap, self.open):
                    self.provisos.positive(gap)
        self._state_provisos("Set this to zero.")
        e = d.suppose(Relation("=", move.score, ZERO))
        whole = roots.cleared(desk, move.score, parameter)
        shorter = roots.positive_first(roots.collected(desk, whole.expanded, parameter))
        if len(list(addends(move.score))) > 1 and whole.multiplier != ONE:
            e.gives(Relation("=", whole.term, ZERO), because=f"multiply by ${whole.multiplier}$")
        if _count(e.line, parameter) > max(_count(shorter, parameter), 1):
            e.gives(Relation("=", shorter, ZERO), because="collect terms")
        has_two = len(roots.candidates(desk, whole.expanded, parameter)) > 1
        reason = "the other root is out of range" if has_two else f"solve for ${parameter}$"
        e.gives(Relation("=", parameter, value), because=reason, gap=True)
        if not self._is_shown_concave(move):
            d.say(
                f"The derivative has the sign of ${shorter}$. That is positive below this value "
                "and negative above it, so this is the maximum."
            )
        return value

    def _is_shown_concave(self, move: Move) -> bool:
        desk, parameter, given = self.desk, move.parameter, self._inside()
        second = self._slope(move.score, parameter)
        if not all(desk.sign(each, given, strict=True) < 0 for each in addends(second)):
            return False
        self.d.say(f"This is the maximum, since ${self.name}$ is concave in ${parameter}$:")
        c = self.d.calc(self._derivative(parameter, 2))
        c.equals(second, because="differentiate again")
        c.less_than(ZERO)
        return True

    def _state_provisos(self, before: str = "") -> None:
        new = [each for each in self.provisos.stated if each not in self._said]
        self._said += new
        self.d.assume(*self.provisos.every)
        if text := f"{before} Assume {listed(new)}; otherwise no single point inside the range is best." if new else before:
            self.d.say(text.strip())

    def _settle(self, parameter: Symbol, value: Term) -> None:
        """Put the best value in, leaving the profile of the other parameters."""
        desk = self.desk

        def put_in(term: Term) -> Term:
            return substitute(term, {parameter: value})

        self.open.remove(parameter)
        self.values = {p: desk.neat(desk.write(put_in(v))) if mentions(v, [parameter]) else v for p, v in self.values.items()}
        self.values[parameter] = value
        for other in self.open:
            self.ranges[other] = self.ranges[other].changed(put_in)
            self.d.assume(*self.ranges[other].conditions(other))
        if not self.open:
            return
        start = put_in(self.name)
        parts = [desk.neat(desk.write(put_in(p))) if mentions(p, [parameter]) else p for p in addends(self.objective)]
        self.objective = tidy(total(*parts))
        if mentions(value, self.open):
            self.provisos.has_value(value)
            self._state_provisos()
        assert isinstance(start, Apply)
        self.name = start
        if value.children:
            self.name = Apply(start.name, tuple(self.open), indices=(as_term(len(self.values)),))
            self.d.assume(define(self.name, start))
        self.d.say("Put that value in, and maximise what remains.")
        c = self.d.calc(self.name)
        if self.name != start:
            c.equals(start)
        c.equals(self.objective, because="substitute")

    def _give_up(self) -> None:
        scores = [move for move in map(self._plan, self.open) if move.score != ZERO]
        for move in scores:
            self.d.calc(self._derivative(move.parameter)).equals(move.score, because="differentiate", gap=True)
        about = listed(self.open)
        self.note = f"No closed form was found for {about}."
        if idle := [each for each in self.open if not mentions(self.objective, [each])]:
            self.note = f"The data do not determine {listed(idle)}, so the maximum is not unique."
            self.d.say(self.note)
        elif scores:
            these = "this" if len(scores) == 1 else "these"
            self.d.say(f"Setting {these} to zero gives no closed form for {about}, so the maximum has to be found numerically.")
        else:
            self.d.say(f"This cannot be maximised over {about} by differentiating, so the maximum has to be found numerically.")
