"""The small edits that would undo a slip of the pen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivekit_verify.terms import (
    ONE,
    Add,
    Apply,
    Binder,
    Derivative,
    Div,
    Function,
    Indexed,
    Mul,
    Neg,
    Number,
    Pow,
    Symbol,
    Term,
    as_term,
    times,
    total,
)

_LARGEST = 400


def edits(
    term: Term, others: frozenset[Term], letters: Sequence[Term], lost: Sequence[Term]
) -> Iterator[Term]:
    """The term with one sign, number, power, factor, summand or letter changed, likeliest first.

    `others` are the parts of the rest of the step: an edit that makes one comes early, and an edit
    that spoils one comes late. `lost` are the letters that may have been dropped as a factor.
    """

    def inside(part: Term) -> Iterator[tuple[int, Term]]:
        shared = 3 * (part in others and bool(part.children))
        for rank, edited in _own_edits(part, letters, lost):
            yield rank + shared - 3 * (edited in others and bool(edited.children)), edited
        for place, child in enumerate(part.children):
            if not (isinstance(part, Binder | Derivative) and place == 1):
                for rank, edited in inside(child):
                    yield rank + shared, _with_child(part, place, edited)

    found: list[tuple[int, Term]] = [(0, Neg(term)), *((1, letter * term) for letter in lost)]
    if sum(1 for _ in term.walk()) <= _LARGEST:
        found += inside(term)
    return iter(dict.fromkeys(edited for _, edited in sorted(found, key=lambda pair: pair[0])))


def _with_child(term: Term, place: int, child: Term) -> Term:
    children = iter((*term.children[:place], child, *term.children[place + 1 :]))
    return term.map(lambda _: next(children))


def _own_edits(
    term: Term, letters: Sequence[Term], lost: Sequence[Term]
) -> Iterator[tuple[int, Term]]:
    """Each edit with its rank: the commonest slips have the lowest."""
    match term:
        case Neg(inner):
            yield 0, inner
        case Add(parts):
            for place, part in enumerate(parts):
                if not isinstance(part, Neg):
                    yield 0, _with_child(term, place, Neg(part))
                yield from ((1, _with_child(term, place, letter * part)) for letter in lost)
                yield 2, total(*parts[:place], *parts[place + 1 :])
            yield 1, term**2
        case Mul(parts):
            yield from ((2, times(*parts[:k], *parts[k + 1 :])) for k in range(len(parts)))
            yield from ((1, 2 * term), (2, term / 2))
        case Div(above, below):
            yield from ((2, Div(below, above)), (2, above), (2, term / 2), (2, term**2))
            factors = above.factors if isinstance(above, Mul) else ()
            for place, factor in enumerate(factors):
                yield 1, Div(_with_child(above, place, below), factor)
        case Pow(base, exponent):
            yield from ((1, base), (1, Pow(base, Neg(exponent))))
        case Function("exp", (exponent,)):
            yield 0, Function("exp", (Neg(exponent),))
        case Function("sqrt", (inner,)):
            yield 1, inner
        case Apply():
            yield 1, term**2
            if len(term.args) == len(term.given) == 1:
                yield 1, replace(term, args=term.given, given=term.args)
        case Number(value) if value.denominator == 1:
            yield from ((1, as_term(other)) for other in (value + 1, value - 1, value / 2))
        case Symbol() | Indexed():
            yield from ((1, other) for other in letters if other != term)
            yield from ((1, term**2), (2, 2 * term), (2, term + ONE), (2, term - ONE))


def drops_a_summand(term: Term, edited: Term) -> bool:
    """Whether the edit only leaves something out of a sum."""
    sizes = [
        sum(len(p.terms) - 1 for p in each.walk() if isinstance(p, Add)) for each in (term, edited)
    ]
    return sizes[1] < sizes[0]


def renamed(term: Term, old: Term, new: Term) -> Term:
    return new if term == old else term.map(lambda child: renamed(child, old, new))
