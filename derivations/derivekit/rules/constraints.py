"""Using a sum whose total is known, such as that of some probabilities."""

from collections.abc import Iterator
from dataclasses import replace

from derivekit.notation.tidy import tidy
from derivekit.rules.algebra import cancelled
from derivekit.rules.rule import Context, Outcome, Rule, everywhere, outcome, swap_in
from derivekit_verify.core.binding import canonical, fresh_symbol, quantifiers, rebind, substitute
from derivekit_verify.core.claims import Definition
from derivekit_verify.core.definitions import instantiate, match
from derivekit_verify.core.terms import Add, Operand, Relation, Sum, Symbol, Term


def use_totals() -> Rule:
    """Replace each sum whose total is assumed or defined, also if it lacks its last term."""

    def apply(term: Term, context: Context) -> Outcome | None:
        used: list[str] = []

        def change(part: Term) -> Term | None:
            if not isinstance(part, Sum):
                return None
            longer = replace(part, upper=tidy(part.upper + 1))
            for whole in (part, longer):
                if (value := next(_totals(whole, context), None)) is not None:
                    used.append(f"${Relation('=', whole, value)}$")
                    return value if whole is part else value - _last(whole)
            return None

        new = everywhere(term, change)
        collected = everywhere(new, lambda part: _collected(part, term))
        return outcome(term, collected, " and ".join(dict.fromkeys(used)))

    return Rule("use_totals", "a sum whose total has been assumed or defined", apply)


def _collected(part: Term, before: Term) -> Term | None:
    """`1 - (1 - θ_K)` as `θ_K`. What the line had before is left as it was."""
    is_new_sum = isinstance(part, Add) and part not in before.walk()
    if is_new_sum and len(list((short := cancelled(part)).walk())) < len(list(part.walk())):
        return short
    return None


def eliminate(last: Operand) -> Rule:
    """Write `θ_K` as the total less the other terms, separating it from the sums that hold it."""

    def apply(term: Term, context: Context) -> Outcome | None:
        x = context.adopt(last)

        def separated(part: Term) -> Term | None:
            if isinstance(part, Sum) and x in _last(part).walk() and x not in part.walk():
                return replace(part, upper=tidy(part.upper - 1)) + _last(part)
            return None

        peeled = everywhere(term, separated)
        for pattern, value, indices in _stated(x, context):
            if x in peeled.walk() and (found := match(_last(pattern), x, indices)) is not None:
                others = replace(pattern, upper=tidy(pattern.upper - 1))
                others = rebind(others, fresh_symbol(Symbol("m"), term, others))
                rest = instantiate(value - others, found)
                return outcome(term, swap_in(peeled, x, rest), f"${Relation('=', x, rest)}$")
        return None

    needs = "the last term of a sum whose total has been assumed or defined"
    return Rule("eliminate", needs, apply)


def _last(whole: Sum) -> Term:
    return substitute(whole.body, {whole.variable: whole.upper})


def _stated(term: Term, context: Context) -> Iterator[tuple[Sum, Term, list[Term]]]:
    """Each sum with a known total, that total, and the indices for all of which it holds."""
    for each in (*context.bearing_on(term), *context.definitions):
        ranges, bare = quantifiers(each)
        if isinstance(each, Definition) and isinstance(each.body, Sum):
            yield each.body, each.head, list(each.variables)
        elif isinstance(bare, Relation) and bare.op == "=" and isinstance(bare.left, Sum):
            yield bare.left, bare.right, [r.variable for r in ranges]


def _totals(whole: Sum, context: Context) -> Iterator[Term]:
    for pattern, value, indices in _stated(whole, context):
        if (found := match(canonical(pattern), canonical(whole), indices)) is not None:
            yield instantiate(value, found)
