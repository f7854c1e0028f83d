"""Terms over NumPy arrays, for trying many points at once. Observations run along the last axis."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import Any

import numpy as np

from derivekit.errors import InputError
from derivekit_verify import numeric
from derivekit_verify.core import terms as t
from derivekit_verify.core.terms import Term
from derivekit_verify.function_formulas import meaning

Values = Mapping[Term, Any]


def _elementwise(function: Callable[..., Any]) -> Any:
    def guarded(*args: float) -> float:
        try:
            return float(function(*args))
        except (ArithmeticError, ValueError, TypeError):
            return math.nan

    return np.vectorize(guarded, otypes=[float])


@cache
def _one_by_one(name: str, arity: int) -> Any:
    places = t.any_indices(arity)
    return _elementwise(numeric.float_function(t.Function(name, places), places))


_log_gamma = _elementwise(math.lgamma)
_FUNCTIONS: dict[str, Any] = {
    "log": lambda x, base=math.e: np.log(x) / np.log(base),
    "root": lambda x, n: x ** (1 / n),
    "ceiling": np.ceil,
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
    "Phi": _elementwise(lambda x: math.erfc(-x / math.sqrt(2)) / 2),
    **{name: _elementwise(getattr(math, name)) for name in ("erf", "erfc")},
}
_RELATIONS: dict[str, Any] = {"=": np.equal, "!=": np.not_equal, "<": np.less, ">": np.greater}
_RELATIONS |= {"<=": np.less_equal, ">=": np.greater_equal}
_FOLDS: dict[type, Any] = {t.Add: operator.add, t.Mul: operator.mul, t.Div: np.divide}
_FOLDS |= {t.Pow: np.float_power, t.And: np.logical_and, t.Or: np.logical_or}
_LOG_GAMMAS: dict[str, Any] = {
    "gamma": _log_gamma,
    "factorial": lambda n: _log_gamma(n + 1),
    "beta": lambda a, b: _log_gamma(a) + _log_gamma(b) - _log_gamma(a + b),
    "binomial": lambda n, k: _log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1),
}


def evaluate(term: Term, values: Values) -> Any:
    """The value at each point, and NaN where there is none."""
    with np.errstate(all="ignore"):
        return _value(term, values)


def with_names(term: Term, values: dict[Term, Any], meanings: Mapping[Term, Term]) -> Values:
    """The values, which gain those of the defined names that the term needs."""
    for part in term.walk():
        if part in meanings and part not in values:
            meaning = meanings[part]
            values[part] = evaluate(meaning, with_names(meaning, values, meanings))
            if is_mean(meaning):
                # Equal observations must deviate from their mean by exactly 0.
                each = evaluate(meaning.children[1].children[0], values)
                values[part] = np.clip(
                    values[part], *(f(each, -1, keepdims=True) for f in (np.min, np.max))
                )
    return values


def is_mean(term: Term) -> bool:
    return isinstance(term, t.Mul) and isinstance(term.factors[-1], t.Sum)


def logarithm(term: Term, values: Values) -> Any:
    """The log of a product, added up factor by factor so that it does not underflow."""
    with np.errstate(all="ignore"):
        return _log(term, values)


def _value(term: Term, values: Values) -> Any:
    if term in values:
        return values[term]
    match term:
        case t.Number(value):
            return float(value)
        case t.Constant(name):
            return {"e": math.e, "pi": math.pi, "oo": math.inf}[name]
        case t.Sum() | t.Product() | t.Extreme():
            gather = getattr(np, {t.Sum: "sum", t.Product: "prod"}.get(type(term), term.parts[-1]))
            return gather(np.atleast_1d(_value(term.body, values)), axis=-1, keepdims=True)
        case t.Indexed(name, (place,)):
            # Only a median picks out one observation, and it numbers them in increasing order.
            sample = next(
                v for k, v in values.items() if isinstance(k, t.Indexed) and k.name == name
            )
            return np.sort(sample)[..., int(np.max(_value(place, values))) - 1, None]
        case t.Function(name) if name in _LOG_GAMMAS:
            return np.exp(_log(term, values))
        case t.Function() if (meant := meaning(term)) is not None:
            return _value(meant, values)
    args = [_value(child, values) for child in term.children]
    match term:
        case t.Neg():
            return -args[0]
        case t.Indicator():
            return 1.0 * args[0]
        case t.Relation(op):
            return _RELATIONS[op](*args)
        case t.IntegerIn():
            return (args[0] == np.floor(args[0])) & (args[1] <= args[0]) & (args[0] <= args[2])
        case t.Cases(choices, tests):
            chosen = np.broadcast_arrays(*args, 0.0)
            otherwise = chosen[len(tests)] if len(choices) > len(tests) else 0.0
            holds = [each.astype(bool) for each in chosen[len(choices) : -1]]
            return np.select(holds, chosen[: len(tests)], otherwise)
        case t.Function(name):
            known = _FUNCTIONS.get(name) or getattr(np, name, None)
            return (known or _one_by_one(name, len(args)))(*args)
    if type(term) not in _FOLDS:
        raise InputError(f"{term} has no value")
    return reduce(_FOLDS[type(term)], args)


def _log(term: Term, values: Values) -> Any:
    match term:
        case t.Function("exp", (exponent,)):
            return _value(exponent, values)
        case t.Function(name, args) if name in _LOG_GAMMAS:
            return _LOG_GAMMAS[name](*(_value(each, values) for each in args))
        case t.Product(body):
            return np.sum(np.atleast_1d(_log(body, values)), axis=-1, keepdims=True)
        case t.Mul(factors):
            whole = sum(_log(each, values) for each in factors)
        case t.Div(above, below):
            whole = _log(above, values) - _log(below, values)
        case t.Pow(base, exponent):
            power = _value(exponent, values)
            whole = np.where(power == 0, 0.0, power * _log(base, values))
        case _:
            return np.log(_value(term, values))
    # Two negative factors have no logs of their own.
    is_lost = np.isnan(whole)
    return np.where(is_lost, np.log(_value(term, values)), whole) if is_lost.any() else whole
