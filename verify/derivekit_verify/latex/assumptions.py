"""The conventions by which written assumptions say more than their letters do."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from derivekit_verify.core.binding import depends_on, free_names, name_of
from derivekit_verify.core.declarations import Distributed
from derivekit_verify.core.definitions import define
from derivekit_verify.core.probability import Law, Run
from derivekit_verify.core.terms import (
    ONE,
    And,
    Apply,
    Binder,
    Boundary,
    Defined,
    Derivative,
    Extreme,
    ForAll,
    Indexed,
    IntegerIn,
    Integral,
    Number,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
    for_all_of,
)
from derivekit_verify.latex.scope import Scope
from derivekit_verify.latex.tokens import Token, spelling, split
from derivekit_verify.latex.vocabulary import DIGITS, EQUALITIES, LETTERS, SIGNS

_NUMERIC = DIGITS | {".", "-", "+", "/", r"\infty", r"\frac", "{}"}
_VARIABLES = frozenset("stuvxyz")
_MARKED = re.compile(r"\^\*|\\hat")


def declare(assumptions: Iterable[list[Token]], scope: Scope) -> None:
    """Note the letters that an assumption is about: `0 < \\pi < 1`, but not `x < \\pi`."""
    for tokens in assumptions:
        sides = split(tokens, *SIGNS)
        sign = next((token.text for token in tokens if token.text in SIGNS), "")
        texts = [token.text for token in sides[0]]
        if sign in EQUALITIES and len(texts) == 2 and texts[0] in LETTERS and texts[1] == "()":
            places = split(sides[0][1].items, ",")
            distinct = all(len(place) == 1 and place[0].text in LETTERS for place in places)
            if distinct and texts[0] != r"\Gamma":
                scope.functions.add(texts[0])
        named = [
            side for side in sides if any(t.text not in _NUMERIC for x in side for t in x.walk())
        ]
        if sides[0] and (len(named) == 1 or sign in (*EQUALITIES, r"\in")) and named:
            subjects = split(named[0], ",")
            scope.letters.update(spelling(each) for each in subjects if len(each) == 1)
            scope.letters.update(
                r"\delta"
                for each in subjects
                if each and each[0].text == r"\delta" and len(each) == 3
            )


def close(stated: Iterable[Term]) -> tuple[Term, ...]:
    parts = [x for each in stated for x in (each.conditions if isinstance(each, And) else (each,))]
    # Given j = 1, `w_j = c` is about one element.
    equations = (each for each in parts if isinstance(each, Relation) and each.op == "=")
    pinned = {each.left for each in equations if isinstance(each.right, Number)}
    trivial = (Symbol, Indexed)
    return tuple(
        part if (own := {*free_subscripts(part)}) and own <= pinned else _closed(part)
        for part in parts
        if not (isinstance(part, Defined) and isinstance(part.term, trivial))
    )


def _closed(condition: Term) -> Term:
    if (definition := _as_definition(condition)) is not None:
        return definition
    # A capital, as in θ_K, is a size rather than a running index.
    running = (index for index in free_subscripts(condition) if not index.name.isupper())
    return for_all_of(dict.fromkeys(running), condition)


def _as_definition(condition: Term) -> Term | None:
    if not (isinstance(condition, Relation) and condition.op == "="):
        return None
    head, body = condition.left, condition.right
    if isinstance(head, Apply):
        definition = define(head, body)
        # F(m) = 1/2 is about one point, where f(x) = 1/2 is about all.
        points = [
            each
            for each in definition.variables
            if each in head.args and not depends_on(body, each)
        ]
        # So are f(x) = y and f(x^*) = x^*.
        is_value = bool(points) and isinstance(body, Symbol) and body.name in _VARIABLES
        is_marked = any(_MARKED.search(each.name) for each in definition.variables)
        is_point = is_value or is_marked or any(each.name not in _VARIABLES for each in points)
        return condition if is_point else definition
    if not isinstance(head, Symbol | Indexed):
        return None
    own = set(free_subscripts(head))
    if any(each not in own and not each.name.isupper() for each in free_subscripts(body)):
        return None
    if isinstance(head, Indexed):
        mentioned = {index for index in own if name_of(index) in free_names(body)}
        elements = [p for p in body.walk() if isinstance(p, Indexed) and p.name == head.name]
        is_literal = all(isinstance(i, Number) for each in (head, *elements) for i in each.indices)
        if name_of(head) in free_names(body) and not is_literal:
            # α_n = α_0 + y and θ_K = 1 - Σ θ_k are about one element; a recurrence is about all.
            return None if own & set(free_subscripts(body)) else condition
        if any(index.name.isupper() for index in own - mentioned):
            return condition
        if any(index.children for index in head.indices):
            return None
    return define(head, body)


def free_subscripts(term: Term, bound: frozenset[Term] = frozenset()) -> Iterator[Symbol]:
    """The free letters that are a subscript, or start one as in `x_{n+1}`."""
    if isinstance(term, Indexed | Apply):
        for index in term.indices:
            letter = next((part for part in index.walk() if isinstance(part, Symbol)), None)
            if letter is not None and letter not in bound and not _holds_binder(index):
                yield letter
    for place, child in enumerate(term.children):
        inside = isinstance(term, Binder) and place < 2
        yield from free_subscripts(child, bound | {term.children[1]} if inside else bound)


def _holds_binder(term: Term) -> bool:
    return any(isinstance(part, Binder) for part in term.walk())


def fixed_indices(term: Term) -> set[str]:
    """The letters that have a value outside every sum, so that `\\sum_{j \\ne k}` leaves k be."""
    if isinstance(term, Sum):
        return set()
    if isinstance(term, Symbol):
        return {term.name}
    return set().union(*map(fixed_indices, term.children))


def with_labels(terms: Sequence[Term], scope: Scope) -> list[Term]:
    """Make `σ_X`, `μ_x` and `z_{α/2}` plain names: their subscripts do not count anything."""
    parts = [part for term in terms for part in term.walk()]
    counted = set[Term](map(Symbol, "ijklmn"))
    continuous = set[Term]()
    for part in parts:
        if isinstance(part, Sum | Product | Extreme | ForAll | IntegerIn | Run):
            counted.update(each for end in part.children[-3:] for each in end.walk())
        elif isinstance(part, Distributed) and isinstance(law := part.law, Law):
            counted.update([part.variable] * (law.family in ("categorical", "Bernoulli")))
        elif isinstance(part, Integral | Boundary | Derivative):
            continuous.add(part.variable)
    continuous |= _said_to_be_real(terms) - counted
    counted -= continuous
    sequences = {
        p.name for p in parts if isinstance(p, Indexed | Apply) and counted & set(p.indices)
    }

    def is_tag(letter: Symbol, name: str) -> bool:
        if letter in counted or (name in sequences and letter not in continuous):
            return False
        if letter.name.isupper():
            return letter.name not in scope.alone
        return letter in continuous or letter.name[0] in "xyz\\"

    def is_label(term: Indexed | Apply) -> bool:
        if isinstance(term, Apply) and scope.has_declarations:
            return False
        inside = [part for index in term.indices for part in index.walk()]
        letters = [part for part in inside if isinstance(part, Symbol)]
        nested = any(isinstance(part, Indexed) for part in inside)
        return bool(letters) and not nested and all(is_tag(each, term.name) for each in letters)

    return [_labelled(term, is_label) for term in terms]


def _said_to_be_real(terms: Sequence[Term]) -> set[Term]:
    """The letters that are assumed to be in ℝ or [0, 1], so that a subscript does not count."""
    parts = [x for each in terms for x in (each.conditions if isinstance(each, And) else (each,))]
    real = {each.term for each in parts if isinstance(each, Defined)}
    bounds = (each for each in parts if isinstance(each, Relation) and each.op in ("<", "<="))
    return real | {each.left for each in bounds if each.right == ONE}


def _labelled(term: Term, is_label: Callable[[Indexed | Apply], bool]) -> Term:
    """The term with the chosen subscripts made part of their names."""
    if isinstance(term, Indexed | Apply) and term.indices and is_label(term):
        name = str(Indexed(term.name, term.indices))
        if isinstance(term, Indexed):
            return Symbol(name)
        term = Apply(name, term.args, term.given, (), term.separator, term.brackets)
    return term.map(lambda child: _labelled(child, is_label))
