"""Solving a score equation, where it has a root in closed form."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy

from derivekit.notation.tidy import addends, negated, tidy
from derivekit.solving.algebra.desk import Desk, factored
from derivekit.solving.algebra.powers import Powers, parts_of, sum_of
from derivekit.solving.model import mentions
from derivekit_verify.core.terms import ONE, Neg, Symbol, Term, total


class Cleared(NamedTuple):
    """The score times `multiplier`, term by term, and then multiplied out."""

    multiplier: Term
    term: Term
    expanded: Any


def cleared(desk: Desk, score: Term, unknown: Symbol) -> Cleared:
    parts = list(addends(score))
    highest: dict[Term, Any] = {}
    for part in parts:
        powers = Powers.of(desk, negated(part) if isinstance(part, Neg) else part)
        for base, exponent in powers.exponents.items():
            if desk.sign(desk.read(exponent + highest.get(base, 0))) < 0:
                highest[base] = -exponent
    if not any(mentions(base, [unknown]) for base in highest):
        highest = {}
    multiplier = Powers(desk, highest).term()
    products = [sympy.powsimp(desk.write(part) * desk.write(multiplier)) for part in parts]
    term = score if multiplier == ONE else positive_first(tidy(total(*map(desk.neat, products))))
    return Cleared(multiplier, term, sympy.expand(sum_of(products), log=False))


def by_dependence(expression: Any, unknown: Any) -> dict[Any, Any]:
    """The coefficient of each different function of the unknown in an expanded sum."""
    found: dict[Any, Any] = {}
    for part in parts_of(expression):
        coefficient, function = part.as_independent(unknown, as_Add=False)
        function = sympy.powsimp(function)
        found[function] = found.get(function, 0) + coefficient
    return {function: each for function, each in found.items() if each != 0}


def candidates(desk: Desk, expanded: Any, unknown: Symbol) -> Sequence[Term]:
    """Every real root, or none if the equation is not of a kind that can be solved."""
    x = desk.write(unknown)
    if desk.hides(expanded, unknown):
        return []
    if len(by_dependence(expanded, x)) == 2:
        return _of_two_terms(desk, expanded, x)
    roots: list[Term] = []
    for factor in sympy.Mul.make_args(sympy.numer(factored(expanded))):
        base = factor.base if factor.is_Pow else factor
        if not base.has(x) or desk.sign(desk.read(base)):
            continue
        if not (found := _of_two_terms(desk, base.expand(), x) or _of_quadratic(desk, base, x)):
            return []
        roots += found
    return roots


def _of_two_terms(desk: Desk, expression: Any, x: Any) -> list[Term]:
    """`A f(x) + B g(x) = 0`, where `f/g` is a power, an exponential or a logarithm."""
    if len(groups := by_dependence(expression, x)) != 2:
        return []
    for (f, a), (g, b) in (groups.items(), reversed(groups.items())):
        ratio, value = sympy.powsimp(f / g), desk.neat(-b / a)
        base, exponent = ratio.as_base_exp()
        if base == x and not exponent.has(x) and desk.sign(desk.read(exponent)) > 0:
            if exponent == 1:
                return [value]
            if exponent.is_even and not x.is_positive:
                return []
            return [Powers(desk, {value: 1 / exponent}).term([desk.read(x)])]
        if base == sympy.E and not (rate := exponent / x).has(x) and desk.sign(desk.read(rate)) > 0:
            return [
                tidy(desk.read(1 / rate) * desk.read(sympy.log(desk.write(value), evaluate=False)))
            ]
        if ratio == sympy.log(x):
            return [desk.read(sympy.exp(-b / a))]
    return []


def _of_quadratic(desk: Desk, expression: Any, x: Any) -> list[Term]:
    groups = by_dependence(expression.expand(), x)
    for u in (x, x**2) if x.is_positive else (x,):
        if set(groups) == {1, u, u**2}:
            a, b, c = (groups[each] for each in (u**2, u, 1))
            if desk.sign(desk.read(a)) < 0:
                a, b, c = -a, -b, -c
            spread = total(desk.neat(b**2), desk.neat(-4 * a * c))
            root, centre, below = (
                Powers(desk, {spread: sympy.S.Half}).term(),
                desk.read(-b),
                desk.neat(2 * a),
            )
            roots = [tidy(total(centre, each)) / below for each in (root, -root)]
            return roots if u == x else [Powers(desk, {r: sympy.S.Half}).term() for r in roots]
    return []


def collected(desk: Desk, expanded: Any, unknown: Symbol) -> Term:
    """One term for each function of the unknown, the highest power first."""
    groups = by_dependence(expanded, desk.write(unknown))
    order = sorted(groups, key=lambda function: (function == 1, -sympy.count_ops(function)))
    parts = []
    for function in order:
        factor = desk.neat(groups[function])
        if function != 1 and desk.sign(factor) < 0:
            factor = Neg(desk.neat(-groups[function]))
        parts.append(factor * desk.read(function))
    return tidy(total(*parts))


def positive_first(term: Term) -> Term:
    parts = list(addends(term))
    lead = next((place for place, part in enumerate(parts) if not isinstance(part, Neg)), 0)
    return total(parts.pop(lead), *parts)
