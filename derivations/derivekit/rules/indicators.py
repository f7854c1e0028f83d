"""Indicators that add up to counts, or pick out one term."""

from collections.abc import Iterator
from dataclasses import replace

from derivekit.rules.algebra import with_powers_combined
from derivekit.rules.definitions import folded
from derivekit.rules.rule import Context, Outcome, Rule, everywhere, outcome, swap_in
from derivekit.rules.sums import constants_out
from derivekit_verify.core.binding import depends_on, substitute
from derivekit_verify.core.terms import (
    ONE,
    Binder,
    Indicator,
    Mul,
    Product,
    Relation,
    Sum,
    Term,
    times,
)


def count_indicators() -> Rule:
    """Add up indicators into the count that a definition names, or let one pick out its term."""

    def gathered(term: Term) -> Term | None:
        if not isinstance(term, Sum | Product) or not any(_indicators(term)):
            return None
        term = replace(term, body=everywhere(term.body, gathered))
        if (picked := _picked(term)) is not None:
            return picked
        if isinstance(term, Sum):
            return constants_out(term)
        parts = term.body.factors if isinstance(term.body, Mul) else (term.body,)
        products = [replace(term, body=each) for each in parts]
        return times(*(with_powers_combined(each) or each for each in products))

    def apply(term: Term, context: Context) -> Outcome | None:
        counts = [each for each in context.definitions if any(_indicators(each.body))]
        added = everywhere(term, gathered)
        named = folded(added, counts)
        reason = "the indicators add up to counts" if named != added else "apply the indicator"
        return outcome(term, named, reason)

    return Rule("count_indicators", "a sum or product of indicators", apply)


def _indicators(term: Term) -> Iterator[Indicator]:
    return (part for part in term.walk() if isinstance(part, Indicator))


def _picked(term: Sum | Product) -> Term | None:
    """`Σ_k [x = k] a_k` is `a_x`, and `Π_k a_k^[x = k]` is too."""
    index = term.variable
    if any(isinstance(part, Binder) for part in term.body.walk()):
        return None
    for each in _indicators(term.body):
        test = each.condition
        if isinstance(test, Relation) and test.op == "=" and index in test.children:
            value = test.left if test.right == index else test.right
            if not depends_on(value, index):
                return substitute(swap_in(term.body, each, ONE), {index: value})
    return None
