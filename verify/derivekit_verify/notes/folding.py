"""Arithmetic that is exact on numbers and leaves letters be."""

import math
from fractions import Fraction

from derivekit_verify.core.terms import (
    Add,
    Div,
    Function,
    Mul,
    Neg,
    Pow,
    Term,
    as_term,
    times,
    total,
)

Value = Fraction | Term


def added(parts: list[Value]) -> Value:
    number = sum((part for part in parts if isinstance(part, Fraction)), Fraction(0))
    rest = [part for part in parts if not isinstance(part, Fraction)]
    return total(*rest, *[as_term(number)] * bool(number)) if rest else number


def multiplied(parts: list[Value]) -> Value:
    number = math.prod((part for part in parts if isinstance(part, Fraction)), start=Fraction(1))
    rest = [part for part in parts if not isinstance(part, Fraction)]
    return times(*[as_term(number)] * (number != 1), *rest) if rest and number else number


def folded(term: Term, parts: list[Value]) -> Value:
    match term, parts:
        case Add(), _:
            return added(parts)
        case Mul(), _:
            return multiplied(parts)
        case Neg(), [Fraction() as a]:
            return -a
        case Div(), [Fraction() as a, Fraction() as b]:
            return a / b
        case Pow(), [Fraction() as a, Fraction() as b] if (
            b.denominator == 1 and abs(b) < 20 and max(abs(a.numerator), a.denominator) < 10**200
        ):
            return a ** int(b)
        case Function("abs"), [Fraction() as a]:
            return abs(a)
    values = iter(parts)
    return term.map(lambda _: as_term(next(values)))
