"""Powers, logarithms and circular functions. Results stay exact wherever they are rational."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb

from derivekit_verify.numeric.arithmetic.balls import (
    Ball,
    Exact,
    Real,
    absolute,
    as_ball,
    as_fraction,
    below,
    computed,
    divide,
    error_size,
    good_bits,
    is_exact,
    length,
    may_be_zero,
    sign,
    size,
    tidy,
)
from derivekit_verify.numeric.effort import Effort, NoValue, TooLarge, Unsure

# The exponential of a number above 2 to this power is not computed.
LARGEST_ARGUMENT = 1100


def enclosed(
    effort: Effort, function: Callable[[Any], Any], x: Real, cost: float = 12, guard: int = 8
) -> Ball:
    """Arb's enclosure of all that the function takes on the ball, worked with `guard` more bits."""
    effort.spend(cost * effort.slowdown)
    bits = effort.bits + guard
    value = computed(bits, function, as_ball(x, bits).enclosure).enclosure
    if not value.is_finite():
        raise Unsure("too many digits cancel")
    return Ball(value, effort.bits)


def pi(effort: Effort) -> Ball:
    effort.spend(4)
    return computed(effort.bits, arb.pi)


def exp(effort: Effort, x: Real) -> Real:
    if x == 0:
        return 1
    magnitude = size(x)
    if not -effort.bits / 3 < magnitude < math.log2(effort.bits / 4):
        effort.saw_extreme = True
    if magnitude > LARGEST_ARGUMENT:
        if sign(x) > 0:
            raise TooLarge("a number is too large to evaluate")
        return below(-(1 << LARGEST_ARGUMENT - 50), effort.bits)
    if error_size(x) > 3:
        if good_bits(x) > 4 and sign(x) < 0:
            return below(-(1 << int(magnitude - 1)), effort.bits)
        raise Unsure("too many digits cancel")
    return enclosed(effort, arb.exp, x, guard=8 + int(max(magnitude, 0)))


def log(effort: Effort, x: Real, base: Real | None = None) -> Real:
    if base is not None:
        return divide(log(effort, x), log(effort, base))
    if sign(x) <= 0:
        raise NoValue("the logarithm of a number that is not positive")
    if x == 1:
        return 0
    if isinstance(x, Fraction) and x.denominator < 2 * x.numerator < 4 * x.denominator:
        return enclosed(effort, arb.log1p, x - 1)
    return enclosed(effort, arb.log, x)


def power(effort: Effort, base: Real, exponent: Real) -> Real:
    if isinstance(exponent, Ball):
        if is_exact(exponent) and abs(exponent.binary[1]) < 4096:
            return power(effort, base, tidy(as_fraction(exponent)))
    elif exponent.denominator == 1:
        return _whole_power(effort, base, exponent.numerator)
    if may_be_zero(base) and not is_exact(base):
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
            return _whole_power(effort, enclosed(effort, arb.sqrt, base, 2), exponent.numerator)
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
    # Arb's own power gives no answer for a ball that holds zero.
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


def root(effort: Effort, x: Real, degree: Real) -> Real:
    if not isinstance(degree, Ball) and degree % 2 == 1 and sign(x) < 0:
        return -power(effort, -x, divide(1, degree))
    return power(effort, x, divide(1, degree))


def floor(effort: Effort, x: Real) -> int:
    nearest = round(as_fraction(x))
    return nearest - (order(effort, x, nearest) < 0)


def order(effort: Effort, left: Real, right: Real) -> int:
    """The sign of `left - right`. Narrow balls that overlap at 250 good bits count as equal."""
    if not isinstance(left, Ball) and not isinstance(right, Ball):
        return (left > right) - (left < right)
    gap = left - right
    tight = error_size(gap) < min(max(size(left), size(right), 0) - 250, -200)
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


def wave(function: Callable[[Any], Any], at_zero: int, effort: Effort, x: Real) -> Real:
    """The sine or cosine, circular or hyperbolic."""
    if x == 0:
        return at_zero
    if size(x) > LARGEST_ARGUMENT:
        raise TooLarge("a number is too large to evaluate")
    if function in (arb.sinh, arb.cosh) and size(x) > math.log2(effort.bits / 8):
        effort.saw_extreme = True
    return enclosed(effort, function, x, guard=8 + int(max(size(x), 0)))


def atan(effort: Effort, x: Real) -> Real:
    return 0 if x == 0 else enclosed(effort, arb.atan, x)


def asin(effort: Effort, x: Real) -> Real:
    if sign(absolute(x) - 1) > 0:
        raise NoValue("an inverse sine or cosine of a number beyond ±1")
    return 0 if x == 0 else enclosed(effort, arb.asin, x)


def acos(effort: Effort, x: Real) -> Real:
    return 0 if x == 1 else divide(pi(effort), 2) - asin(effort, x)
