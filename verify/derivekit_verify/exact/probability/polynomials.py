"""A random term as a sum of products, each of a coefficient and of random factors."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from derivekit_verify.core.binding import substitute
from derivekit_verify.core.probability import Event, Not, Outcome, Run, is_random
from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    Add,
    And,
    Derivative,
    Div,
    Extreme,
    Function,
    Indicator,
    Mul,
    Neg,
    Number,
    Or,
    Pow,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
    times,
)
from derivekit_verify.exact.work import Stuck

MOST_PRODUCTS = 800
HIGHEST_POWER = 8
Fresh = Callable[[str], Symbol]


class Monomial(NamedTuple):
    """It is summed over its `ranges`, outermost first."""

    coefficient: tuple[Term, ...]
    factors: tuple[Term, ...] = ()
    ranges: tuple[tuple[Symbol, Term, Term], ...] = ()


def expanded(term: Term, fresh: Fresh) -> list[Monomial]:
    def inner(part: Term) -> list[Monomial]:
        return expanded(part, fresh)

    if not is_random(term):
        return [Monomial((term,))]
    match term:
        case Add(terms):
            return [each for part in terms for each in inner(part)]
        case Neg(part):
            return _multiplied([[Monomial((Neg(ONE),))], inner(part)])
        case Mul(factors):
            return _multiplied(list(map(inner, factors)))
        case Div(top, Mul(factors)):
            return inner(Mul((top, *(Div(ONE, each) for each in factors))))
        case Div(top, bottom) if top != ONE:
            return inner(Mul((top, Div(ONE, bottom))))
        case Pow(base, Number(value)) if value.denominator == 1 and 0 < value <= HIGHEST_POWER:
            return _multiplied([inner(base) for _ in range(int(value))])
        case Sum(body, index, lower, upper) if lower != MINUS_OO and upper != OO:
            new = fresh("i")
            parts = inner(substitute(body, {index: new}))
            return [each._replace(ranges=((new, lower, upper), *each.ranges)) for each in parts]
        case Derivative(Add() | Sum() as body) if not is_random(
            And(body.children[2:] if isinstance(body, Sum) else ())
        ):
            if isinstance(body, Add):
                return inner(body.map(lambda part: replace(term, body=part)))
            new = fresh("i")
            each = replace(term, body=substitute(body.body, {body.variable: new}))
            return inner(replace(body, body=each, variable=new))
        case Function("exp", (exponent,)) | Pow(_, exponent) if not is_random(
            term.children[0]
        ) or isinstance(term, Function):
            parts = inner(exponent)
            if len(parts) > 1 or parts[0].ranges:
                return _multiplied([[_power(term, each)] for each in parts])
    return [Monomial((), (term,))]


def _power(like: Term, exponent: Monomial) -> Monomial:
    above = times(*exponent.coefficient, *exponent.factors)
    found: Term = Pow(like.base, above) if isinstance(like, Pow) else Function("exp", (above,))
    for each in reversed(exponent.ranges):
        found = Product(found, *each)
    return Monomial((), (found,)) if is_random(found) else Monomial((found,))


def _multiplied(parts: list[list[Monomial]]) -> list[Monomial]:
    found = [Monomial(())]
    for part in parts:
        if len(found) * len(part) > MOST_PRODUCTS:
            raise Stuck("a mean has too many terms when it is expanded")
        found = [
            Monomial(a.coefficient + b.coefficient, a.factors + b.factors, a.ranges + b.ranges)
            for a, b in product(found, part)
        ]
    return found


def indicator(condition: Term) -> Term:
    """1 where the event happens, in arithmetic on the simplest indicators."""
    match condition:
        case Event(variable):
            return variable
        case Not(inner):
            return Add((ONE, Neg(indicator(inner))))
        case And(parts):
            return times(*map(indicator, parts))
        case Or(parts):
            return indicator(Not(And(tuple(map(Not, parts)))))
        case Run(body, index, lower, upper):
            return Product(indicator(body), index, lower, upper)
        case Outcome(variable, value):
            return Indicator(Relation("=", variable, value))
        case Relation(">=", Sum(Indicator(each), index, lower, upper), least) if least == ONE:
            return indicator(Not(Run(Not(each), index, lower, upper)))
        case Relation("=", Product(Indicator(each), index, lower, upper), one) if one == ONE:
            return indicator(Run(each, index, lower, upper))
        case Relation(op, Extreme() | Function("max" | "min") as extreme, bound) if op[
            0
        ] in "<>" and not is_random(bound):
            kind = extreme.kind if isinstance(extreme, Extreme) else extreme.name
            if (kind == "max") != (op[0] == "<"):
                opposite = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}[op]
                return indicator(Not(replace(condition, op=opposite)))  # type: ignore[arg-type]
            if isinstance(extreme, Function):
                return indicator(And(tuple(Relation(op, each, bound) for each in extreme.args)))
            if extreme.variable not in bound.walk():
                each = Relation(op, extreme.body, bound)
                return indicator(Run(each, extreme.variable, extreme.lower, extreme.upper))
    return Indicator(condition)
