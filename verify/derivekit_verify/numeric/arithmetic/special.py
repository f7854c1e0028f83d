"""Gamma, error and zeta functions of exact numbers and balls."""

import math
from fractions import Fraction

from flint import acb, arb

from derivekit_verify.numeric.arithmetic import elementary
from derivekit_verify.numeric.arithmetic.balls import (
    Ball,
    Real,
    absolute,
    as_fraction,
    divide,
    may_be_zero,
    sign,
    size,
)
from derivekit_verify.numeric.arithmetic.elementary import enclosed, exp, power
from derivekit_verify.numeric.effort import Effort, NoValue, OutOfReach, TooLarge

HALF = Fraction(1, 2)


def as_integer(x: Real) -> int | None:
    """The number as an `int`, or None if it is certainly not an integer."""
    if not isinstance(x, Ball):
        return x.numerator if x.denominator == 1 else None
    if size(x) < -1 and not may_be_zero(x):
        return None
    nearest = round(as_fraction(x))
    return None if sign(x - nearest) else nearest


def _refuse_pole(x: Real) -> None:
    if sign(x) <= 0 and as_integer(x) is not None:
        raise NoValue("a pole of the gamma function")


def _refuse_slow(effort: Effort, x: Real) -> None:
    if size(x) > elementary.LARGEST_ARGUMENT or effort.bits > 4500:
        raise TooLarge("a special function is needed to too many digits")


def gamma(effort: Effort, x: Real) -> Real:
    _refuse_pole(x)
    if not isinstance(x, Ball) and x.denominator == 1 and x < effort.exact_bits // 10:
        effort.spend((x.numerator / 200) ** 2)
        return math.factorial(x.numerator - 1)
    _refuse_slow(effort, x)
    if size(x) > 5:
        effort.saw_extreme = True
        if sign(x) > 0:
            return exp(effort, enclosed(effort, arb.lgamma, x, 30))
    return enclosed(effort, arb.gamma, x, 20)


def beta(effort: Effort, x: Real, y: Real) -> Real:
    return divide(gamma(effort, x) * gamma(effort, y), gamma(effort, x + y))


def binomial(effort: Effort, x: Real, k: Real) -> Real:
    count = as_integer(k)
    if count is None:
        return divide(gamma(effort, x + 1), gamma(effort, k + 1) * gamma(effort, x - k + 1))
    if count < 0:
        return 0
    if not isinstance(x, Ball) and x.denominator == 1:
        top = x.numerator
        if top < 0:
            return (1 - count % 2 * 2) * binomial(effort, count - top - 1, count)
        if count > top:
            return 0
        count = min(count, top - count)
        if count * top.bit_length() <= 2 * effort.exact_bits:
            effort.spend(count / 10 + (count / 100) ** 2)
            return math.comb(top, count)
    if count > 30 and (sign(x - count + 1) > 0 or as_integer(x) is None):
        bottom = gamma(effort, count + 1) * gamma(effort, x - count + 1)
        return divide(gamma(effort, x + 1), bottom)
    effort.spend(4 * count)
    return divide(math.prod(x - i for i in range(count)), math.factorial(count))


def double_factorial(effort: Effort, x: Real) -> Real:
    n = as_integer(x)
    if n is None:
        raise OutOfReach("the double factorial is only evaluated at integers")
    if n % 2 == 0:
        return power(effort, 2, n // 2) * gamma(effort, n // 2 + 1)
    if n < 0:
        effort.spend(-n * 4)
        return divide(1, math.prod(range(n + 2, 0, 2)))
    return divide(gamma(effort, n + 1), double_factorial(effort, n - 1))


def polygamma(effort: Effort, order: Real, x: Real) -> Real:
    n = as_integer(order)
    if n is None or not 0 <= n <= 100:
        raise OutOfReach("the polygamma function is only evaluated for orders 0 to 100")
    _refuse_pole(x)
    _refuse_slow(effort, x)
    if n == 0:
        return enclosed(effort, arb.digamma, x, 30)
    if sign(x) < 0:
        effort.spend(-20 * math.floor(as_fraction(x)))
    return enclosed(effort, lambda ball: acb(ball).polygamma(n).real, x, 200)


def zeta(effort: Effort, x: Real) -> Real:
    if sign(x - 1) == 0:
        raise NoValue("the pole of the zeta function")
    if size(x) > 12:
        raise TooLarge("the zeta function is needed at too large a number")
    _refuse_slow(effort, x)
    effort.saw_extreme |= size(x) > 6
    return enclosed(effort, arb.zeta, x, 100)


def erfc(effort: Effort, x: Real) -> Real:
    if x == 0:
        return 1
    _refuse_slow(effort, x)
    if size(x) > 2:
        effort.saw_extreme = True
        if sign(x) < 0:
            # Arb would only bound the small tail, so that more precision might not narrow it.
            return 2 - erfc(effort, -x)
    return enclosed(effort, arb.erfc, x, 30, guard=8 + 2 * int(max(size(x), 0)))


def erf(effort: Effort, x: Real) -> Real:
    if size(x) > 2:
        return 1 - erfc(effort, x)
    return 0 if x == 0 else enclosed(effort, arb.erf, x, 30)


def erfinv(effort: Effort, x: Real) -> Real:
    if x == 0:
        return 0
    if sign(1 - absolute(x)) <= 0:
        raise NoValue("the inverse error function of a number that is not between -1 and 1")
    return enclosed(effort, arb.erfinv, x, 300)


def normal_distribution(effort: Effort, x: Real) -> Real:
    return divide(erfc(effort, -x * power(effort, HALF, HALF)), 2)


def tanh(effort: Effort, x: Real) -> Real:
    effort.saw_extreme |= size(x) > math.log2(effort.bits / 8)
    return 0 if x == 0 else enclosed(effort, arb.tanh, x)
