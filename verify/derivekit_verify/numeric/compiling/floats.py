"""Evaluation in machine floats: quick, but with no bound on the error.

Floats may pass a sample that agrees plainly. Anything else is evaluated again with balls.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from derivekit_verify.core.terms import Term
from derivekit_verify.numeric.arithmetic.special import FUNCTIONS
from derivekit_verify.numeric.compiling.compiler import Compiler
from derivekit_verify.numeric.compiling.formulas import Formula, Values
from derivekit_verify.numeric.effort import Effort, OutOfReach

# `EvaluationError` is a `ValueError` too.
FLOAT_FAILURES = (ArithmeticError, ValueError)


def _binomial(x: float, k: float) -> float:
    if 0 <= x <= 1000 and k >= 0 and x % 1 == k % 1 == 0:
        return float(math.comb(int(x), int(k)))
    return _through_balls(FUNCTIONS["binomial"], x, k)


def _digamma(x: float) -> float:
    if x <= 0:
        return _through_balls(FUNCTIONS["digamma"], x)
    shifted = 0.0
    while x < 16:
        shifted, x = shifted + 1 / x, x + 1
    y = 1 / (x * x)
    tail = y * (1 / 12 - y * (1 / 120 - y * (1 / 252 - y * (1 / 240 - y / 132))))
    return math.log(x) - 0.5 / x - tail - shifted


def _through_balls(function: Callable[..., Any], *args: float) -> float:
    return float(function(Effort(20_000), *map(Fraction, args)))


_OPERATIONS: dict[str, Callable[..., Any]] = {
    name: getattr(math, name, None) or partial(_through_balls, function)
    for name, function in FUNCTIONS.items()
} | {
    "divide": operator.truediv,
    "power": math.pow,
    "order": operator.sub,
    "pi": lambda: math.pi,
    "abs": abs,
    "sign": lambda x: (x > 0) - (x < 0),
    "ceiling": math.ceil,
    "min": min,
    "max": max,
    "factorial": lambda x: math.gamma(x + 1),
    "beta": lambda x, y: math.gamma(x) * math.gamma(y) / math.gamma(x + y),
    "binomial": _binomial,
    "digamma": _digamma,
    "Phi": lambda x: math.erfc(-x / math.sqrt(2)) / 2,
}


class Floats(Compiler):
    node_cost = 0.2

    def number(self, value: Fraction | int) -> float:
        return as_float(value)

    def integer(self, value: Any) -> int:
        if (whole := int(value)) != value:
            raise OutOfReach("a subscript or a limit of a sum is not an integer")
        return whole

    def operation(self, name: str) -> Callable[..., Any]:
        return _OPERATIONS[name]

    def analysis(self, term: Term) -> Formula:
        def refuse(_: Values) -> float:
            raise OutOfReach("integrals, series and limits are not evaluated in floats")

        return refuse


def as_float(value: Any) -> float:
    """The nearest float, or NaN for a number beyond their range."""
    try:
        return float(value)
    except OverflowError:
        return math.nan
