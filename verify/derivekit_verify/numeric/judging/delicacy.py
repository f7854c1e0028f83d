"""Steps in which the estimate of an integral, series or limit cannot be trusted by itself.

A constant such as 1000 or 1.001 can make a spike too narrow to find, or a turn too late to see.
"""

from collections.abc import Iterator
from fractions import Fraction

from derivekit_verify.binding import SubstitutionError, free_names, substitute
from derivekit_verify.numeric.arithmetic.balls import Ball, Real, size
from derivekit_verify.numeric.effort import EvaluationError
from derivekit_verify.numeric.judging.rounding import half_unit
from derivekit_verify.numeric.sampler.points import Point
from derivekit_verify.numeric.structure import is_series, needs_analysis
from derivekit_verify.problem import Problem
from derivekit_verify.terms import (
    MINUS_OO,
    OO,
    Binder,
    Integral,
    Limit,
    Number,
    Pow,
    Relation,
    Symbol,
    Term,
    as_term,
)

LARGEST_PLAIN = 16
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def is_delicate(value: Real) -> bool:
    return isinstance(value, Ball) or max(map(abs, value.as_integer_ratio())) > LARGEST_PLAIN


def has_delicate_number(term: Term) -> bool:
    for part in term.walk():
        match part:
            case Number(value) if is_delicate(value):
                return True
            case Pow(Number(value), exponent) if value > 2 and not free_names(exponent):
                return True
    return False


def delicate_parts(claim: Term) -> Iterator[Binder]:
    for part in claim.walk():
        if isinstance(part, Integral | Limit) or is_series(part):
            assert isinstance(part, Binder)
            yield from [part] * has_delicate_number(part.body)


def confirmations(claim: Term, point: Point) -> tuple[Problem, ...] | None:
    """Claims of which any one would confirm a failure at the point, or None if it needs none."""
    if not needs_analysis(claim):
        return None
    swept = (part for part in claim.walk() if isinstance(part, Binder) and needs_analysis(part))
    inside = {name.text for part in swept for name in free_names(part.body) if not name.arity}
    values = [point[name] for name in sorted(inside) if name in point and name[0] != "#"]
    is_extreme = any(not isinstance(each, Ball) and _is_extreme(each) for each in values)
    if not is_extreme and not any(delicate_parts(claim)):
        return None
    known = {k: v for k, v in point.items() if isinstance(k, str) and not isinstance(v, Ball)}
    try:
        there = substitute(claim, {Symbol(name): as_term(value) for name, value in known.items()})
        return tuple(Problem(each, ()) for each in _denials(there))
    except (SubstitutionError, EvaluationError):
        return ()


def _is_extreme(value: int | Fraction) -> bool:
    return bool(value) and abs(size(value)) >= 6


def _denials(claim: Term) -> Iterator[Term]:
    if not isinstance(claim, Relation):
        return
    left, right = claim.left, claim.right
    if claim.op == "~=":
        yield abs(left - right) > abs(half_unit(claim))
    else:
        yield Relation(_OPPOSITES[claim.op], left, right)  # type: ignore[arg-type]
    for side, other in ((left, right), (right, left)) if claim.op in ("=", "~=") else ():
        if needs_analysis(side) and not needs_analysis(other):
            yield from (Relation("=", side, end) for end in (OO, MINUS_OO) if end != other)
