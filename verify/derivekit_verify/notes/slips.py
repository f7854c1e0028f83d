"""The small edits that would undo a slip of the pen."""

from collections.abc import Iterator, Sequence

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


def edits(term: Term, spared: frozenset[Term], letters: Sequence[Term]) -> Iterator[Term]:
    """The term with one sign, number, power, factor, summand or letter changed.

    Parts in `spared`, which the other side has too, come last.
    """
    found = sorted(_edits(term, spared, letters), key=lambda pair: pair[0])
    return iter(dict.fromkeys(edited for _, edited in found))


def _edits(
    term: Term, spared: frozenset[Term], letters: Sequence[Term]
) -> Iterator[tuple[int, Term]]:
    shared = 3 * (term in spared and bool(term.children))
    yield from ((rank + shared, edited) for rank, edited in _own_edits(term, letters))
    for place, child in enumerate(term.children):
        if isinstance(term, Binder | Derivative) and place == 1:
            continue
        for rank, edited in _edits(child, spared, letters):
            yield rank + shared, _with_child(term, place, edited)


def _with_child(term: Term, place: int, child: Term) -> Term:
    children = iter((*term.children[:place], child, *term.children[place + 1 :]))
    return term.map(lambda _: next(children))


def _own_edits(term: Term, letters: Sequence[Term]) -> Iterator[tuple[int, Term]]:
    """Each edit with its rank: the commonest slips have the lowest."""
    match term:
        case Neg(inner):
            yield 0, inner
        case Add(parts):
            for place, part in enumerate(parts):
                if not isinstance(part, Neg):
                    yield 0, _with_child(term, place, Neg(part))
                yield 2, total(*parts[:place], *parts[place + 1 :])
            yield 1, term**2
        case Mul(parts):
            yield from ((2, times(*parts[:k], *parts[k + 1 :])) for k in range(len(parts)))
            yield from ((1, 2 * term), (2, term / 2))
        case Div(above, below):
            yield from ((2, Div(below, above)), (2, above), (2, term / 2), (2, term**2))
        case Pow(base, exponent):
            yield from ((1, base), (1, Pow(base, Neg(exponent))))
        case Function("exp", (exponent,)):
            yield 0, Function("exp", (Neg(exponent),))
        case Function("sqrt", (inner,)):
            yield 1, inner
        case Apply():
            yield 1, term**2
        case Number(value) if value.denominator == 1:
            yield from ((1, as_term(other)) for other in (value + 1, value - 1, value / 2))
        case Symbol() | Indexed():
            yield from ((1, other) for other in letters if other != term)
            yield from ((1, term**2), (2, term + ONE), (2, term - ONE))


def renamed(term: Term, old: Term, new: Term) -> Term:
    return new if term == old else term.map(lambda child: renamed(child, old, new))
