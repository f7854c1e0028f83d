"""Gamma, error and zeta functions of exact numbers and balls, and the table of all functions."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Any

from derivekit_verify.numeric.arithmetic import elementary
from derivekit_verify.numeric.arithmetic.balls import (
    Ball,
    Real,
    absolute,
    as_ball,
    as_fraction,
    divide,
    may_be_zero,
    sign,
    size,
)
from derivekit_verify.numeric.arithmetic.elementary import (
    Raw,
    even,
    exp,
    library,
    odd,
    power,
    smooth,
)
from derivekit_verify.numeric.effort import Effort, NoValue, OutOfReach, TooLarge, Unsure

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
    # mpmath fills tables for each new precision, which takes seconds beyond this.
    if size(x) > elementary.LARGEST_ARGUMENT or effort.bits > (2500 if size(x) > 20 else 1100):
        raise TooLarge("a special function is needed to too many digits")


def gamma(effort: Effort, x: Real) -> Real:
    _refuse_pole(x)
    if not isinstance(x, Ball) and x.denominator == 1 and x < effort.exact_bits // 10:
        effort.spend((x.numerator / 200) ** 2)
        return math.factorial(x.numerator - 1)
    if size(x) < -4:
        return divide(gamma(effort, x + 1), x)
    _refuse_slow(effort, x)
    if size(x) > 5:
        effort.saw_extreme = True
        if sign(x) > 0:
            return exp(effort, smooth(effort, library().mpf_loggamma, x, 50))
    return smooth(effort, library().mpf_gamma, x, 30)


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


@cache
def _context() -> Any:
    """A context of our own, so that the precision of a user's `mpmath.mp` is left alone."""
    from mpmath import MPContext

    return MPContext()


def _high_level(name: str, *leading: int) -> Callable[[Raw, int], Raw]:
    def function(raw: Raw, bits: int) -> Raw:
        context = _context()
        context.prec = bits + 20
        result: Raw = getattr(context, name)(*leading, context.make_mpf(raw))._mpf_
        return result

    return function


def polygamma(effort: Effort, order: Real, x: Real) -> Real:
    n = as_integer(order)
    if n is None or not 0 <= n <= 100:
        raise OutOfReach("the polygamma function is only evaluated for orders 0 to 100")
    _refuse_pole(x)
    _refuse_slow(effort, x)
    if size(x) < -4:
        step = (1 - n % 2 * 2) * math.factorial(n) * power(effort, x, -n - 1)
        return polygamma(effort, n, x + 1) - step
    if n == 0:
        # mpmath's digamma has a fixed absolute error, which matters near its zeros.
        value = smooth(effort, _high_level("digamma"), x, 120)
        return value + Ball(0, 1, -effort.bits, effort.bits)
    if sign(x) < 0:
        effort.spend(-20 * as_fraction(x).numerator // as_fraction(x).denominator)
    return smooth(effort, _high_level("psi", n), x, 800)


def zeta(effort: Effort, x: Real) -> Real:
    if sign(x - 1) == 0:
        raise NoValue("the pole of the zeta function")
    if size(x) > 12:
        raise TooLarge("the zeta function is needed at too large a number")
    _refuse_slow(effort, x)
    effort.saw_extreme |= size(x) > 6
    return smooth(effort, _high_level("zeta"), x, 400)


def erfc(effort: Effort, x: Real) -> Real:
    if x == 0:
        return 1
    if size(x) > 2:
        effort.saw_extreme = True
        if sign(x) < 0:
            return 2 - _small_tail(effort, -x)
    if size(x) > effort.bits / 2:
        leading = divide(exp(effort, -(x * x)), x * power(effort, elementary.pi(effort), HALF))
        return leading * Ball(1 << effort.bits, 2, -effort.bits, effort.bits)
    _refuse_slow(effort, x)
    return smooth(effort, library().mpf_erfc, x, 60)


def _small_tail(effort: Effort, x: Real) -> Real:
    """erfc(x) to subtract from 1 or 2, where its later digits would be lost anyway."""
    bits = effort.bits
    with effort.precision(min(bits, 1024 if size(x) < 4 else 512)):
        return as_ball(erfc(effort, x), bits) + as_ball(0, bits)


def erf(effort: Effort, x: Real) -> Real:
    if x == 0:
        return 0
    return (
        sign(x) * (1 - _small_tail(effort, absolute(x)))
        if size(x) > 1
        else smooth(effort, library().mpf_erf, x, 40)
    )


def erfinv(effort: Effort, x: Real) -> Real:
    if x == 0:
        return 0
    if sign(1 - absolute(x)) <= 0:
        raise NoValue("the inverse error function of a number that is not between -1 and 1")
    if size(1 - absolute(x)) < 16 - effort.bits:
        raise Unsure("the inverse error function is evaluated too near a pole")
    return smooth(effort, _high_level("erfinv"), x, 1500)


def _normal_distribution(effort: Effort, x: Real) -> Real:
    return divide(erfc(effort, -x * power(effort, HALF, HALF)), 2)


def _ratio(top: Callable[..., Real], bottom: Callable[..., Real]) -> Callable[..., Real]:
    return lambda effort, x: divide(top(effort, x), bottom(effort, x))


def _one(effort: Effort, x: Real) -> Real:
    return 1


def _tanh(effort: Effort, x: Real) -> Real:
    if size(x) < 2:
        return odd("tanh", effort, x)
    return sign(x) * (divide(2, 1 + exp(effort, -2 * absolute(as_ball(x, effort.bits)))) - 1)


_sin, _cos = partial(odd, "sin"), partial(even, "cos")

FUNCTIONS: dict[str, Callable[..., Real]] = {
    "exp": exp,
    "log": elementary.log,
    "sqrt": lambda effort, x: power(effort, x, HALF),
    "root": elementary.root,
    "abs": lambda effort, x: absolute(x),
    "sign": lambda effort, x: elementary.order(effort, x, 0),
    "floor": elementary.floor,
    "ceiling": lambda effort, x: -elementary.floor(effort, -x),
    "min": lambda effort, *values: elementary.extreme(effort, -1, *values),
    "max": lambda effort, *values: elementary.extreme(effort, 1, *values),
    "gamma": gamma,
    "beta": beta,
    "digamma": lambda effort, x: polygamma(effort, 0, x),
    "polygamma": polygamma,
    "factorial": lambda effort, x: gamma(effort, x + 1),
    "factorial2": double_factorial,
    "binomial": binomial,
    "zeta": zeta,
    "sin": _sin,
    "cos": _cos,
    "tan": _ratio(_sin, _cos),
    "cot": _ratio(_cos, _sin),
    "sec": _ratio(_one, _cos),
    "csc": _ratio(_one, _sin),
    "asin": elementary.asin,
    "acos": elementary.acos,
    "atan": elementary.atan,
    "sinh": partial(odd, "sinh"),
    "cosh": partial(even, "cosh"),
    "tanh": _tanh,
    "erf": erf,
    "erfc": erfc,
    "erfinv": erfinv,
    "Phi": _normal_distribution,
}
