"""The search for a proof that a form has a sign, where quick reasoning finds none.

Each method offers lists of goals, any one list of which is enough.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations
from math import comb
from typing import TYPE_CHECKING, TypeAlias

from derivekit_verify.exact import (
    derivatives,
    domains,
    elementary,
    equations,
    forms,
    induction,
    integrals,
    masks,
    partial_fractions,
    polynomials,
    probes,
    rebuilding,
    signs,
    sums,
    zero,
)
from derivekit_verify.exact.forms import ONE, ZERO, Atom, Form, add, collect, from_powers
from derivekit_verify.exact.masks import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NOUGHT,
    POSITIVE,
)
from derivekit_verify.exact.work import Stuck, attempt, flagged, ledger, may_use, spend, use, within

if TYPE_CHECKING:
    from derivekit_verify.exact.scope import Scope

DEPTH, SIDE_CONDITION_DEPTH = 5, 2
Goal: TypeAlias = "tuple[Scope, Form, int]"
Options: TypeAlias = "Iterator[list[Goal]]"


def secures(scope: Scope, form: Form, allowed: int) -> bool:
    """Try moderately hard to show a side condition, and remember it if that succeeds."""
    if scope.has(form, allowed):
        return True
    if not ledger().memory.get("securing"):
        with flagged("securing"):
            if within(15_000, shows, scope, form, allowed, SIDE_CONDITION_DEPTH):
                scope.note(form, allowed)
                return True
    return scope.wants(form, allowed)


def shows(scope: Scope, form: Form, allowed: int, depth: int = DEPTH) -> bool:
    if allowed == NOUGHT:
        return zero.is_zero(scope, form)
    possible = scope.sign(form)
    if not possible & ~allowed or not possible & allowed:
        return not possible & ~allowed
    if allowed in (NEGATIVE, NONPOSITIVE):
        form, allowed = -form, masks.negated(allowed)
    key = ("shown", form, allowed)
    if scope.memory.get(key, 0) >= depth or not form.free:
        return not form.free and bool(allowed & NOUGHT) and zero.is_zero(scope, form)
    scope.memory[key] = depth
    if probes.is_futile(scope, form, allowed):
        scope.memory[key] = DEPTH
        return False
    for method in _FOR_NONZERO if allowed == NONZERO else _FOR_SIGNS:
        if within(6_000 * depth * depth, _succeeds, method(scope, form, allowed), depth - 1):
            scope.memory.pop(key, None)
            return True
    return depth == DEPTH and bool(allowed & NOUGHT) and zero.is_zero(scope, form)


def search(scope: Scope, form: Form, allowed: int) -> bool:
    """Like `shows`, but a short argument is found before a long one is tried."""
    depths = (DEPTH,) if allowed == NOUGHT else (1, 2, 3, DEPTH)
    return any(shows(scope, form, allowed, depth) for depth in depths)


def _succeeds(options: Options, depth: int) -> bool:
    hopeful = (goals for goals in options if not any(probes.is_futile(*goal) for goal in goals[1:]))
    return any(all(shows(*goal, depth) for goal in goals) for goals in hopeful)


def _either_sign(scope: Scope, form: Form, _: int) -> Options:
    number, powers = scope.factor(form)
    if len(powers) > 1 or any(e != 1 for e in powers.values()):
        yield [(scope, each.form, NONZERO) for each in powers]
    elif number:
        yield [(scope, form, POSITIVE)]
        yield [(scope, form, NEGATIVE)]


def _by_equations(scope: Scope, form: Form, allowed: int) -> Options:
    others = [*zero.aligned(scope, [form]), *(f for f, _ in equations.rewritings(scope, form))]
    return ([(scope, other, allowed)] for other in dict.fromkeys(others) if other != form)


def _by_factors(scope: Scope, form: Form, allowed: int) -> Options:
    number, powers = scope.factor(form)
    if not number:
        yield [(scope, ZERO, allowed)]
        return
    side, unknown, goals = 1 if number > 0 else -1, [], []
    for each, exponent in powers.items():
        known = signs.of_power(scope, each, exponent)
        if known & POSITIVE and known & NEGATIVE:
            unknown.append(
                each.form if isinstance(exponent, int) else from_powers({each: exponent})
            )
        else:
            side *= -1 if known & NEGATIVE else 1
            goals += [(scope, each.form, NONZERO)] if known & NOUGHT & ~allowed else []
    if len(unknown) == 1 and unknown[0] * side != form / polynomials.content(form):
        yield [(scope, unknown[0] * side, allowed), *goals]
    elif len(unknown) == 2:
        yield [(scope, unknown[0], allowed), (scope, unknown[1] * side, allowed), *goals]
        yield [(scope, -unknown[0], allowed), (scope, -unknown[1] * side, allowed), *goals]
    elif not unknown and side > 0:
        yield goals


def _by_monotone_functions(scope: Scope, form: Form, allowed: int) -> Options:
    if not signs.is_linear(form) and (other := signs.with_same_sign(scope, form)) is not None:
        yield [(scope, other, allowed)]
    if len(form.terms) == 2 and sum(form.terms.values()) == 0:
        plus, minus = sorted(form.terms, key=lambda m: -form.terms[m])
        high, low = Form({plus: 1}).lone, Form({minus: 1}).lone
        if high and low and high.kind == low.kind in ("erf", "atan", "asin", "erfinv"):
            yield [(scope, high.args[0] - low.args[0], allowed)]
    # Of two numbers that are not negative, the one with the larger square is the larger.
    roots, rest = forms.partition(form, has_root)
    if roots and len(roots.terms) <= 3:
        for plus_side, minus_side in ((roots, -rest), (rest, -roots), _by_sign(form)):
            if scope.has(plus_side, NONNEGATIVE) and minus_side:
                yield [(scope, plus_side**2 - minus_side**2, allowed)]


def has_root(term: Form) -> bool:
    powers = next(iter(term.terms))
    return any(
        isinstance(e, Fraction) and e.denominator == 2 and a.form.number is None for a, e in powers
    )


def _by_sign(form: Form) -> tuple[Form, Form]:
    plus, minus = forms.partition(form, lambda term: next(iter(term.terms.values())) > 0)
    return plus, -minus


def _by_cases(scope: Scope, form: Form, allowed: int) -> Options:
    found = zero.cases(scope, form)
    # A choice made is no step of the search, so the cases do not use up its depth.
    if found and all(shows(inner, each, allowed, 3) for inner, each in found):
        yield []


def _by_attained_maximum(scope: Scope, form: Form, allowed: int) -> Options:
    for each in form.open_atoms():
        if each.kind == "max":
            inner, _, body = scope.open(each)
            attained = inner.given((each.form - body, NOUGHT))
            yield [(attained, rebuilding.substitute(attained, form, {each: body}), allowed)]


def _termwise(scope: Scope, form: Form, allowed: int) -> Options:
    for inner, body, rest in zero.under_one_binder(scope, form):
        if inner.adds_nothing or allowed & NOUGHT:
            yield from ([(inner, each, allowed)] for each in zero.spreadings(inner, body, rest))
        if rest:
            yield [(scope, rest, allowed), (inner, body, NONNEGATIVE)]


def _by_symmetry(scope: Scope, form: Form, allowed: int) -> Options:
    """A product of two sums is a double sum, in which the (i, j) and (j, i) terms can be paired."""
    for inner, first in zero.termwise(scope, form) if allowed & NOUGHT else ():
        for deep, both in zero.termwise(inner, first, like=inner):
            i, j = inner.binding[1], deep.binding[1]
            yield [
                (deep, both + rebuilding.substitute(deep, both, {i: j.form, j: i.form}), allowed)
            ]


def _by_induction(scope: Scope, form: Form, allowed: int) -> Options:
    if not ledger().memory.get("securing") and induction.shows(scope, form, allowed):
        yield []


def _by_tangents(scope: Scope, form: Form, allowed: int) -> Options:
    if not any(each.kind == "log" for each in form.atoms()):
        return
    for inner, body, rest in zero.under_one_binder(scope, form):
        spread = [(each, ZERO) for each in zero.spreadings(inner, body, rest) if rest]
        for terms, others in (*spread[::-1], (body, rest)):
            for lower in _below_by_tangent(inner, terms):
                summed = sums.total if inner.is_discrete else integrals.integral
                bound = attempt(summed, inner, lower)
                yield from [] if bound is None else [[(scope, bound + others, allowed)]]
    for lower in _below_by_tangent(scope, form):
        yield [(scope, lower, allowed)]


def _below_by_tangent(scope: Scope, form: Form) -> Iterator[Form]:
    """Gather logarithms as `c log u` with c ≥ 0, and put `c (1 - 1/u)` in the place of each."""
    groups: dict[Form, Form] = {}
    for each in [each for each in form.factors() if each.kind == "log"]:
        powers = collect(form, each)
        weight = polynomials.reduced(powers.get(1, ZERO))
        unit = weight and weight / polynomials.content(weight)
        side = 1 if scope.has(unit, NONNEGATIVE) else -1 if scope.has(unit, NONPOSITIVE) else 0
        if weight and side:
            part = each.form * polynomials.content(weight) * side
            groups[unit * side] = groups.get(unit * side, ZERO) + part
            form -= each.form * powers[1]
    # A shared logarithm, such as that of the total, may have the sum of the other weights.
    for weight in list(groups) if len(groups) > 2 else ():
        if weight in groups and weight * 2 == add(groups):
            shared = groups.pop(weight)
            groups = {other: logarithm + shared for other, logarithm in groups.items()}
    if not groups or not may_use("log-tangent"):
        return
    for pick in (min, max):
        bounds = []
        for weight, logarithm in groups.items():
            scale = pick(map(forms.size_of, logarithm.terms.values()))
            bounds.append(weight * scale * (1 - elementary.exp(-logarithm / scale)))
        yield polynomials.reduced(form + add(bounds))


def bounds_of(scope: Scope, unknown: Atom) -> Iterator[tuple[Form, int, bool]]:
    """Each stated bound on an atom, with 1 if the atom is above it, and whether strictly."""
    known = [(fact.form, fact.property) for fact in scope.facts_about(unknown)]
    known += [*signs.built_in_bounds(scope, unknown, ()), (unknown.form, scope.sign(unknown.form))]
    found: dict[tuple[Form, int], bool] = {}
    for form, allowed in known:
        line = forms.linear(form, unknown) if allowed < ANY and allowed != NONZERO else None
        if line and (slope := scope.sign(line[0])) in (POSITIVE, NEGATIVE):
            bound = elementary.quotient(scope, -line[1], line[0])
            for side, excluded in ((1, NEGATIVE), (-1, POSITIVE)):
                if not masks.of_product(allowed, slope) & excluded:
                    found[bound, side] = found.get((bound, side)) or not allowed & NOUGHT
    return ((bound, side, strict) for (bound, side), strict in found.items())


def _polynomials(form: Form) -> Iterator[tuple[Atom, list[Form]]]:
    for each in form.factors():
        found = forms.coefficients(form, each) if each.kind not in ("base", "e") else None
        if found and len(found) <= 9:
            yield each, found


def _by_discriminant(scope: Scope, form: Form, allowed: int) -> Options:
    for _, found in _polynomials(form):
        if len(found) == 3 and scope.has(found[2], NONNEGATIVE):
            c, b, a = found
            yield [(scope, a, POSITIVE), (scope, a * c * 4 - b * b, allowed)]
            return


def _by_bounds(scope: Scope, form: Form, allowed: int) -> Options:
    """Expand a polynomial about a bound on its variable, or in Bernstein's basis between two."""
    for each, found in _polynomials(form):
        limits = list(bounds_of(scope, each))[:6]
        for bound, side, strict in limits:
            about = [c * side**n for n, c in enumerate(partial_fractions.shifted(found, bound))]
            yield from _all_not_negative(scope, about, allowed, strict, exact=False)
        for (low, up, first), (high, down, second) in permutations(limits, 2):
            if up > down:
                about, degree = partial_fractions.shifted(found, low), len(found) - 1
                scaled = [c * (high - low) ** n for n, c in enumerate(about)]
                basis = [
                    add(scaled[n] * comb(degree - n, m - n) for n in range(m + 1))
                    for m in range(degree + 1)
                ]
                yield from _all_not_negative(scope, basis, allowed, first and second, exact=True)


def _all_not_negative(
    scope: Scope, parts: list[Form], allowed: int, is_inside: bool, *, exact: bool
) -> Options:
    """`is_inside` says that every basis function is positive; `exact`, that the last must count."""
    if any(not scope.sign(part) & NONNEGATIVE for part in parts):
        return
    weak = [(scope, part, NONNEGATIVE) for part in parts]
    if allowed & NOUGHT:
        yield weak
    elif is_inside:
        yield from ([(scope, part, POSITIVE), *weak] for part in parts if part)
    else:
        yield [(scope, parts[0], POSITIVE), (scope, parts[-1 if exact else 0], POSITIVE), *weak]


def _by_slope(scope: Scope, form: Form, allowed: int) -> Options:
    if signs.is_linear(form) and all(each.kind == "var" for each in form.factors()):
        return
    if ledger().memory.get("securing"):
        return
    varied = [each for each in form.open_atoms() if each.kind == "var"]
    for each in [each for each in varied if not each.args or len(varied) <= 2][:3]:
        anchors = [ZERO, ONE, *(other.form for other in varied if other is not each)]
        anchors += [bound for bound, _, _ in bounds_of(scope, each)]
        for anchor in dict.fromkeys(anchors):
            value = attempt(rebuilding.substitute, scope, form, {each: anchor})
            if value is not None and scope.has(value, NONNEGATIVE):
                spend(50)
                strict = not allowed & NOUGHT and not scope.has(value, POSITIVE)
                goals = attempt(rises_from, scope, form, each, anchor, strict)
                yield from [] if goals is None else [goals]


def rises_from(scope: Scope, form: Form, unknown: Atom, anchor: Form, strict: bool) -> list[Goal]:
    """Goals that make the form grow as the unknown moves from the anchor to where it is."""
    goals: list[Goal] = [(scope, unknown.form - anchor, NONZERO)] if strict else []
    for side, where in ((1, POSITIVE), (-1, NEGATIVE)):
        if not scope.sign(unknown.form - anchor) & where:
            continue
        case = scope.given((unknown.form - anchor, where))
        closed, point = domains.closed_interval(case, *(anchor, unknown.form)[::side])
        along = rebuilding.substitute(closed, form, {unknown: point.form})
        if not domains.is_continuous(closed, along, point.name):
            raise Stuck("it may not be continuous")
        ends = ((along, point), (form, unknown))
        start, wanted = (rebuilding.substitute(case, f, {each: anchor}) for f, each in ends)
        goals.append((case, start - wanted, NOUGHT))
        between, _ = case.inside(*(anchor, unknown.form)[::side], discrete=False)
        slope = derivatives.derivative(between, rebuilding.refresh(between, along), point)
        goals.append((between, slope * side, POSITIVE if strict else NONNEGATIVE))
    use("mean-value")
    return goals


_FOR_NONZERO = (_either_sign, _by_equations, _by_cases)
_FOR_SIGNS = (
    _by_factors,
    _by_equations,
    _by_attained_maximum,
    _by_cases,
    _by_tangents,
    _termwise,
    _by_monotone_functions,
    _by_discriminant,
    _by_symmetry,
    _by_bounds,
    _by_slope,
    _by_induction,
)
