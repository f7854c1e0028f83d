"""Writing related atoms in terms of each other, so that they can cancel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derivekit_verify.exact.algebra import rebuilding
from derivekit_verify.exact.algebra.forms import (
    MINUS_ONE,
    Atom,
    Form,
    add,
    collect,
    from_powers,
    lift,
)
from derivekit_verify.exact.builders import special
from derivekit_verify.exact.summation import sums

if TYPE_CHECKING:
    from derivekit_verify.exact.context.scope import Scope


def aligned(scope: Scope, given: Sequence[Form]) -> list[Form]:
    """The same values, with atoms that are plainly related written in terms of each other."""
    found = list(given)
    for _ in range(24):
        atoms = list(dict.fromkeys(each for form in found for each in form.open_atoms()))
        values = sums.in_shorter_sums(scope, atoms) or special.relate_gammas(scope, atoms)
        if not values:
            break
        found = [rebuilding.substitute(scope, form, values) for form in found]
    if any(form.height > 1 for form in found) and (peeler := _inner_peeler(scope, found)):
        found = [peeler.form(scope, form) for form in found]
    return [_with_plain_parity(scope, form) for form in found]


def _inner_peeler(scope: Scope, given: Sequence[Form]) -> rebuilding.Rewriter | None:
    """Takes the last term off inner sums that run one further than others of the same look."""
    found = [
        a for form in given for a in form.atoms() if a.kind == "sum" and not scope.sees(a.form)
    ]
    looks = {(each.args[0].digest(0), each.args[1], each.args[2]) for each in found}
    longer = {
        (body, lower, upper) for body, lower, upper in looks if (body, lower, upper - 1) in looks
    }

    def peel(inner: Scope, each: Atom) -> Form | None:
        if each.kind != "sum" or (each.args[0].digest(0), *each.args[1:]) not in longer:
            return None
        return sums.cut_at(inner, each, each.args[2]) if inner.is_ordered(*each.args[1:]) else None

    return rebuilding.Rewriter(peel, lambda each: each.height > 0) if longer else None


def _with_plain_parity(scope: Scope, form: Form) -> Form:
    if MINUS_ONE not in form.factors():
        return form
    groups = collect(form, MINUS_ONE)
    return add(from_powers({MINUS_ONE: _odd_part(scope, lift(e))}) * c for e, c in groups.items())


def _odd_part(scope: Scope, exponent: Form) -> Form:
    return add(
        Form({m: 1}) * (c % 2 if scope.is_integer(Form({m: 1})) else c)
        for m, c in exponent.terms.items()
    )
