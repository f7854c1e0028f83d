"""Inequalities from functions that are known to increase, or that have a slope of one sign."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from derivekit_verify.exact.algebra import forms, rebuilding
from derivekit_verify.exact.algebra.forms import ONE, ZERO, Atom, Form
from derivekit_verify.exact.algebra.masks import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NOUGHT,
    POSITIVE,
)
from derivekit_verify.exact.calculus import derivatives
from derivekit_verify.exact.context import domains, signs
from derivekit_verify.exact.search import bounding, inequalities
from derivekit_verify.exact.work import Stuck, attempt, ledger, spend, use

if TYPE_CHECKING:
    from derivekit_verify.exact.context.scope import Scope


def by_monotone_functions(scope: Scope, form: Form, allowed: int) -> inequalities.Options:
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


def by_slope(scope: Scope, form: Form, allowed: int) -> inequalities.Options:
    if signs.is_linear(form) and all(each.kind == "var" for each in form.factors()):
        return
    if ledger().memory.get("securing"):
        return
    varied = [each for each in form.open_atoms() if each.kind == "var"]
    for each in [each for each in varied if not each.args or len(varied) <= 2][:3]:
        anchors = [ZERO, ONE, *(other.form for other in varied if other is not each)]
        anchors += [bound for bound, _, _ in bounding.bounds_of(scope, each)]
        for anchor in dict.fromkeys(anchors):
            value = attempt(rebuilding.substitute, scope, form, {each: anchor})
            if value is not None and scope.has(value, NONNEGATIVE):
                spend(50)
                strict = not allowed & NOUGHT and not scope.has(value, POSITIVE)
                goals = attempt(rises_from, scope, form, each, anchor, strict)
                yield from [] if goals is None else [goals]


def rises_from(
    scope: Scope, form: Form, unknown: Atom, anchor: Form, strict: bool
) -> list[inequalities.Goal]:
    """Goals that make the form grow as the unknown moves from the anchor to where it is."""
    goals: list[inequalities.Goal] = [(scope, unknown.form - anchor, NONZERO)] if strict else []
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
