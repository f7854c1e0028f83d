"""The routes take a declaration to hold at every subscript, and a case at every value.

Here a problem is refused if it relies on more of that than its author said.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derivekit_verify.core.binding import Name, canonical, depends_on, quantifiers, substitute
from derivekit_verify.core.declarations import Copies, Distributed, IsRandom
from derivekit_verify.core.inference import NotationError, key_of, kind_of
from derivekit_verify.core.offsets import offset
from derivekit_verify.core.probability import Random, Run
from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    Apply,
    ForAll,
    IntegerIn,
    Number,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
)
from derivekit_verify.probability import laws
from derivekit_verify.probability.sorts import as_values
from derivekit_verify.probability.statements import Statements

Limits = dict[Term, tuple[Term, Term]]
_RUNNING_VALUES = frozenset("ijklmnstuvxyz")


class Span(NamedTuple):
    """The first and last value that one subscript of a sequence takes."""

    name: Name
    place: int
    first: Term
    last: Term


def refuse_uncovered_elements(declarations: Sequence[Term], terms: Sequence[Term]) -> None:
    """Only `1, …, N` goes on past its end, so that `x_{N+1}` is a new draw."""
    used = [span for each in terms for span in _spans(each, {})]
    copies: dict[Name, Term] = {}
    for each in declarations:
        core = quantifiers(each)[1]
        if isinstance(core, Copies):
            _refuse_partial_copies(each, terms)
            for name in map(key_of, core.group.members if core.identical else ()):
                if _ranges(copies.setdefault(name, each)) != _ranges(each):
                    raise NotationError(f"give each group of iid {name.text} a letter of its own")
        if isinstance(core, IsRandom) or not quantifiers(each)[0]:
            continue
        said = list(_spans(_subject_only(each), {}))
        starts = [x for d in declarations if _is_law(d) for x in _spans(_subject_only(d), {})]
        for use in used:
            own = [x for x in (*said, *(starts if _is_law(each) else ())) if x[:2] == use[:2]]
            if any(x[:2] == use[:2] for x in said) and (end := _beyond(use, own)) is not None:
                raise NotationError(f"{core} is not said where a subscript is {as_values(end)}")


def _ranges(declaration: Term) -> list[tuple[Term, ...]]:
    return [each.children[2:] for each in quantifiers(declaration)[0]]


def _is_law(declaration: Term) -> bool:
    return isinstance(quantifiers(declaration)[1], Distributed)


def _subject_only(declaration: Term) -> Term:
    if isinstance(declaration, ForAll):
        return replace(declaration, body=_subject_only(declaration.body))
    return declaration.variable if isinstance(declaration, Distributed) else declaration


def _beyond(use: Span, said: Sequence[Span]) -> Term | None:
    if all(_is_past(each.first, use.first) for each in said):
        return use.first
    goes_on = any(isinstance(as_values(each.last), Symbol) for each in said)
    return use.last if not goes_on and all(_is_past(use.last, x.last) for x in said) else None


def _is_past(one: Term, other: Term) -> bool:
    """Whether the first may plainly be the larger. A size such as N may be past any number."""
    one, other = as_values(one), as_values(other)
    if {one, other} & {OO, MINUS_OO}:
        return False
    if (gap := offset(one, other)) is not None:
        return gap > 0
    return isinstance(other, Number) and any(str(p).isupper() for p in one.walk() if not p.children)


def _spans(term: Term, limits: Limits) -> Iterator[Span]:
    if isinstance(term, ForAll | Run | Sum | Product):
        limits = limits | {term.variable: (term.lower, term.upper)}
    for place, index in enumerate(term.indices if isinstance(term, Random) else ()):
        yield Span(key_of(term), place, _end(index, limits, 0), _end(index, limits, 1))
    for child in term.children:
        yield from _spans(child, limits)


def _end(index: Term, limits: Limits, side: int) -> Term:
    for letter, ends in reversed(limits.items()):
        if depends_on(index, letter):
            if ends[side] in (OO, MINUS_OO):
                return ends[side]
            index = substitute(index, {letter: ends[side]})
    return index


def _refuse_partial_copies(declaration: Term, terms: Sequence[Term]) -> None:
    ranges, core = quantifiers(declaration)
    assert isinstance(core, Copies)
    members, letters = core.group.members, {each.variable for each in ranges}
    if core.identical and any(isinstance(x, Random) and letters & {*x.indices} for x in core.given):
        raise NotationError(f"in {core}, what is given must be the same for every copy")
    if not ranges:
        names = set(map(key_of, members))
        for part in (p for each in terms for p in each.walk() if isinstance(p, Random)):
            if key_of(part) in names and part not in members:
                raise NotationError(f"{core} says nothing of {part}: list it, or use a subscript")
    elif any(sorted(map(str, x.children)) != sorted(map(str, letters)) for x in members):
        raise NotationError(f"in {core}, each subscript must be a letter of its own")


def refuse_narrow_cases(statements: Statements, stated: Sequence[Term]) -> None:
    """`E[Y | X = x] = 2x` is for every x, so nothing else may narrow x."""
    for each in stated:
        ranges, core = quantifiers(each)
        for variable, letter in _cases(core, statements):
            whole = statements.model.statement(variable)
            support = statements.model.ends(variable) if whole is None else laws.limits(whole.law)
            bounds: list[Term] = [IntegerIn(*r.children[1:]) for r in ranges if r.lower != MINUS_OO]
            bounds += (x for x in stated if not list(_cases(quantifiers(x)[1], statements)))
            is_narrowed = any(
                depends_on(bound, letter)
                and statements.sorts.randomised(bound) == bound
                and not statements.sorts.has_probability(bound)
                and not _is_whole(laws.ends(letter, (bound,)), support, whole)
                for bound in bounds
            )
            is_running = str(letter) in _RUNNING_VALUES | {variable.name.lower()}
            if is_narrowed or not is_running:
                raise NotationError(
                    f"a statement for only some values {letter} of {variable} is not supported: "
                    f"write {variable} for {letter} if it holds for all"
                )


def _is_whole(
    ends: tuple[Term, Term], support: tuple[Term, Term], statement: Distributed | None
) -> bool:
    """With no law, `1, …, K` is taken for all the values that there are."""
    if statement is None and ends[0] == ONE and isinstance(ends[1], Symbol):
        return True
    is_met = (canonical(as_values(s)) == e for e, s in zip(ends, support, strict=True))
    return ends != (MINUS_OO, OO) and all(
        met or end in (OO, MINUS_OO) for met, end in zip(is_met, ends, strict=True)
    )


def _cases(core: Term, statements: Statements) -> Iterator[tuple[Random, Symbol]]:
    """Each `X = x` behind a bar that is taken for every x."""
    calls = (p for p in core.walk() if isinstance(p, Apply) and kind_of(p))
    for owner in (core,) if isinstance(core, Distributed) else calls:
        for item in owner.given:
            if not (isinstance(item, Relation) and item.op == "="):
                continue
            variable, letter = statements.sorts.randomised(item.left), item.right
            if not isinstance(variable, Random) or not isinstance(letter, Symbol):
                continue
            is_shared = sum(depends_on(side, letter) for side in core.children) > 1
            is_alias = letter.name == variable.name.lower()
            if (owner is core or is_shared or is_alias) and not statements.sorts.is_random(letter):
                yield variable, letter
