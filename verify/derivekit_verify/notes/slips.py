"""Whether one small edit would make a step hold. A step that near to true is a slip."""

from collections.abc import Iterator

from derivekit_verify.terms import (
    ONE,
    Add,
    Binder,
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


def edits(term: Term) -> Iterator[Term]:
    """The term with one sign, number, power, factor or summand changed."""
    yield from _own_edits(term)
    for place, child in enumerate(term.children):
        if not (isinstance(term, Binder) and place == 1):
            for edited in edits(child):
                children = iter((*term.children[:place], edited, *term.children[place + 1 :]))
                yield term.map(lambda _, children=children: next(children))  # type: ignore[misc]


def _own_edits(term: Term) -> Iterator[Term]:
    match term:
        case Neg(inner):
            yield inner
        case Add(parts):
            for place, part in enumerate(parts):
                if not isinstance(part, Neg):
                    yield Add((*parts[:place], Neg(part), *parts[place + 1 :]))
                yield total(*parts[:place], *parts[place + 1 :])
        case Mul(parts):
            yield from (times(*parts[:place], *parts[place + 1 :]) for place in range(len(parts)))
        case Div(above, below):
            yield from (Div(below, above), above)
        case Pow(base) | Function("sqrt", (base,)):
            yield base
        case Number(value) if value.denominator == 1:
            yield from (as_term(value + 1), as_term(value - 1))
        case Symbol() | Indexed():
            yield from (term**2, term + ONE, term - ONE)


def renamings(term: Term, stray: Term, others: list[Term]) -> Iterator[tuple[Term, Term]]:
    """The term with a name that occurs nowhere else replaced by each of the others."""
    for other in others:

        def renamed(part: Term, other: Term = other) -> Term:
            return other if part == stray else part.map(renamed)

        yield other, renamed(term)
