"""Sums and products written with dots: `x_1 + \\dots + x_n` and `n (n-1) \\cdots (n-k+1)`."""

from fractions import Fraction

from derivekit_verify.binding import fresh_symbol, substitute
from derivekit_verify.latex.tokens import Token
from derivekit_verify.terms import (
    ONE,
    OO,
    ZERO,
    Add,
    Neg,
    Number,
    Pow,
    Product,
    Sum,
    Symbol,
    Term,
    as_term,
    total,
)

GAP = Symbol(r"\dots")
Linear = dict[Term, Fraction]


def fill_sum(terms: list[Term], token: Token) -> list[Term]:
    return _fill(terms, token, Sum)


def fill_product(factors: list[Term], token: Token) -> list[Term]:
    return _fill(factors, token, Product)


def _fill(parts: list[Term], token: Token, kind: type[Sum | Product]) -> list[Term]:
    while (gap := next((place for place, part in enumerate(parts) if part is GAP), -1)) >= 0:
        filled = _fill_gap(parts[:gap], parts[gap + 1 :], kind) if gap else None
        if filled is None:
            raise token.error("the pattern that the dots continue is not clear")
        parts = filled
    return parts


def _fill_gap(
    before: list[Term], after: list[Term], kind: type[Sum | Product]
) -> list[Term] | None:
    if after and after[0] is GAP:
        return None
    index = fresh_symbol(Symbol("i"), *before, *after)
    if not after and len(before) < 2:
        return None
    ends: list[tuple[Term, Term]] = []
    other = after[0] if after else before[-2]
    pattern = _common(before[-1], other, index, ends)
    if not ends or any(not _same(ends[0], pair) for pair in ends):
        return None
    first, last = ends[0] if after else (ends[0][0], OO)

    def fits(part: Term, value: Term) -> bool:
        return _normal(substitute(pattern, {index: value})) == _normal(part)

    falling = len(before) > 1 and fits(before[-2], shifted(first, 1))
    if len(before) > 1 and not falling and not fits(before[-2], shifted(first, -1)):
        if _common(before[-2], before[-1], index, []) != index or isinstance(before[-2], Number):
            return None
    if len(before) == 1 or not (falling or fits(before[-2], shifted(first, -1))):
        difference = _linear(last - first)
        falling = all(weight < 0 for term, weight in difference.items() if term != ONE) and (
            len(difference) > (ONE in difference) or difference.get(ONE, 0) < 0
        )
    step, before, after = (-1 if falling else 1), before[:-1], after[1:]
    while before and fits(before[-1], shifted(first, -step)):
        before, first = before[:-1], shifted(first, -step)
    while after and after[0] is not GAP and fits(after[0], shifted(last, step)):
        after, last = after[1:], shifted(last, step)
    if falling and last == OO:
        return None
    if pattern == index and kind is Product and not isinstance(first, Number):
        # Counting the factors keeps x real in x (x+1) ... (x+n-1).
        count = _term(_linear(first - last if falling else last - first))
        return [
            *before,
            kind(first - index if falling else first + index, index, ZERO, count),
            *after,
        ]
    lower, upper = (last, first) if falling else (first, last)
    return [*before, kind(pattern, index, lower, upper), *after]


def _common(one: Term, other: Term, index: Symbol, ends: list[tuple[Term, Term]]) -> Term:
    """What two terms share, with the index wherever they differ."""
    if one == other:
        return one
    if isinstance(other, Pow) and other.base == one:
        one = Pow(one, ONE)
    mine, theirs = one.children, other.children
    blank = [term.map(lambda _: ZERO) for term in (one, other)]
    shifts = isinstance(one, Add) and any(isinstance(term, Number | Neg) for term in theirs[1:])
    if (
        mine
        and blank[0] == blank[1]
        and not (shifts and mine[0] != theirs[0] and mine[1:] != theirs[1:])
    ):
        pending = iter(theirs)
        return one.map(lambda child: _common(child, next(pending), index, ends))
    ends.append((one, other))
    return index


def _same(one: tuple[Term, Term], other: tuple[Term, Term]) -> bool:
    return all(_linear(a) == _linear(b) for a, b in zip(one, other, strict=True))


def _linear(term: Term) -> Linear:
    match term:
        case Number(value):
            return {ONE: value} if value else {}
        case Neg(inner):
            return {part: -weight for part, weight in _linear(inner).items()}
        case Add(terms):
            weights: Linear = {}
            for part, weight in (item for each in terms for item in _linear(each).items()):
                weights[part] = weights.get(part, 0) + weight
            return {part: weight for part, weight in weights.items() if weight}
    return {term: Fraction(1)}


def _term(weights: Linear) -> Term:
    def piece(part: Term, weight: Fraction) -> Term:
        size = as_term(abs(weight))
        size = size if part == ONE else part if size == ONE else size * part
        return Neg(size) if weight < 0 else size

    order = sorted(weights, key=lambda part: (weights[part] < 0, part == ONE, repr(part)))
    return total(*(piece(part, weights[part]) for part in order))


def shifted(term: Term, amount: int) -> Term:
    return _term(_linear(term + amount))


def _normal(term: Term) -> Term:
    term = term.map(_normal)
    if isinstance(term, Pow) and term.exponent in (ZERO, ONE):
        return term.base if term.exponent == ONE else ONE
    return _term(_linear(term)) if isinstance(term, Add | Neg) else term
