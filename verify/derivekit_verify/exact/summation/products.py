"""Products as exponentials of sums, so that all the rules for sums serve for them too.

A factor that may be zero or negative gets a formal logarithm. An identity between such products
holds for positive factors, and so by continuity for zero with exponents that are not negative,
and by taking a complex logarithm for negative factors with whole exponents. `formal_exp` refuses
any result whose powers are not of those kinds.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivekit_verify.exact.algebra import forms
from derivekit_verify.exact.algebra.forms import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Form,
    Rational,
    add,
    atom,
    collect,
    from_powers,
    is_infinite,
    lift,
    multiply,
)
from derivekit_verify.exact.algebra.masks import NEGATIVE, NONNEGATIVE, NOUGHT, POSITIVE
from derivekit_verify.exact.builders import elementary
from derivekit_verify.exact.context import domains
from derivekit_verify.exact.summation import sums
from derivekit_verify.exact.work import Stuck

if TYPE_CHECKING:
    from derivekit_verify.exact.context.scope import Scope


def product(inner: Scope, body: Form) -> Form:
    outer, _index, lower, upper = inner.binding
    if not body:
        if not inner.adds_nothing:
            raise Stuck("a product of zeros may be empty")
        return ZERO
    number, powers = inner.factor(body)
    parts = [_of_number(inner, number)]
    tests = []
    for each, exponent in powers.items():
        if (test := _all_pass(inner, each, exponent)) is not None:
            tests.append(test)
        else:
            parts.append(formal_log(inner, each.form) * exponent)
    endless = is_infinite(lower) or is_infinite(upper)
    logarithm = add(parts)
    if endless and any(each.kind == "factor" for each in logarithm.atoms()):
        raise Stuck("an infinite product of factors that may not be positive")
    return formal_exp(outer, sums.total(inner, logarithm)) * multiply(tests)


def _of_number(scope: Scope, number: Rational) -> Form:
    if not number:
        raise Stuck("a product of zeros")
    return elementary.log(scope, lift(forms.size_of(number))) + (
        atom("factor", -ONE).form if number < 0 else 0
    )


def _all_pass(inner: Scope, each: Atom, exponent: Exponent) -> Form | None:
    """The product of `[d_k ≥ 0]` is `[min d_k ≥ 0]`."""
    outer, index, lower, upper = inner.binding
    test = each.form.lone or (1 - each.form).lone
    if not test or test.kind not in (">=0", ">0") or exponent != 1 or is_infinite(upper):
        return None
    if (
        index.name not in test.free
        or is_infinite(lower)
        or not outer.wants(upper - lower, NONNEGATIVE)
    ):
        return None
    allowed, margin = elementary.INDICATED_SIGNS[test.kind], test.args[0]
    if test is not each:
        allowed, margin = allowed ^ NOUGHT, -margin
    return elementary.indicator(outer, -sums.largest(inner, -margin), allowed)


def formal_log(scope: Scope, value: Form) -> Form:
    if scope.has(value, POSITIVE):
        return elementary.log(scope, value)
    if value.number is None and scope.has(value, NEGATIVE):
        return elementary.log(scope, -value) + atom("factor", -ONE).form
    inner = value.lone
    return inner.args[0] if inner and inner.kind == "product" else atom("factor", value).form


def _is_formal(each: Atom) -> bool:
    return each.kind == "factor" or (
        each.kind == "sum" and any(map(_is_formal, each.args[0].factors()))
    )


def _split(logarithm: Form) -> tuple[dict[Atom, Form], Form]:
    """The coefficient of each formal logarithm or sum of them, and the true logarithm left."""
    found = {}
    for each in filter(_is_formal, logarithm.factors()):
        groups = collect(logarithm, each)
        logarithm, found[each] = groups.pop(0, ZERO), groups.pop(1, ZERO)
        if groups or any(map(_is_formal, found[each].factors())):
            raise Stuck("a product that has no formal logarithm")
    return found, logarithm


def formal_exp(scope: Scope, logarithm: Form) -> Form:
    if not has_value(scope, logarithm, ONE):
        raise Stuck("a product whose factors may be zero or negative")
    found, rest = _split(logarithm)
    powers = (
        elementary.power(scope, each.args[0], exponent)
        if each.kind == "factor"
        else from_powers({atom("product", each.form): exponent})
        for each, exponent in found.items()
    )
    return elementary.exp(rest) * multiply(powers)


def has_value(scope: Scope, logarithm: Form, *outer_exponents: Form) -> bool:
    """Whether every formal logarithm stands for a power that exists, at each level of nesting."""
    for each, exponent in _split(logarithm)[0].items():
        exponents = (exponent, *outer_exponents)
        if each.kind == "sum":
            inner, _, body = scope.open(each)
            if not has_value(inner, body, *exponents):
                return False
        elif not all(domains.power_has_value(scope, each.args[0], e) for e in exponents):
            return False
    return True
