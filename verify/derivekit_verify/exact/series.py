"""Closed forms of sums whose terms are elementary in the index."""

from __future__ import annotations

from math import comb, factorial
from typing import TYPE_CHECKING

from derivekit_verify.exact import (
    domains,
    elementary,
    forms,
    hypergeometric,
    partial_fractions,
    polynomials,
    special,
)
from derivekit_verify.exact.forms import ONE, ZERO, Atom, Form, add, is_infinite
from derivekit_verify.exact.masks import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from derivekit_verify.exact.work import Stuck, attempt, use, wish

if TYPE_CHECKING:
    from derivekit_verify.exact.scope import Scope


def closed_forms(inner: Scope, groups: dict[Form, Form]) -> tuple[Form, dict[Form, Form]]:
    """The total of the monomials that have a closed form, and those that have none."""
    outer, index, lower, upper = inner.binding
    elementary_ones = [unit for unit in groups if _is_elementary(unit, index)]
    if is_infinite(lower) or not elementary_ones:
        return ZERO, groups
    if not is_infinite(upper) and not outer.wants(upper - lower + 1, NONNEGATIVE):
        return ZERO, groups
    done, left = [], dict(groups)
    rational = {unit: groups[unit] for unit in elementary_ones if _is_rational(inner, unit)}
    jobs = [(_of_rational, rational)] if rational else []
    jobs += [(_of_other, {u: groups[u]}) for u in elementary_ones if u not in rational]
    for method, part in jobs:
        value = attempt(method, inner, part)
        if value is None:
            continue
        if inner.adds_nothing or all(domains.has_value(outer, f) for f in (value, *part.values())):
            done.append(value)
            left = {unit: factor for unit, factor in left.items() if unit not in part}
        else:
            wish(upper - lower, NONNEGATIVE)
    return add(done), left


def _is_elementary(unit: Form, index: Atom) -> bool:
    varying = (each for each in unit.atoms() if index.name in each.free)
    return all(each is index or each.kind in ("base", "gamma", "log") for each in varying)


def _is_rational(inner: Scope, unit: Form) -> bool:
    return partial_fractions.linear_factors(inner, unit, inner.binding[1])[3] == ONE


def _of_rational(inner: Scope, groups: dict[Form, Form]) -> Form:
    outer, index, lower, upper = inner.binding
    pieces: dict[tuple[Form, int], Form] = {}
    for unit, factor in groups.items():
        scale, above, below, _ = partial_fractions.linear_factors(inner, unit, index)
        for key, c in partial_fractions.decompose(outer, above, below).items():
            pieces[key] = pieces.get(key, ZERO) + c * scale * factor
    if not is_infinite(upper):
        return add(_finite_powers(inner, *key) * c for key, c in pieces.items())
    pieces = {key: c for key, c in pieces.items() if polynomials.reduced(c)}
    harmonic = add(c for (_, n), c in pieces.items() if n == -1)
    if any(n >= 0 for _, n in pieces) or polynomials.reduced(harmonic):
        raise Stuck("the series may diverge")
    use("digamma-series")
    return -add(_polygamma_sum(outer, lower + offset, n) * c for (offset, n), c in pieces.items())


def _polygamma_sum(scope: Scope, argument: Form, exponent: int) -> Form:
    """A function that grows by x^exponent when x grows by one."""
    if not scope.has(argument, POSITIVE):
        raise Stuck("the terms may pass a pole")
    order = -exponent - 1
    return special.polygamma(scope, order, argument) * (-1) ** order / factorial(order)


def _rising_range(inner: Scope, offset: Form) -> tuple[Form, Form, int]:
    """The first value of `±(k + offset)` and the one after its last, with the sign that is > 0."""
    outer, _, lower, upper = inner.binding
    if outer.has(lower + offset, POSITIVE):
        return lower + offset, upper + offset + 1, 1
    if outer.has(upper + offset, NEGATIVE):
        return -upper - offset, 1 - lower - offset, -1
    raise Stuck("the terms may change sign")


def _finite_powers(inner: Scope, offset: Form, n: int) -> Form:
    outer, _, lower, upper = inner.binding
    if n < 0:
        start, stop, side = _rising_range(inner, offset)
        use("gamma-recurrence")
        return (_polygamma_sum(outer, stop, n) - _polygamma_sum(outer, start, n)) * side**-n
    if not n:
        return upper - lower + 1
    use("power-sums")
    return add(
        ((upper + 1) ** (n + 1 - j) - lower ** (n + 1 - j))
        * (special.bernoulli(j) * comb(n + 1, j) / (n + 1))
        for j in range(n + 1)
    )


def _of_other(inner: Scope, groups: dict[Form, Form]) -> Form:
    ((unit, factor),) = groups.items()
    outer, index, _, upper = inner.binding
    lone = unit.lone
    if lone and lone.kind == "log":
        line = forms.linear(lone.args[0], index)
        if is_infinite(upper) or not line or not outer.has(line[0], NONZERO):
            raise Stuck("no closed form")
        start, stop, side = _rising_range(inner, elementary.quotient(outer, line[1], line[0]))
        if not outer.has(line[0] * side, POSITIVE):
            raise Stuck("no closed form")
        use("gamma-recurrence")
        top, bottom = (elementary.log(outer, special.gamma(outer, end)) for end in (stop, start))
        return (top - bottom + (stop - start) * elementary.log(outer, line[0] * side)) * factor
    return hypergeometric.total(inner, unit) * factor
