"""Double-exponential quadrature on whole grids of nodes at once, to about twelve digits."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from derivekit_verify.binding import Name, free_names
from derivekit_verify.numeric import arrays
from derivekit_verify.numeric.arrays import Array, Linear, Logs, NotOnGrid, choose, lift, order
from derivekit_verify.numeric.balls import Real, error_size
from derivekit_verify.numeric.compiler import Cell, Compiler, Formula, Values, as_function
from derivekit_verify.numeric.derivatives import call, derivative
from derivekit_verify.numeric.effort import ROUGH_BITS, Effort, NoValue
from derivekit_verify.numeric.landmarks import landmarks
from derivekit_verify.numeric.precise import Precise
from derivekit_verify.numeric.structure import degree, has_light_tails, infinity, weight
from derivekit_verify.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    At,
    Cases,
    Div,
    Integral,
    Mul,
    Neg,
    Pow,
    Symbol,
    Term,
)

# An end of an interval. None is infinite.
End = Linear | None
Integrand = Callable[[Array], Array]


class Mesh(NamedTuple):
    """The trapezoid rule in u, on each half of an interval."""

    per_unit: int
    reach: float
    # Whether a ray is mapped to suit an integrand that dies away exponentially.
    light: bool = False

    @property
    def nodes(self) -> int:
        return int(self.per_unit * self.reach) + 1

    def suiting(self, light: bool) -> Mesh:
        return self._replace(light=light and self.light)


class Estimate(NamedTuple):
    value: Logs
    # The logarithm of the integral of the absolute value.
    mass: Any


class Grids(Compiler):
    """Compiles an integrand. What does not vary with the nodes is evaluated once, in balls."""

    node_cost = 0.0

    def __init__(self, effort: Effort, cells: Mapping[Symbol, Cell]) -> None:
        super().__init__(effort, cells)
        self.varying: frozenset[Name] = frozenset()
        self.depth = 0
        self.mesh = [Mesh(32, 10)]

    def _varies(self, term: Term) -> bool:
        return not self.varying.isdisjoint(free_names(term))

    def binding(self, variable: Symbol, varying: bool = False) -> tuple[Self, Cell]:
        inner, cell = super().binding(variable)
        name = {Name(variable.name)}
        inner.varying = self.varying | name if varying else self.varying - name
        return inner, cell

    def integrand(self, term: Integral) -> Callable[[Values], Integrand]:
        inner, cell = self.binding(term.variable, varying=True)
        inner.depth = depth = self.depth + 1
        inner.node_cost = 6 * 5 ** (depth - 1)
        body, nodes = inner.compile(term.body), weight(term.body) + 15
        if any(isinstance(part, Integral) for part in term.body.walk()):
            nodes = 20

        def enter(values: Values) -> Integrand:
            function = as_function(body, cell, values)

            def counted(x: Array) -> Array:
                elements = self.mesh[0].nodes ** depth
                if elements > 2_000_000:
                    raise NotOnGrid("the grid is too large")
                self.effort.spend(nodes * (6 + elements / 150))
                result: Array = function(x)
                return result

            return counted

        return enter

    def number(self, value: Real) -> Array:
        return lift(value)

    def whole(self, term: Term) -> Callable[[Values], int]:
        if self._varies(term):
            raise NotOnGrid("a subscript or a limit of a sum varies")
        return Precise(self.effort, self.cells).whole(term)

    def operation(self, name: str) -> Callable[..., Any]:
        if name not in arrays.OPERATIONS:
            raise NotOnGrid(name)
        return arrays.OPERATIONS[name]

    def test(self, condition: Term) -> Formula:
        if self._varies(condition):
            return super().test(condition)
        return Precise(self.effort, self.cells).test(condition)

    def _build(self, term: Term) -> Formula:
        if self._varies(term):
            match term:
                case Add((Pow(a, two), Neg(Pow(b, other)))) if two == other == TWO:
                    # As a product, r² - x² stays accurate at both ends.
                    term = Mul((Add((a, Neg(b))), Add((a, b))))
            return super()._build(term)
        scalar = Precise(self.effort, self.cells).compile(term)
        return lambda values: lift(scalar(values))

    def _at(self, term: At) -> Formula:
        varying = self._varies(term.value)
        value = (self if varying else Precise(self.effort, self.cells)).compile(term.value)
        inner, cell = self.binding(term.variable, varying)
        body = inner.compile(term.body)
        return lambda values: as_function(body, cell, values)(value(values))

    def _indicator(self, condition: Term) -> Formula:
        return self._cases(Cases((ONE, ZERO), (condition,)))

    def _cases(self, term: Cases) -> Formula:
        if not any(map(self._varies, term.conditions)):
            return super()._cases(term)
        tests = [self.test(condition) for condition in term.conditions]
        branches = [self.compile(value) for value in term.values]

        def chosen(values: Values) -> Array:
            result, open_ = Logs(1.0, math.nan, 0.0), np.True_
            for at, branch in enumerate(branches):
                taken = open_ & tests[at](values) if at < len(tests) else open_
                if taken.any():
                    result, open_ = choose(taken, branch(values), result), open_ & ~taken
            return result

        return chosen

    def analysis(self, term: Term) -> Formula:
        if not isinstance(term, Integral) or infinity(term.lower) > 0 or infinity(term.upper) < 0:
            raise NotOnGrid("a series or limit")
        ends = [None if infinity(end) else self.compile(end) for end in (term.lower, term.upper)]
        integrand = self.integrand(term)
        roots, light = [], has_light_tails(term.body, term.variable)
        for mark in landmarks(term.body, term.variable):
            if degree(mark.term, term.variable) <= {"kink": 2, "steps": 0}.get(mark.kind, 1):
                for root in _root_formulas(mark.term, term.variable):
                    roots.append(self.along(mark._replace(term=root), term.variable))
            elif mark.kind in ("kink", "steps"):
                raise NotOnGrid("a curved edge")

        def integral(values: Values) -> Array:
            lower, upper = (end and _as_linear(end(values)) for end in ends)
            cuts = list(_cuts(roots, values))
            function = integrand(values)
            total: Array = arrays.ZERO
            mesh = self.mesh[0].suiting(light)
            for start, stop, kept in _pieces(lower, upper, cuts, np.True_):
                piece = integrate(function, start, stop, mesh, self.depth).value
                total = total + (piece if kept.all() else choose(kept, piece, arrays.ZERO))
            return total

        return integral


def _root_formulas(polynomial: Term, x: Symbol) -> list[Term]:
    """Terms that give its real roots, or else its vertex, when x is 0."""
    slope = derivative(polynomial, x)
    if degree(polynomial, x) < 2:
        return [Div(Neg(polynomial), slope)]
    bend = derivative(slope, x)
    spread = call("sqrt", call("max", ZERO, slope * slope - 2 * bend * polynomial))
    return [Div(way - slope, bend) for way in (spread, Neg(spread))]


def _as_linear(value: Array) -> Linear:
    return value if isinstance(value, Linear) else Linear(0.0, 0.0, {value: 1.0})


def _cuts(roots: Sequence[Callable[[Values], Iterator[Any]]], values: Values) -> Iterator[Linear]:
    for root in roots:
        for function in root(values):
            try:
                yield _as_linear(function(0))
            except NoValue:
                continue


def _pieces(
    lower: End, upper: End, cuts: Sequence[Linear], kept: Any
) -> Iterator[tuple[End, End, Any]]:
    """The interval in pieces, each with the outer nodes at which it is not empty."""
    if not cuts:
        if lower is None and upper is None:
            yield from ((None, arrays.ZERO, kept), (arrays.ZERO, None, kept))
        else:
            yield lower, upper, kept
        return
    cut, *others = cuts
    way = order(upper, lower) if lower and upper else 1
    after = way * order(cut, lower) > 0 if lower else np.True_
    before = way * order(upper, cut) > 0 if upper else np.True_
    if not (after & before & kept).any():
        yield from _pieces(lower, upper, others, kept)
        return
    for inside, end in ((after, lower), (before, upper)):
        if end and not inside.all():
            cut = _as_linear(choose(inside, cut, end))
    yield from _pieces(lower, cut, others, kept & after)
    yield from _pieces(cut, upper, others, kept & before)


@lru_cache(maxsize=64)
def _nodes(mesh: Mesh, depth: int, kind: int) -> tuple[Any, Any]:
    """Logarithms of offsets and of weights: toward a finite end (0), or to 0 or ∞ on a ray (∓1)."""
    u = (np.arange(mesh.nodes) / mesh.per_unit).reshape((-1,) + (1,) * depth)
    if kind and mesh.light:
        offset = kind * u - np.expm1(-kind * u)
        weights = offset + np.log1p(np.exp(-kind * u))
    elif kind:
        offset = kind * math.pi / 2 * np.sinh(u)
        weights = offset + np.log(math.pi / 2 * np.cosh(u))
    else:
        exponent = math.pi * np.sinh(u)
        offset = -exponent - np.log1p(np.exp(-exponent))
        weights = 2 * offset + exponent + np.log(math.pi * np.cosh(u))
    weights[0] -= math.log(2)
    return offset, weights - math.log(mesh.per_unit)


def halves(lower: End, upper: End, mesh: Mesh, depth: int) -> Iterator[tuple[Linear, Logs]]:
    """The nodes and weights of each half, from the middle of the interval outward."""
    if lower and upper:
        width = (upper - lower).logs
        parts = [(lower, 1.0, 0), (upper, -1.0, 0)]
    else:
        width, end = arrays.ONE.logs, lower or upper
        assert end is not None
        parts = [(end, 1.0 if lower else -1.0, kind) for kind in (-1, 1)]
    for end, way, kind in parts:
        offsets, weights = _nodes(mesh, depth, kind)
        offset = Logs(1.0, offsets, arrays.ROUNDING * np.abs(offsets)) * width
        x = _as_linear(end + Linear(0.0, 0.0, {offset.logs: way}))
        yield x, (Logs(1.0, weights, arrays.ROUNDING) * width).logs


def integrate(function: Integrand, lower: End, upper: End, mesh: Mesh, depth: int) -> Estimate:
    """The integral over one piece, along the first axis, for all outer nodes."""
    terms = [(w * function(x)).logs for x, w in halves(lower, upper, mesh, depth)]
    shapes = (np.shape(part) for t in terms for part in (t.sign, t.log, t.error))
    shape = np.broadcast_shapes((mesh.nodes,) + (1,) * depth, *shapes)
    signs, logs, errors = (np.empty((2, *shape)) for _ in range(3))
    for at, term in enumerate(terms):
        signs[at], logs[at], errors[at] = term.sign, term.log, term.error
    # Rounding spoils the nodes nearest an end. They are dropped, and their share is estimated.
    good = ((errors < 0.03) & (logs < math.inf)) | (errors < -0.01 * logs)
    last = mesh.nodes - 1 - np.argmax(good[:, ::-1], axis=1, keepdims=True)
    kept = np.arange(mesh.nodes).reshape((-1,) + (1,) * depth) <= last
    logs = np.where(kept, logs, -math.inf)
    top = np.maximum(logs.max(axis=(0, 1)), -1e305)
    logs -= top
    sizes = np.exp(logs)
    values = signs * sizes
    fine, middle, coarse = (values[:, ::step].sum(axis=(0, 1)) * step for step in (1, 2, 4))
    mass = sizes.sum(axis=(0, 1))
    doubt = np.where(errors < 1, 2 * sizes * errors, np.exp(logs + np.minimum(errors, 1e300)))
    error = np.where(kept, doubt, 0).sum(axis=(0, 1)) + 4 * arrays.ROUNDING * mass
    error += _tails(logs, last) + _discretisation(fine, middle, coarse, mass)
    result = Logs.of(fine, error)
    log = np.where(mass == 0, -math.inf, result.log + top)
    error = np.where(mass == 0, 0, result.error + arrays.ROUNDING * np.abs(top))
    error = np.where(result.error >= 1, np.maximum(error, 1), error)
    return Estimate(Logs(result.sign, log, error), np.log(mass) + top)


def _tails(logs: Any, last: Any) -> Any:
    final, before = (np.take_along_axis(logs, np.maximum(last - n, 0), 1)[:, 0] for n in (0, 2))
    decay = np.where(before > final, -np.expm1((final - before) / 2), 1e-100)
    return (4 * np.exp(final) / decay).sum(axis=0)


def _discretisation(fine: Any, middle: Any, coarse: Any, mass: Any) -> Any:
    """Each halving of the step should double the digits. Once it does, half of that is trusted."""
    scale = np.maximum(mass, 1e-300)
    recent, earlier = np.abs(fine - middle) / scale, np.abs(fine - coarse) / scale
    doubling = (recent < 1e-4) & (recent < earlier**1.6)
    return mass * np.where(doubling, recent**1.4, 4 * recent + earlier**2)


def highest_node(function: Integrand, lower: End, upper: End) -> float | None:
    """Where the integrand peaks inside the piece, so that it can be cut there."""
    places, heights = [], []
    for x, weights in halves(lower, upper, Mesh(32, 5), 0):
        terms = (weights * function(x)).logs
        places.append(x.logs.values())
        heights.append(np.where(terms.error < np.maximum(1, -terms.log), terms.log, -math.inf))
    xs, first = np.unique(np.concatenate(places), return_index=True)
    ys = np.concatenate(heights)[first]
    for _ in range(5):
        best = int(np.argmax(np.nan_to_num(ys, nan=-math.inf)))
        if not 0 < best < len(xs) - 1:
            break
        xs = np.linspace(xs[best - 1], xs[best + 1], 65)
        ys = np.broadcast_to(function(Logs.of(xs, 0.0)).logs.log, xs.shape)
    peak = float(xs[int(np.argmax(np.nan_to_num(ys, nan=-math.inf)))])
    return peak if math.isfinite(peak) else None


class GridIntegral:
    """An outermost integral, whose pieces are known as exact numbers or balls."""

    def __init__(self, effort: Effort, cells: Mapping[Symbol, Cell], term: Integral) -> None:
        self.compiler = Grids(effort, cells)
        self.integrand = self.compiler.integrand(term)
        self.light = has_light_tails(term.body, term.variable)
        self.unsettled: list[bool] = []

    def over(
        self, values: Values, points: Sequence[Real | None], mesh: tuple[int, int, bool]
    ) -> tuple[Real | None, float]:
        """The integral, or None; and the base-2 logarithm of that of the absolute value."""
        self.compiler.mesh[0] = Mesh(*mesh)
        self.unsettled = [False] * (len(points) - 1)
        function = self.integrand(values)
        try:
            with np.errstate(all="ignore"):
                found = [
                    integrate(function, a, b, Mesh(*mesh).suiting(self.light), 0)
                    for a, b in _spans(points)
                ]
        except (NoValue, NotOnGrid):
            return None, 0.0
        mass = max(float(each.mass) for each in found) / arrays.LN2
        pieces = [arrays.lower(each.value, ROUGH_BITS) for each in found]
        self.unsettled = [piece is None or error_size(piece) > mass - 34 for piece in pieces]
        known = [piece for piece in pieces if piece is not None]
        return (sum(known) if len(known) == len(pieces) else None), mass

    def peaks(self, values: Values, points: Sequence[Real | None]) -> list[float | None]:
        """For each piece that last failed to converge, a place to cut it."""
        function = self.integrand(values)
        if len(self.unsettled) != len(points) - 1:
            return [None] * (len(points) - 1)
        with np.errstate(all="ignore"):
            return [
                highest_node(function, *span) if unsettled else None
                for span, unsettled in zip(_spans(points), self.unsettled, strict=True)
            ]


def _spans(points: Sequence[Real | None]) -> Iterator[tuple[End, End]]:
    return pairwise(None if point is None else _as_linear(lift(point)) for point in points)
