"""Choosing one value from a range, in one of several styles."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Literal, NamedTuple

from derivekit_verify.numeric.arithmetic.balls import Ball, Exact, Real, as_fraction, sign, tidy

Kind = Literal["round", "generic", "edge", "zero", "tie", "small", "large", "threshold"]
Signs = Literal["any", "positive", "unit", "negative"]

# Simplest first.
_ROUND = "1 2 3 1/2 -1 1/4 3/4 4 -2 -1/2 5 3/2 1/3 -3 2/3 1/10 -3/2 10"
ROUND = tuple(tidy(Fraction(text)) for text in _ROUND.split())


class Style(NamedTuple):
    kind: Kind
    # Sizes are at most this far above their least value.
    reach: int
    # The chance that a variable is drawn in this kind, rather than a generic or round one.
    share: float = 1.0
    # Whether sizes take the whole reach.
    full: bool = False
    signs: Signs = "any"
    # Large and small values are within this many powers of ten.
    decades: int = 3
    # A sequence that is summed to ∞ halves at each step, or else falls as this power of the index.
    tail: int | None = None

    @property
    def is_vast(self) -> bool:
        """Whether values may be so extreme that unequal numbers agree to hundreds of digits."""
        return self.decades > 6


class Span:
    """An interval, or the integers in it. None is an infinite end."""

    def __init__(self, integer: bool = False) -> None:
        self.integer = integer
        self.lower: Real | None = None
        self.upper: Real | None = None
        self.closed = [False, False]

    def narrowed(self, op: str, bound: Real) -> "Span":
        """With `x op bound` too."""
        span = Span(self.integer)
        span.lower, span.upper, span.closed = self.lower, self.upper, list(self.closed)
        is_upper, closed = op[0] == "<", op[-1] == "="
        if self.integer:
            near = as_fraction(bound) if isinstance(bound, Ball) else bound
            whole = math.floor(near) if is_upper == closed else math.ceil(near)
            bound, closed = whole + (0 if closed else -1 if is_upper else 1), True
        old = self.upper if is_upper else self.lower
        tighter = 1 if old is None else sign(old - bound if is_upper else bound - old)
        if tighter > 0 or (tighter == 0 and not closed):
            span.closed[is_upper] = closed
            span.lower, span.upper = (self.lower, bound) if is_upper else (bound, self.upper)
        return span

    def of_integers(self) -> "Span":
        span = Span(integer=True)
        for end, closed, op in zip((self.lower, self.upper), self.closed, "><", strict=True):
            if end is not None:
                span = span.narrowed(op + "=" * closed, end)
        return span

    def __contains__(self, value: Real) -> bool:
        if self.integer and (isinstance(value, Ball) or value.denominator != 1):
            return False
        for end, closed, way in zip((self.lower, self.upper), self.closed, (1, -1), strict=True):
            if end is not None:
                if isinstance(value, Ball) or isinstance(end, Ball):
                    side = 0 if value is end else sign(value - end)
                else:
                    side = 1 if value > end else 0 if value == end else -1
                if side != way and not (closed and side == 0):
                    return False
        return True

    @cached_property
    def ends(self) -> tuple[Exact | None, Exact | None]:
        lower, upper = (
            None if end is None else tidy(as_fraction(end)) for end in (self.lower, self.upper)
        )
        return lower, upper

    @cached_property
    def round_values(self) -> list[Exact]:
        return [value for value in ROUND if value in self]

    @cached_property
    def _signed(self) -> dict[Signs, "Span"]:
        positive = self.narrowed(">", 0)
        unit = positive if self.integer else positive.narrowed("<", 1)
        spans = {"positive": positive, "unit": unit, "negative": self.narrowed("<", 0)}
        return {signs: self if span.is_empty else span for signs, span in spans.items()}  # type: ignore[misc]

    def with_signs(self, signs: Signs) -> "Span":
        return self if signs == "any" else self._signed[signs]

    @cached_property
    def is_empty(self) -> bool:
        lower, upper = self.ends
        if lower is None or upper is None:
            return False
        return lower > upper or (lower == upper and not all(self.closed))


def draw_size(span: Span, style: Style, random: Random, thresholds: Sequence[Exact]) -> Real:
    lower, upper = span.ends
    if style.kind == "threshold" and random.random() < 0.5:
        near = math.floor(random.choice(thresholds)) + random.choice((-1, 0, 1, 2))
        if near in span and near < 1100:
            return near
    if lower is None:
        if style.kind != "round" and style.signs == "any" and random.random() < 0.2:
            return _integer(span.with_signs("negative"), 2, random)
        lower = 0 if upper is None or upper > 0 else upper - style.reach
    if upper is not None and lower + style.reach > upper:
        return upper if style.full else random.randint(int(lower), int(upper))
    return lower + (style.reach if style.full else random.randint(0, style.reach))


def draw(
    span: Span, style: Style, random: Random, thresholds: Sequence[Exact], earlier: Sequence[Real]
) -> Real:
    """A value in a span that is not empty. `earlier` are values to tie with."""
    kind = style.kind
    if style.share < 1 and random.random() > style.share:
        kind = "round" if kind in ("edge", "zero", "tie") else "generic"
    special: Real | None = None
    if kind == "edge":
        closed = [
            end for end, has in zip((span.lower, span.upper), span.closed, strict=True) if has
        ]
        special = random.choice(closed or [0, 1, -1])
        if not closed and style.signs != "any":
            special, kind = None, "generic"
    elif kind == "zero":
        special = 0 if 0 in span or not span.closed[0] else span.lower
    elif kind == "tie" and earlier:
        special = (
            earlier[0] if style.share == 1 else random.choice(earlier) * random.choice((1, 1, -1))
        )
    elif kind == "threshold":
        step = random.choice((1, 1) if span.integer else (Fraction(1, 100), Fraction(1, 2), 1))
        special = random.choice(thresholds) + random.choice((-step, 0, step))
        special = math.floor(special) if span.integer else tidy(Fraction(special))
    if special is not None and special in span:
        return special
    span = span.with_signs(style.signs)
    if span.integer:
        reach = 3 if kind == "round" else style.reach + 4
        if kind == "large":
            vast = style.is_vast and 10 ** random.randint(3, style.decades)
            reach = vast or random.choice((20, 50, 120)[: style.decades])
        return _integer(span, reach, random)
    if kind not in ("generic", "small", "large") and (values := span.round_values):
        return values[int(random.random() ** 2 * min(len(values), 6 if style.full else 99))]
    return _real(span, kind, style.decades, random)


def _integer(span: Span, reach: int, random: Random) -> int:
    lower, upper = span.ends
    if lower is not None and upper is not None:
        return random.randint(int(lower), int(upper))
    step = int(Fraction(random.random()) * (reach + 1))
    if lower is not None:
        return int(lower) + step
    if upper is not None:
        return int(upper) - step
    return step if random.random() < 0.7 else -step


def _real(span: Span, kind: Kind, decades: int, random: Random) -> Real:
    lower, upper = span.ends
    if kind in ("small", "large"):
        factor = random.randint(1, 5) * 10 ** random.randint(1, decades)
        step = Fraction(1, factor) if kind == "small" else Fraction(factor)
    elif kind == "generic":
        step = Fraction(2 * int(random.random() * (29 if random.random() < 0.4 else 190)) + 7, 64)
    else:
        step = Fraction(random.randint(1, 3))
    if lower is not None and upper is not None:
        if lower == upper:
            return span.lower or 0
        if kind == "generic":
            share = Fraction(2 * int(random.random() * 60) + 5, 128)
        else:
            share = step / (1 + step) if kind != "small" else step
        return tidy(lower + (upper - lower) * share) if (lower, upper) != (0, 1) else share
    if lower is not None:
        return tidy(lower + step if lower else step)
    if upper is not None:
        return tidy(upper - step)
    return tidy(step if random.random() < 0.5 else -step)
