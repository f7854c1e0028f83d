"""Arithmetic on subscripts and limits: `t - 1` is one before `t`."""

from fractions import Fraction

from derivekit_verify.core.terms import ONE, Add, Neg, Number, Term, as_term, total

Linear = dict[Term, Fraction]


def linear(term: Term) -> Linear:
    match term:
        case Number(value):
            return {ONE: value} if value else {}
        case Neg(inner):
            return {part: -weight for part, weight in linear(inner).items()}
        case Add(terms):
            weights: Linear = {}
            for part, weight in (item for each in terms for item in linear(each).items()):
                weights[part] = weights.get(part, 0) + weight
            return {part: weight for part, weight in weights.items() if weight}
    return {term: Fraction(1)}


def from_linear(weights: Linear) -> Term:
    def piece(part: Term, weight: Fraction) -> Term:
        size = as_term(abs(weight))
        size = size if part == ONE else part if size == ONE else size * part
        return Neg(size) if weight < 0 else size

    order = sorted(weights, key=lambda part: (weights[part] < 0, part == ONE, repr(part)))
    return total(*(piece(part, weights[part]) for part in order))


def shifted(term: Term, amount: int) -> Term:
    return from_linear(linear(term + amount))


def offset(one: Term, other: Term) -> int | None:
    """By how much the first is past the second, if that is plainly a whole number."""
    gap = linear(Add((one, Neg(other))))
    amount = gap.pop(ONE, Fraction(0))
    return int(amount) if not gap and amount.denominator == 1 else None


def simplified_offsets(term: Term) -> Term:
    """The term with `t + 1 - 1` made `t`."""
    term = term.map(simplified_offsets)
    has_number = isinstance(term, Add) and any(linear(x).keys() == {ONE} for x in term.terms)
    return from_linear(linear(term)) if has_number else term
