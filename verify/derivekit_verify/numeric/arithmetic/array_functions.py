"""Powers and named functions of the arrays at quadrature nodes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from derivekit_verify.numeric.arithmetic.arrays import (
    HALF,
    HOPELESS,
    ONE,
    ROUNDING,
    Array,
    Linear,
    Logs,
    NotOnGrid,
    choose,
    lift,
    order,
)


def divide(top: Array, bottom: Array) -> Array:
    if isinstance(bottom, Linear) and not bottom.parts and abs(bottom.constant) > 4 * bottom.slack:
        inverse = 1 / bottom.constant
        return top * Linear(inverse, abs(inverse) * (bottom.slack * abs(inverse) + ROUNDING), {})
    logs = bottom.logs
    return top * Logs(logs.sign, -logs.log, logs.unless_cancelled())


def power(base: Array, exponent: Array) -> Array:
    if isinstance(exponent, Linear) and not exponent.parts:
        p = exponent.constant
        if p in (0, 1) and not exponent.slack:
            return base if p else ONE
        x = base.logs
        error = abs(p) * (x.error if p > 0 else x.unless_cancelled())
        if p == round(p) and not exponent.slack:
            return Logs(x.sign if p % 2 else 1.0, p * x.log, error)
        error = error + exponent.slack * np.minimum(np.abs(x.log), HOPELESS)
        return Logs(1.0, p * _positive_log(x), error)
    return exp(exponent * log(base))


def _positive_log(x: Logs) -> Any:
    if isinstance(x.sign, float) and x.sign > 0:
        return x.log
    return np.where((x.sign < 0) & (x.error < 0.3) & (x.log > -math.inf), math.nan, x.log)


def exp(x: Array) -> Logs:
    logs = x.logs
    values = logs.values()
    error = np.abs(values) * (np.minimum(logs.error, 1e3) + ROUNDING)
    return Logs(1.0, values, error)


def log(x: Array, base: Array | None = None) -> Array:
    if base is not None:
        return divide(log(x), log(base))
    return Logs.of(_positive_log(x.logs), x.logs.unless_cancelled())


def _each(function: Callable[[float], float]) -> Callable[[Any], Any]:
    def safely(x: float) -> float:
        try:
            return function(x)
        except (ValueError, OverflowError):
            return math.nan

    return np.vectorize(safely, otypes=[float])


def _plain(function: Callable[[Any], Any], odd: float = 0) -> Callable[[Array], Logs]:
    """A bounded function. An odd one, with this slope at zero, stays accurate for tiny numbers."""

    def apply(argument: Array) -> Logs:
        x = argument.logs
        values = x.values()
        result = function(values)
        moved = function(values * (1 - np.minimum(x.error, 1) - 2 * ROUNDING))
        plain = Logs.of(result, 2 * np.abs(moved - result) + ROUNDING * np.abs(result))
        if not odd:
            return plain
        return choose(x.log < -25, Logs(x.sign, x.log + math.log(odd), x.error + ROUNDING), plain)

    return apply


def _gamma(argument: Array) -> Logs:
    x = argument.logs
    values = x.values()
    result = _each(math.lgamma)(values + 1) - x.log
    signs = np.where((values < 0) & (np.floor(values) % 2 == 1), -1.0, 1.0)
    spread = (1 + np.abs(values) * np.abs(x.log)) * (x.error + 8 * ROUNDING)
    return Logs(signs, result, spread + ROUNDING * np.abs(result))


def _erfc(argument: Array) -> Logs:
    x = argument.logs
    values = np.minimum(x.values(), 1e150)
    y = 1 / (2 * values**2)
    series = y * (-1 + y * (3 + y * (-15 + y * (105 - 945 * y))))
    far = -(values**2) - np.log(values * math.sqrt(math.pi)) + np.log1p(series)
    result = np.where(values > 25, far, np.log(_each(math.erfc)(values)))
    return Logs(1.0, result, (1 + 2 * np.abs(result)) * (np.minimum(x.error, 1) + 4 * ROUNDING))


def _extreme(direction: int) -> Callable[..., Array]:
    def best(first: Array, *others: Array) -> Array:
        for other in others:
            first = choose(order(other, first) * direction > 0, other, first)
        return first

    return best


def _floor(x: Array) -> Logs:
    values = np.floor(x.logs.values())
    return Logs(np.copysign(1.0, values), np.log(np.abs(values)), 8 * ROUNDING)


def _sin(x: Array, quarter_turns: int = 0) -> Array:
    """Whole quarter turns are taken out, so that the sine stays accurate beside π."""
    if isinstance(x, Linear) and x.parts and abs(x.constant) < 100:
        turns = round(x.constant / (math.pi / 2))
        if abs(x.constant - turns * math.pi / 2) <= x.slack < 1e-13:
            x, quarter_turns = Linear(0.0, 0.0, x.parts), quarter_turns + turns
    value = _WAVES[quarter_turns % 2](x)
    return -value if quarter_turns % 4 > 1 else value


def _cos(x: Array) -> Array:
    return _sin(x, 1)


def _binomial(n: Array, k: Array) -> Array:
    if isinstance(k, Linear) and not k.parts and k.constant == round(k.constant):
        if not 0 <= k.constant <= 30:
            raise NotOnGrid("a long falling product")
        result: Array = ONE
        for i in range(int(k.constant)):
            result = divide(result * (n - lift(i)), lift(i + 1))
        return result
    return divide(_gamma(n + ONE), _gamma(k + ONE) * _gamma(n - k + ONE))


_ROOT_HALF = Linear(math.sqrt(0.5), ROUNDING, {})
_WAVES = _plain(np.sin, odd=1), _plain(np.cos)
_tanh = _plain(np.tanh, odd=1)

OPERATIONS: dict[str, Callable[..., Any]] = {
    "divide": divide,
    "power": power,
    "order": order,
    "exp": exp,
    "log": log,
    "sqrt": lambda x: power(x, HALF),
    "abs": lambda x: Logs(1.0, x.logs.log, x.logs.error),
    "sign": lambda x: Logs(x.logs.sign, 0 * x.logs.log, 0.0),
    "floor": _floor,
    "ceiling": lambda x: -_floor(-x),
    "min": _extreme(-1),
    "max": _extreme(1),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + ONE),
    "beta": lambda x, y: divide(_gamma(x) * _gamma(y), _gamma(x + y)),
    "binomial": _binomial,
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: divide(_sin(x), _cos(x)),
    "cot": lambda x: divide(_cos(x), _sin(x)),
    "sec": lambda x: divide(ONE, _cos(x)),
    "csc": lambda x: divide(ONE, _sin(x)),
    "asin": _plain(np.arcsin, odd=1),
    "acos": _plain(np.arccos),
    "atan": _plain(np.arctan, odd=1),
    "sinh": lambda x: _tanh(x) * (exp(x) + exp(-x)) * HALF,
    "cosh": lambda x: (exp(x) + exp(-x)) * HALF,
    "tanh": _tanh,
    "erf": _plain(_each(math.erf), odd=2 / math.sqrt(math.pi)),
    "erfc": _erfc,
    "Phi": lambda x: _erfc(-x * _ROOT_HALF) * HALF,
}
