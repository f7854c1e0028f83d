"""Powers, logarithms and circular functions of exact numbers and balls.

Results stay exact wherever they are rational. mpmath is loaded for the first that is not.
"""

import math
from fractions import Fraction
from functools import cache
from typing import Any

from derivekit_verify.numeric.arithmetic.balls import (
    Ball,
    Exact,
    Real,
    absolute,
    as_ball,
    as_fraction,
    divide,
    error_size,
    good_bits,
    length,
    may_be_zero,
    sign,
    size,
    tidy,
)
from derivekit_verify.numeric.effort import Effort, NoValue, TooLarge, Unsure

# The exponential of a number above 2 to this power is not computed.
LARGEST_ARGUMENT = 1100
Raw = tuple[int, int, int, int]


@cache
def library() -> Any:
    """mpmath's low-level functions, which take their precision as an argument."""
    from mpmath import libmp

    return libmp


def to_raw(mid: int, scale: int) -> Raw:
    raw: Raw = library().from_man_exp(mid, scale)
    return raw


def from_raw(raw: Raw, bits: int) -> Ball:
    """The ball around a result that was computed to `bits` bits."""
    negative, mantissa, scale, width = raw
    if not mantissa:
        if scale:
            raise Unsure("a function is evaluated too near a pole")
        return Ball(0, 0, 0, bits)
    pad = max(0, bits - width)
    return Ball(int(-mantissa if negative else mantissa) << pad, 3, int(scale) - pad, bits)


def smooth(effort: Effort, function: Any, x: Real, cost: float = 12) -> Ball:
    """A function of mpmath's, with the error that it passes on measured across the ball."""
    effort.spend(cost * effort.slowdown)
    bits = effort.bits
    ball = as_ball(x, bits + 8)
    if error_size(ball) > -8:
        raise Unsure("too many digits cancel")
    value = from_raw(function(to_raw(ball.mid, ball.scale), bits), bits)
    if not ball.radius:
        return value
    edge = from_raw(function(to_raw(ball.mid + ball.radius, ball.scale), bits), bits)
    return value.widened(2 * (edge - value))


def pi(effort: Effort) -> Ball:
    effort.spend(4)
    return from_raw(library().mpf_pi(effort.bits), effort.bits)


def exp(effort: Effort, x: Real) -> Real:
    if x == 0:
        return 1
    effort.spend(12 * effort.slowdown)
    bits = effort.bits
    ball = as_ball(x, bits + 16)
    magnitude = size(ball)
    if not -bits / 3 < magnitude < math.log2(bits / 4):
        effort.saw_extreme = True
    if magnitude > LARGEST_ARGUMENT:
        if sign(ball) > 0:
            raise TooLarge("a number is too large to evaluate")
        return Ball(0, 1, -(1 << LARGEST_ARGUMENT - 50), bits)
    if error_size(ball) > -2:
        if ball.mid < 0 and good_bits(ball) > 4:
            return Ball(0, 1, -(1 << int(magnitude - 1)), bits)
        raise Unsure("too many digits cancel")
    if magnitude < -2 * bits:
        return Ball(1 << bits, 1, -bits, bits)
    mid, scale, twos = ball.mid, ball.scale, 0
    if magnitude > 20:
        # mpmath would reach a huge integer exponent by repeated squaring.
        places = max(bits + int(magnitude) + 20, -scale)
        twos, mid = divmod(mid << places + scale, int(library().ln2_fixed(places)))
        scale = -places
    value = from_raw(library().mpf_exp(to_raw(mid, scale), bits), bits)
    value.scale += twos
    if ball.radius:
        value.radius += (value.mid * ball.radius >> -ball.scale - 1) + 1
    return value


def log(effort: Effort, x: Real, base: Real | None = None) -> Real:
    if base is not None:
        return divide(log(effort, x), log(effort, base))
    if sign(x) <= 0:
        raise NoValue("the logarithm of a number that is not positive")
    if x == 1:
        return 0
    effort.spend(14 * effort.slowdown)
    bits = effort.bits
    if isinstance(x, Fraction):
        nearness = x.denominator.bit_length() - (x.numerator - x.denominator).bit_length()
        if nearness > bits:
            return as_ball(x - 1, bits).widened((x - 1) ** 2)
        x = as_ball(x, bits + max(0, nearness))
    ball = as_ball(x, bits)
    value = from_raw(library().mpf_log(to_raw(ball.mid, ball.scale), bits), bits)
    if not ball.radius:
        return value
    least = (ball.mid - ball.radius).bit_length() - 1
    return value + Ball(0, ball.radius, -least, bits)


def power(effort: Effort, base: Real, exponent: Real) -> Real:
    if isinstance(exponent, Ball):
        if not exponent.radius and abs(exponent.scale) < 4096:
            return power(effort, base, tidy(as_fraction(exponent)))
    elif exponent.denominator == 1:
        return _whole_power(effort, base, exponent.numerator)
    if isinstance(base, Ball) and may_be_zero(base) and base.radius:
        raise Unsure("the base of a power cannot be told from zero")
    side = sign(base)
    if side == 0:
        if sign(exponent) < 0:
            raise NoValue("division by zero")
        return 0 if sign(exponent) else 1
    if side < 0:
        if isinstance(exponent, Ball) and may_be_zero(exponent - round(as_fraction(exponent))):
            raise Unsure("an exponent cannot be told from an integer")
        raise NoValue("a negative number to a fractional power")
    if isinstance(exponent, Fraction):
        if not isinstance(base, Ball) and (found := _exact_root(base, exponent.denominator)):
            return _whole_power(effort, found, exponent.numerator)
        if exponent.denominator == 2:
            return _whole_power(effort, _square_root(effort, base), exponent.numerator)
    return exp(effort, exponent * log(effort, base))


def _whole_power(effort: Effort, base: Real, exponent: int) -> Real:
    if not isinstance(base, Ball):
        if base in (0, 1, -1) and exponent:
            exponent = (2 - exponent % 2) * (1 if exponent > 0 else -1)
        bits = length(base) * abs(exponent)
        if bits <= effort.exact_bits:
            if bits > 2000:
                effort.spend((bits / 1000) ** 2)
            return base**exponent if exponent >= 0 else divide(1, base**-exponent)
    if exponent == 0:
        return 1
    if exponent.bit_length() > 10 and not may_be_zero(base):
        value = exp(effort, exponent * log(effort, absolute(base)))
        return -value if exponent % 2 and sign(base) < 0 else value
    if exponent.bit_length() > LARGEST_ARGUMENT:
        raise TooLarge("a number is too large to evaluate")
    ball = as_ball(base, effort.bits)
    result: Real = ball
    for digit in bin(abs(exponent))[3:]:
        result = result * result * ball if digit == "1" else result * result
    effort.spend(2 * exponent.bit_length())
    if abs(size(result)) > effort.bits / 3:
        effort.saw_extreme = True
    return result if exponent > 0 else divide(1, result)


def _exact_root(x: Exact, degree: int) -> Exact | None:
    if degree > 64 or (degree != 2 and length(x) > 200):
        return 1 if x == 1 else None
    roots = []
    for part in x.as_integer_ratio():
        roots.append(math.isqrt(part) if degree == 2 else round(part ** (1 / degree)))
        if roots[-1] ** degree != part:
            return None
    return divide(*roots)  # type: ignore[return-value]


def _square_root(effort: Effort, x: Real) -> Ball:
    ball = as_ball(x, effort.bits)
    shift = 2 * effort.bits + ball.scale % 2
    mid = math.isqrt(ball.mid << shift)
    return Ball(mid, (ball.radius << shift) // mid + 2, (ball.scale - shift) // 2, effort.bits)


def root(effort: Effort, x: Real, degree: Real) -> Real:
    if not isinstance(degree, Ball) and degree % 2 == 1 and sign(x) < 0:
        return -power(effort, -x, divide(1, degree))
    return power(effort, x, divide(1, degree))


def floor(effort: Effort, x: Real) -> int:
    nearest = round(as_fraction(x))
    return nearest - (order(effort, x, nearest) < 0)


def order(effort: Effort, left: Real, right: Real) -> int:
    """The sign of `left - right`. Balls that still overlap at 250 good bits count as equal."""
    if not isinstance(left, Ball) and not isinstance(right, Ball):
        return (left > right) - (left < right)
    gap = left - right
    tight = error_size(gap) < max(size(left), size(right), 0) - 250
    return 0 if tight and may_be_zero(gap) and not effort.saw_extreme else sign(gap)


def extreme(effort: Effort, direction: int, *values: Real) -> Real:
    """The largest value, or the smallest for a direction of -1."""
    best = values[0]
    for value in values[1:]:
        gap = value - best
        if isinstance(gap, Ball) and may_be_zero(gap):
            best = as_ball(best, effort.bits).widened(gap)
        elif sign(gap) == direction:
            best = value
    return best


def odd(name: str, effort: Effort, x: Real) -> Real:
    """One of mpmath's odd functions that is x + O(x³) at zero."""
    if x == 0:
        return 0
    if size(x) < -effort.bits:
        return as_ball(x, effort.bits).widened(x * x)
    _refuse_large(name, effort, x)
    return smooth(effort, getattr(library(), f"mpf_{name}"), x)


def even(name: str, effort: Effort, x: Real) -> Real:
    """The cosine or hyperbolic cosine."""
    if x == 0:
        return 1
    if size(x) < -effort.bits:
        return as_ball(1, effort.bits).widened(x)
    _refuse_large(name, effort, x)
    return smooth(effort, getattr(library(), f"mpf_{name}"), x)


def _refuse_large(name: str, effort: Effort, x: Real) -> None:
    if size(x) > LARGEST_ARGUMENT:
        raise TooLarge("a number is too large to evaluate")
    if name.endswith("h") and size(x) > math.log2(effort.bits / 8):
        effort.saw_extreme = True


def atan(effort: Effort, x: Real) -> Real:
    if size(x) > 4:
        return divide(pi(effort) * sign(x), 2) - odd("atan", effort, divide(1, x))
    return odd("atan", effort, x)


def asin(effort: Effort, x: Real) -> Real:
    if sign(absolute(x) - 1) > 0:
        raise NoValue("an inverse sine or cosine of a number beyond ±1")
    return 2 * atan(effort, divide(x, 1 + power(effort, 1 - x * x, Fraction(1, 2))))


def acos(effort: Effort, x: Real) -> Real:
    return 0 if x == 1 else divide(pi(effort), 2) - asin(effort, x)
