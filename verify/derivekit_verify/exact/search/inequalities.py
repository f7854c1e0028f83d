"""The search for a proof that a form has a sign, where quick reasoning finds none.

Each method offers lists of goals, any one list of which is enough.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

from derivekit_verify.exact.algebra import masks, polynomials, rebuilding
from derivekit_verify.exact.algebra.forms import ZERO, Form, from_powers
from derivekit_verify.exact.algebra.masks import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NOUGHT,
    POSITIVE,
)
from derivekit_verify.exact.context import signs
from derivekit_verify.exact.search import (
    aligning,
    bounding,
    equations,
    induction,
    merging,
    monotonicity,
    probes,
    splitting,
    tangents,
    zero,
)
from derivekit_verify.exact.work import flagged, ledger, within

if TYPE_CHECKING:
    from derivekit_verify.exact.context.scope import Scope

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
    for method in _methods(allowed):
        if within(6_000 * depth * depth, _succeeds, method(scope, form, allowed), depth - 1):
            scope.memory.pop(key, None)
            return True
    return depth == DEPTH and bool(allowed & NOUGHT) and zero.is_zero(scope, form)


def search(scope: Scope, form: Form, allowed: int) -> bool:
    """Like `shows`, but a short argument is found before a long one is tried."""
    depths = (DEPTH,) if allowed == NOUGHT else (1, 2, 3, DEPTH)
    return any(shows(scope, form, allowed, depth) for depth in depths)


def _methods(allowed: int) -> Sequence[Callable[[Scope, Form, int], Options]]:
    if allowed == NONZERO:
        return _either_sign, _by_equations, _by_cases
    return (
        _by_factors,
        _by_equations,
        _by_attained_maximum,
        _by_cases,
        tangents.by_tangents,
        _termwise,
        monotonicity.by_monotone_functions,
        bounding.by_discriminant,
        _by_symmetry,
        bounding.by_bounds,
        monotonicity.by_slope,
        _by_induction,
    )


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
    others = [*aligning.aligned(scope, [form]), *(f for f, _ in equations.rewritings(scope, form))]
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


def _by_cases(scope: Scope, form: Form, allowed: int) -> Options:
    found = splitting.cases(scope, form)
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
    for inner, body, rest in merging.under_one_binder(scope, form):
        if inner.adds_nothing or allowed & NOUGHT:
            yield from ([(inner, each, allowed)] for each in merging.spreadings(inner, body, rest))
        if rest:
            yield [(scope, rest, allowed), (inner, body, NONNEGATIVE)]


def _by_symmetry(scope: Scope, form: Form, allowed: int) -> Options:
    """A product of two sums is a double sum, in which the (i, j) and (j, i) terms can be paired."""
    for inner, first in merging.termwise(scope, form) if allowed & NOUGHT else ():
        for deep, both in merging.termwise(inner, first, like=inner):
            i, j = inner.binding[1], deep.binding[1]
            yield [
                (deep, both + rebuilding.substitute(deep, both, {i: j.form, j: i.form}), allowed)
            ]


def _by_induction(scope: Scope, form: Form, allowed: int) -> Options:
    if not ledger().memory.get("securing") and induction.shows(scope, form, allowed):
        yield []
