"""Induction on the length of a sum or product."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivekit_verify.exact.algebra import rebuilding
from derivekit_verify.exact.algebra.forms import Form, is_infinite
from derivekit_verify.exact.algebra.masks import NOUGHT, POSITIVE
from derivekit_verify.exact.context import domains
from derivekit_verify.exact.search import aligning, inequalities, zero
from derivekit_verify.exact.summation import sums
from derivekit_verify.exact.work import attempt, flagged, ledger, may_use

if TYPE_CHECKING:
    from derivekit_verify.exact.context.scope import Scope


def shows(scope: Scope, form: Form, allowed: int) -> bool:
    """Show a sign where a sum has one term or none, and from each length to the next."""
    lengths = [
        (size, root)
        for each in form.open_atoms()
        if each.kind == "sum" and not any(map(is_infinite, each.args[1:]))
        for size in each.args[2].factors()
        if size.kind == "var" and not size.args
        if (root := sums.root_in(each.args[2] - each.args[1], size)) is not None
    ]
    if not lengths or ledger().memory.get("inducting") or "induction" in ledger().without:
        return False
    size, single = lengths[0]
    for start in (single, single - 1):
        if scope.is_ordered(start, size.form):
            every, length = scope.inside(start, size.form, discrete=True)
            general = attempt(rebuilding.substitute, every, form, {size: length.form})
            if general is not None and domains.has_value(every, general):
                with flagged("inducting"):
                    return _from_start(every, general, allowed) and may_use("induction")
    return False


def _from_start(every: Scope, general: Form, allowed: int) -> bool:
    scope, length, start, size = every.binding

    def has(where: Scope, form: Form, signs: int) -> bool:
        return (
            zero.is_zero(where, form, 2)
            if signs == NOUGHT
            else inequalities.shows(where, form, signs, 3)
        )

    if not has(scope, rebuilding.substitute(scope, general, {length: start}), allowed):
        return False
    step = every.given((size - length.form, POSITIVE))
    following = rebuilding.substitute(step, general, {length: length.form + 1})
    if has(step, following - general, allowed | NOUGHT):
        return True
    following, hypothesis = aligning.aligned(step, [following, general])
    return has(step.given((hypothesis, allowed)), following, allowed)
