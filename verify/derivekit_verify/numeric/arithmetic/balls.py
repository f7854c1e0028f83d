"""Numbers that know their own error, so that cancellation is always noticed."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TypeAlias

from derivekit_verify.numeric.effort import NoValue, TooLarge, Unsure

Exact: TypeAlias = int | Fraction


class Ball:
    """Some number within `(mid ± radius) · 2^scale`. Results are rounded to `bits` bits."""

    __slots__ = ("bits", "mid", "radius", "scale")

    def __init__(self, mid: int, radius: int, scale: int, bits: int) -> None:
        extra = (abs(mid) | radius).bit_length() - bits
        if extra > 0:
            kept = mid >> extra
            if radius or kept << extra != mid:
                radius = (radius >> extra) + 2
            mid, scale = kept, scale + extra
        self.mid, self.radius, self.scale, self.bits = mid, radius, scale, bits

    def __add__(self, other: Real) -> Ball:
        if not isinstance(other, Ball):
            if not other:
                return self
            other = as_ball(other, self.bits)
        high, low = (self, other) if self.scale >= other.scale else (other, self)
        bits = self.bits if self.bits > other.bits else other.bits
        gap = high.scale - low.scale
        if gap > 2 * bits:
            if not (high.mid or high.radius):
                return low
            lost = 1 if low.mid or low.radius else 0
            return Ball(high.mid << bits, (high.radius << bits) + lost, high.scale - bits, bits)
        return Ball((high.mid << gap) + low.mid, (high.radius << gap) + low.radius, low.scale, bits)

    __radd__ = __add__

    def __neg__(self) -> Ball:
        return Ball(-self.mid, self.radius, self.scale, self.bits)

    def __sub__(self, other: Real) -> Ball:
        return self + -other

    def __rsub__(self, other: Real) -> Ball:
        return -self + other

    def __mul__(self, other: Real) -> Real:
        if not isinstance(other, Ball):
            if not other:
                return 0
            other = as_ball(other, self.bits)
        radius = abs(self.mid) * other.radius + (abs(other.mid) + other.radius) * self.radius
        bits = self.bits if self.bits > other.bits else other.bits
        return Ball(self.mid * other.mid, radius, self.scale + other.scale, bits)

    __rmul__ = __mul__

    def reciprocal(self) -> Ball:
        size = abs(self.mid)
        if size <= self.radius:
            if not self.radius:
                raise NoValue("division by zero")
            raise Unsure("a denominator cannot be told from zero")
        shift = self.bits + size.bit_length()
        mid, rest = divmod(1 << shift, self.mid)
        radius = abs(mid) * self.radius // (size - self.radius) + (2 if rest or self.radius else 0)
        return Ball(mid, radius, -shift - self.scale, self.bits)

    def widened(self, error: Real) -> Ball:
        """The ball with the size of the error added to its radius."""
        by = as_ball(error, self.bits)
        return self + Ball(0, abs(by.mid) + by.radius, by.scale, self.bits)

    def centre(self, bits: int) -> Ball:
        """The midpoint, cut to this many bits and taken as exact."""
        extra = max(0, self.mid.bit_length() - bits + 1)
        return Ball(self.mid >> extra, 0, self.scale + extra, bits)

    def __float__(self) -> float:
        extra = max(0, self.mid.bit_length() - 64)
        return math.ldexp(self.mid >> extra, self.scale + extra)

    def __repr__(self) -> str:
        return f"Ball(({self.mid} ± {self.radius}) * 2^{self.scale})"


Real: TypeAlias = int | Fraction | Ball


def as_ball(value: Real | float, bits: int) -> Ball:
    if isinstance(value, Ball):
        return value
    top, bottom = value.as_integer_ratio()
    if not bottom & (bottom - 1):
        return Ball(top, 0, 1 - bottom.bit_length(), bits)
    shift = max(0, bits + bottom.bit_length() - top.bit_length())
    return Ball((top << shift) // bottom, 1, -shift, bits)


def as_fraction(value: Real) -> Fraction:
    """The number, or the centre of the ball."""
    if not isinstance(value, Ball):
        return Fraction(value)
    if abs(value.scale) > 200_000:
        raise TooLarge("a number is too large to evaluate")
    return value.mid * Fraction(2) ** value.scale


def divide(top: Real, bottom: Real) -> Real:
    if isinstance(bottom, Ball):
        return top * bottom.reciprocal()
    if not bottom:
        raise NoValue("division by zero")
    if isinstance(top, Ball):
        return top * as_ball(bottom, top.bits).reciprocal()
    return tidy(Fraction(top, bottom))


def absolute(value: Real) -> Real:
    return -value if (value.mid if isinstance(value, Ball) else value.numerator) < 0 else value


def tidy(value: Fraction) -> Exact:
    """Integers are many times faster as `int`."""
    return value.numerator if value.denominator == 1 else value


def sign(value: Real) -> int:
    if not isinstance(value, Ball):
        top = value.numerator
        return (top > 0) - (top < 0)
    if value.radius and abs(value.mid) <= value.radius:
        raise Unsure("a quantity cannot be told from zero")
    return (value.mid > 0) - (value.mid < 0)


def may_be_zero(value: Real) -> bool:
    return abs(value.mid) <= value.radius if isinstance(value, Ball) else not value


def size(value: Real) -> float:
    """The base-2 logarithm of the largest magnitude that the number may have."""
    if isinstance(value, Ball):
        return _log2(abs(value.mid) + value.radius, value.scale)
    return _log2(abs(value.numerator), 0) - math.log2(value.denominator)


def error_size(value: Real) -> float:
    """The base-2 logarithm of the radius."""
    return _log2(value.radius, value.scale) if isinstance(value, Ball) else -math.inf


def good_bits(value: Real) -> float:
    """How many leading bits are right."""
    if not isinstance(value, Ball) or not value.radius:
        return math.inf
    return value.mid.bit_length() - value.radius.bit_length()


def length(value: Exact) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _log2(mantissa: int, scale: int) -> float:
    return math.log2(mantissa) + max(-1e300, min(scale, 1e300)) if mantissa else -math.inf
