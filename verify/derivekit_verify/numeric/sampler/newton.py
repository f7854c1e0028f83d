"""Newton's method for any number of equations and unknowns: in floats, then polished in balls."""

import math
from collections.abc import Collection, Sequence
from fractions import Fraction

from derivekit_verify.numeric.arithmetic.balls import Real, as_ball, below, size, tidy
from derivekit_verify.numeric.compiling.floats import as_float
from derivekit_verify.numeric.compiling.formulas import Key
from derivekit_verify.numeric.effort import ROUGH_BITS, EvaluationError, NoValue, TooLarge
from derivekit_verify.numeric.sampler.constraints import Constraint
from derivekit_verify.numeric.sampler.points import Point

SOLVED_BITS = 192
Row = dict[Key, float]


def residual(equation: Constraint, point: Point) -> Real:
    comparison = equation.rule.comparison
    assert comparison is not None
    equation.rule.enter(equation.indices)
    with comparison.effort.precision(ROUGH_BITS if comparison.analytic else SOLVED_BITS):
        left, right = comparison.side(0, point), comparison.side(1, point)
    if isinstance(left, NoValue) or isinstance(right, NoValue):
        raise NoValue("a side of an equation has no value")
    return left - right


class _Elimination:
    """Gaussian elimination with full pivoting. Only the pivots move; dependent rows are ignored."""

    def __init__(self, rows: Sequence[Row], scales: Row) -> None:
        self.scales = scales
        scaled = [{k: v * scales[k] for k, v in row.items() if k in scales} for row in rows]
        self.norms = [max(map(abs, row.values()), default=0.0) or 1.0 for row in scaled]
        self.rows = [
            {k: v / n for k, v in r.items()} for r, n in zip(scaled, self.norms, strict=True)
        ]
        self.pivots: list[tuple[int, Key, list[tuple[int, float]]]] = []
        waiting = set(range(len(rows)))
        while entries := [(abs(v), at, k) for at in waiting for k, v in self.rows[at].items()]:
            largest, at, key = max(entries, key=lambda entry: entry[0])
            if largest < 1e-6:
                break
            waiting.remove(at)
            pivot, updates = self.rows[at], []
            for other in waiting:
                if factor := self.rows[other].pop(key, 0.0) / pivot[key]:
                    updates.append((other, factor))
                    for k, v in pivot.items():
                        if k != key:
                            self.rows[other][k] = self.rows[other].get(k, 0.0) - factor * v
            self.pivots.append((at, key, updates))

    def step(self, gaps: Sequence[float]) -> Row:
        rest = [-gap / norm for gap, norm in zip(gaps, self.norms, strict=True)]
        for at, _, updates in self.pivots:
            for other, factor in updates:
                rest[other] -= factor * rest[at]
        step: Row = {}
        for at, key, _ in reversed(self.pivots):
            row = self.rows[at]
            step[key] = (rest[at] - sum(row.get(k, 0.0) * v for k, v in step.items())) / row[key]
        return {key: value * self.scales[key] for key, value in step.items()}

    def misfit(self, gaps: Sequence[float]) -> float:
        return sum(abs(gap) / norm for gap, norm in zip(gaps, self.norms, strict=True))


class _Search:
    def __init__(self, point: Point, equations: Sequence[Constraint], keys: list[Key]) -> None:
        self.point, self.equations = point.changed({}), equations
        self.values = self.point.floats
        spans = {key: point.span(key) for key in keys}
        self.spans = spans
        self.ends = {
            key: [
                way * math.inf if e is None else as_float(e)
                for e, way in zip(span.ends, (-1, 1), strict=True)
            ]
            for key, span in spans.items()
        }
        # Random weights vary which unknowns move, and so which solution is found.
        self.weights = {key: 8 ** point.urn.random.random() for key in keys}

    def gap(self, equation: Constraint) -> float:
        if (gap := equation.gap(self.point)) is None:
            raise NoValue("an equation has no value in floats")
        return gap

    def scale(self, key: Key) -> float:
        x, (low, high) = self.values[key], self.ends[key]
        return max(min(x - low, high - x, max(1.0, abs(x))), 1e-4 * max(abs(x), 1e-3))

    def linearised(self, keys: Collection[Key], gaps: Sequence[float]) -> _Elimination:
        scales = {key: self.scale(key) for key in keys}
        rows = []
        for equation, gap in zip(self.equations, gaps, strict=True):
            row = {}
            for key in equation.keys:
                if key in scales:
                    x, h = self.values[key], 1e-7 * scales[key]
                    self.values[key] = moved = x + h if x + h < self.ends[key][1] else x - h
                    rise = self.gap(equation) - gap
                    self.values[key] = x
                    # An identity has no slope but rounding, which must not be taken for one.
                    row[key] = rise / (moved - x) if abs(rise) > 2e-14 else 0.0
            rows.append(row)
        self.point.urn.domains.effort.spend(
            len(rows) ** 2 * (1 + len(scales) / 4) + 12 * len(scales)
        )
        return _Elimination(rows, {key: scales[key] * self.weights[key] for key in keys})

    def descend(self, keys: Collection[Key]) -> _Elimination | None:
        gaps = list(map(self.gap, self.equations))
        slow = 0
        for _ in range(40):
            system = self.linearised(keys, gaps)
            step = system.step(gaps)
            if all(abs(by) < 1e-9 * self.scale(key) for key, by in step.items()):
                return system if system.misfit(gaps) < 1e-7 else None
            start = {key: self.values[key] for key in step}
            length = min(self._room(key, by) for key, by in step.items())
            for _ in range(8):
                self.values.update({key: start[key] + length * by for key, by in step.items()})
                found = [equation.gap(self.point) for equation in self.equations]
                trial = [gap for gap in found if gap is not None]
                if len(trial) == len(found) and system.misfit(trial) < system.misfit(gaps):
                    break
                length /= 3
            else:
                self.values.update(start)
                return system if system.misfit(gaps) < 1e-7 else None
            slow += system.misfit(trial) > 0.9 * system.misfit(gaps)
            if slow > 5 or any(self._is_lost(key) for key in step):
                return None
            gaps = trial
            if system.misfit(gaps) < 1e-15:
                return self.linearised(keys, gaps)
        return system

    def _room(self, key: Key, by: float) -> float:
        """The share of a step that stays within the bounds, and within sight."""
        if not by:
            return 1.0
        x, upward = self.values[key], by > 0
        room = abs(self.ends[key][upward] - x) * (1 if self.spans[key].closed[upward] else 0.8)
        return min(1.0, min(room, 10 * (1 + abs(x))) / abs(by))

    def _is_lost(self, key: Key) -> bool:
        x, closed = self.values[key], self.spans[key].closed
        ends = zip(self.ends[key], closed, strict=True)
        return abs(x) > 1e9 or any(abs(x - end) < 1e-7 and not has for end, has in ends)


def newton(point: Point, equations: Sequence[Constraint], movable: Collection[Key]) -> bool:
    keys = list(dict.fromkeys(k for each in equations for k in each.keys if k in movable))
    if not keys:
        return False
    try:
        search = _Search(point, equations, keys)
        if (system := search.descend(keys)) is None:
            return False
        pivots = [key for _, key, _ in system.pivots]
        passed = [k for k in keys if k not in pivots and search.values[k] != point.floats[k]]
        for key in passed:
            search.point.put(key, tidy(Fraction(f"{search.values[key]:.2g}")))
        if passed and (system := search.descend(pivots)) is None:
            return False
        start = {key: search.values[key] for key in pivots}
        solved = _as_fractions(search.point, equations, start) or _polished(
            search.point, equations, start, system
        )
    except TooLarge:
        raise
    except (EvaluationError, ArithmeticError):
        return False
    if solved is None or not all(solved.allows(key, solved[key]) for key in (*pivots, *passed)):
        return False
    for key in keys:
        point.put(key, solved[key])
    return True


def _as_fractions(point: Point, equations: Sequence[Constraint], start: Row) -> Point | None:
    for largest, tolerance in ((64, 1e-5), (100_000, 1e-11)):
        near = {key: tidy(Fraction(x).limit_denominator(largest)) for key, x in start.items()}
        if all(abs(float(near[key]) - x) <= tolerance * max(1, abs(x)) for key, x in start.items()):
            tried = point.changed(near)
            if all(equation.holds(tried) for equation in equations):
                return tried
    return None


def _polished(
    point: Point, equations: Sequence[Constraint], start: Row, system: _Elimination
) -> Point | None:
    """Each round reuses the float slopes, and gains as many digits as they have."""
    values = {key: as_ball(x, SOLVED_BITS) for key, x in start.items()}
    before = math.inf
    for _ in range(20):
        tried = point.changed(values)
        step = system.step([float(residual(equation, tried)) for equation in equations])
        if not step:
            return None
        moved = max(abs(by) / max(abs(start[key]), 1e-6) for key, by in step.items())
        if moved < 1e-42:
            slack = {k: below(int(max(size(v), -20)) - 130, SOLVED_BITS) for k, v in values.items()}
            tried = point.changed({key: value + slack[key] for key, value in values.items()})
            return tried if all(equation.holds(tried) for equation in equations) else None
        if moved > before / 20:
            return None
        before = moved
        for key, by in step.items():
            values[key] = (values[key] + as_ball(by, SOLVED_BITS)).centre(SOLVED_BITS)
    return None
