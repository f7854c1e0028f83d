"""The small edits that would undo a slip of the pen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derivekit_verify.core.terms import (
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
from derivekit_verify.notes.vocabulary import is_operator

_LARGEST = 400
Swaps = Mapping[Term, Sequence[tuple[int, Term]]]


def edits(
    term: Term, others: frozenset[Term], swaps: Swaps, lost: Sequence[Term], is_wary: bool = False
) -> Iterator[Term]:
    """The term with one sign, number, power, factor, summand or letter changed, likeliest first.

    `others` are the parts of the rest of the step: an edit that makes one comes early, and an edit
    that spoils one comes late. `swaps` says what each letter may be a slip for, and `lost` what may
    have been dropped as a factor. `is_wary` leaves out the edits that an unsaid fact could mimic.
    """

    def is_shared(part: Term) -> bool:
        return bool(part.children) and part in others

    def inside(part: Term, is_opaque: bool) -> Iterator[tuple[int, Term]]:
        shared = 3 * is_shared(part)
        own = [(rank, other) for rank, other in swaps.get(part, ()) if other != part]
        if not is_opaque:
            own += [*_plain_edits(part, lost), *(() if is_wary else _bold_edits(part))]
        yield from ((rank + shared - 3 * is_shared(edited), edited) for rank, edited in own)
        # An unknown function may be symmetric or periodic, and a subscript is only a label.
        is_opaque |= is_wary and isinstance(part, Apply | Indexed) and not is_operator(part)
        for place, child in enumerate(part.children):
            if not (isinstance(part, Binder | Derivative) and place == 1):
                for rank, edited in inside(child, is_opaque):
                    whole = _with_child(part, place, edited)
                    yield rank + shared - 3 * is_shared(whole), whole

    found: list[tuple[int, Term]] = [(0, Neg(term)), *((1, letter * term) for letter in lost)]
    if sum(1 for _ in term.walk()) <= _LARGEST:
        found += inside(term, False)
    return iter(dict.fromkeys(edited for _, edited in sorted(found, key=lambda pair: pair[0])))


def _with_child(term: Term, place: int, child: Term) -> Term:
    children = iter((*term.children[:place], child, *term.children[place + 1 :]))
    return term.map(lambda _: next(children))


def _plain_edits(term: Term, lost: Sequence[Term]) -> Iterator[tuple[int, Term]]:
    """Each edit with its rank: the commonest slips have the lowest."""
    match term:
        case Neg(inner):
            yield 0, inner
        case Add(parts):
            for place, part in enumerate(parts):
                if not isinstance(part, Neg):
                    yield 0, _with_child(term, place, Neg(part))
                yield from ((1, _with_child(term, place, letter * part)) for letter in lost)
            yield 1, term**2
        case Mul(parts):
            for place, part in enumerate(parts):
                if not part.children:
                    yield 1, times(*parts[:place], *parts[place + 1 :])
            yield from ((1, 2 * term), (2, term / 2))
        case Div():
            yield from ((2, term / 2), (2, term**2))
        case Pow(base, exponent):
            yield from ((1, base), (1, Pow(base, Neg(exponent))))
        case Function("exp", (exponent,)):
            yield from ((0, Function("exp", (Neg(exponent),))), (1, exponent))
            yield 2, Function("log", (exponent,))
        case Function("sqrt" | "log", (inner,)):
            yield 1, inner
        case Apply():
            yield 1, term**2
        case Number(value) if value.denominator == 1:
            yield from ((1, as_term(other)) for other in (value + 1, value - 1, value / 2) if other)
        case Symbol() | Indexed():
            yield from ((1, term**2), (2, 2 * term))


def _bold_edits(term: Term) -> Iterator[tuple[int, Term]]:
    """A term may vanish, a factor may be one, and a parameter may be a rate or a scale."""
    match term:
        case Add(parts):
            yield from ((2, total(*parts[:k], *parts[k + 1 :])) for k in range(len(parts)))
        case Mul(parts):
            yield from ((2, times(*parts[:k], *parts[k + 1 :])) for k in range(len(parts)))
            yield from ((3, Function(name, (term,))) for name in ("sqrt", "exp", "log"))
        case Div(above, below):
            yield from ((2, Div(below, above)), (2, above))
            factors = above.factors if isinstance(above, Mul) else ()
            for place, factor in enumerate(factors):
                yield 1, Div(_with_child(above, place, below), factor)
        case Apply() if len(term.args) == len(term.given) == 1:
            yield 1, replace(term, args=term.given, given=term.args)
        case Symbol() | Indexed():
            yield from ((2, term + ONE), (2, term - ONE))


def sole_difference(one: Term, other: Term) -> tuple[Term, Term]:
    """The smallest parts outside which two terms are the same."""
    if type(one) is type(other) and len(one.children) == len(other.children):
        pairs = enumerate(zip(one.children, other.children, strict=True))
        unlike = [(place, a, b) for place, (a, b) in pairs if a != b]
        if len(unlike) == 1 and _with_child(one, unlike[0][0], unlike[0][2]) == other:
            return sole_difference(*unlike[0][1:])
    return one, other


def drops_a_summand(term: Term, edited: Term) -> bool:
    """Whether the edit only leaves something out of a sum."""
    sizes = [
        sum(len(p.terms) - 1 for p in each.walk() if isinstance(p, Add)) for each in (term, edited)
    ]
    return sizes[1] < sizes[0]


def renamed(term: Term, old: Term, new: Term) -> Term:
    return new if term == old else term.map(lambda child: renamed(child, old, new))
