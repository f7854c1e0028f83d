"""Reading the sides of a document's formulas, with the liberties that notes take."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    Add,
    Apply,
    Binder,
    Derivative,
    Div,
    Indexed,
    Integral,
    Mul,
    Neg,
    Pow,
    Product,
    Sum,
    Symbol,
    Term,
)
from derivekit_verify.latex.elaboration.conditions import condition
from derivekit_verify.latex.elaboration.context import Context
from derivekit_verify.latex.elaboration.expressions import expression
from derivekit_verify.latex.elaboration.formulas import elaborate
from derivekit_verify.latex.elaboration.names import INDEX_ABOVE
from derivekit_verify.latex.elaboration.scope import Limits, Scope
from derivekit_verify.latex.errors import MATRICES, ReadError
from derivekit_verify.latex.grammar.phrases import parse
from derivekit_verify.latex.grammar.syntax import Phrase
from derivekit_verify.latex.tokens import Token, spelling, split, tokenize
from derivekit_verify.latex.vocabulary import LETTERS
from derivekit_verify.notes.events import event, is_event
from derivekit_verify.notes.vocabulary import MOMENTS, looks_random, usual_name

PLUS_OR_MINUS = Symbol(r"(\pm 1)")
UNSTATED = Symbol("?")
_TRANSPOSE = re.compile(r"\\top|\\intercal|T|\\mathrm ?\{?T\}?|\\text\{T\}")


def is_unstated(term: Term) -> bool:
    """Whether this is a sum or integral that gives no limits. Its upper limit names its set."""
    return getattr(term, "lower", None) == UNSTATED


def shown_as_written(term: object) -> str:
    """LaTeX in which limits that were not stated do not show."""
    without_sums = re.sub(r"=\?\}\^\{(?:\?|\\dots|\\mathcal\{\w\})\}", "}", str(term))
    return re.sub(
        r"_\?\^(?:\?|(\{\\mathcal\{\w\}\}))",
        lambda found: f"_{found[1]}" * bool(found[1]),
        without_sums,
    )


@dataclass
class NoteScope(Scope):
    """Where a step's reader would refuse, this takes one reading and remembers the doubt."""

    usual: bool = True
    doubts: list[str] = field(default_factory=list)

    @property
    def reads_probability(self) -> bool:
        return False

    @property
    def knows_names(self) -> bool:
        return True

    def either(self, token: Token, doubt: str) -> bool:
        self.doubts.append(doubt)
        return self.usual

    def has_value(self, letter: str) -> bool:
        return self.either(Token(letter, 0, 0), "it may be summed over too")

    def sum_limits(self, token: Token, index: Symbol, like: Term | None, over: str) -> Limits:
        return UNSTATED, Symbol(over or "?")

    def integral_limits(self, token: Token, variable: Symbol, over: str) -> Limits:
        return UNSTATED, Symbol(over or "?")

    def argument(self, phrase: Phrase) -> Term | None:
        if phrase.texts == [r"\dots"]:
            return Symbol(r"\dots")
        return event(phrase.tokens, Context(self)) if is_event(phrase.tokens) else None


class Notation:
    """The reader for one document. It has seen every formula before it reads any."""

    def __init__(self, sides: Sequence[list[Token]]) -> None:
        self.scope = NoteScope(is_draft=True)
        # The tokens are kept so that their ids stay their own.
        self._trees: dict[tuple[int, ...], tuple[list[Token], Phrase]] = {}
        self._sequences = {
            a.text
            for side in sides
            for a, b in _neighbours(side)
            if b.text == "_" and a.text.islower()
        }
        terms = []
        for side in sides:
            with suppress(ReadError):
                terms.append(elaborate(self._tree(side), self.scope, expression))
        self._running = _running_places(terms, self.scope)

    def readings(self, tokens: list[Token]) -> tuple[Term, ...]:
        """The usual reading of an expression, and the other one if there is doubt."""
        tree, self.scope.doubts = self._tree(tokens), []
        found = [elaborate(tree, self.scope, expression)]
        if self.scope.doubts:
            with suppress(ReadError):
                found.append(elaborate(tree, replace(self.scope, usual=False), expression))
        return tuple(dict.fromkeys(map(self.normal, found)))

    def condition(self, tokens: list[Token]) -> Term:
        return self.normal(elaborate(self._tree(tokens), self.scope, condition))

    def _tree(self, tokens: list[Token]) -> Phrase:
        key = "T" in self.scope.alone, *map(id, tokens)
        if key not in self._trees:
            self._trees[key] = tokens, parse(self._prepared(tokens))
        return self._trees[key][1]

    def normal(self, term: Term) -> Term:
        """One spelling for each name. A subscript that never runs, as in μ_0, joins its name."""
        if isinstance(term, Apply):
            name, indices = usual_name(term), term.indices
            if upright := re.fullmatch(r"(\w)_\{\\mathrm\{([R-Z])\}\}", name):
                name, indices = upright[1], (Symbol(upright[2]),)
            term = replace(term, name=name, indices=indices, brackets="()")
            if name in MOMENTS and not term.given and not any(map(looks_random, term.walk())):
                term = _with_capital(term)
        elif isinstance(term, Derivative):
            term = replace(term, partial=True)
        elif isinstance(term, Indexed):
            runs = [
                (term.name, len(term.indices), k) in self._running for k in range(len(term.indices))
            ]
            fixed = tuple(i for i, run in zip(term.indices, runs, strict=True) if not run)
            if fixed and not term.name.endswith(INDEX_ABOVE):
                name = str(Indexed(term.name, fixed))
                rest = tuple(i for i, run in zip(term.indices, runs, strict=True) if run)
                term = Indexed(name, rest) if rest else Symbol(name)
        elif isinstance(term, Sum | Product) and is_unstated(term) and _is_index(term.upper):
            term = replace(term, lower=ONE)
        elif isinstance(term, Integral):
            term = replace(
                term, lower=_plainly_infinite(term.lower), upper=_plainly_infinite(term.upper)
            )
        elif term == Symbol(r"\mathrm{pm}"):
            return PLUS_OR_MINUS
        return term.map(self.normal)

    def _prepared(self, tokens: Iterable[Token]) -> list[Token]:
        kept: list[Token] = []
        pending = list(tokens)
        while pending:
            token = pending.pop(0)
            if token.text in (r"\pm", r"\mp"):
                sign = "+" if token.text == r"\pm" else "-"
                kept += _written(sign + r"\mathrm{pm} \cdot", token)
            elif token.text == r"\langle\rangle" and "," not in (t.text for t in token.items):
                under = spelling(pending[1:2]) if spelling(pending[:1]) == "_" else ""
                del pending[: 2 * bool(under)]
                operator = _written(r"\mathrm{E}" + "_q" * under.lstrip("{").startswith("q"), token)
                inside = replace(token, text="()", spaced=False, items=self._prepared(token.items))
                kept += [*operator, inside]
            elif token.text == "^" and kept and (length := self._transpose(pending)):
                del pending[:length]
                kept[-1:] = self._inner_product(kept[-1], pending, token)
            elif token.text == "{}" and kept and kept[-1].text == "_":
                items = [
                    replace(t, text=",") if t.text in ("|", r"\mid") else t for t in token.items
                ]
                kept.append(replace(token, items=items))
            elif token.text == "{}" and (parts := _multinomial(token)):
                kept.append(replace(token, items=self._prepared(parts)))
            else:
                kept.append(
                    replace(token, items=self._prepared(token.items)) if token.items else token
                )
        return kept

    def _transpose(self, after: list[Token]) -> int:
        length = 2 if after and after[0].text == r"\mathrm" else 1
        written = spelling(after[0].items if after and after[0].items else after[:length])
        is_size = written == "T" and "T" in self.scope.alone
        return length if _TRANSPOSE.fullmatch(written) and not is_size else 0

    def _inner_product(self, first: Token, after: list[Token], sign: Token) -> list[Token]:
        """`y^T y` is a sum of squares, if the notes speak of y_i."""
        second = after[0].text if after and spelling(after[1:2]) not in ("_", "^") else ""
        if not (first.text == second and second in self._sequences & LETTERS):
            raise sign.error(MATRICES)
        after.pop(0)
        return _written(rf"{{\sum_i {second}_i^2}}", sign)


def _is_index(limit: Term) -> bool:
    """True for the upper limit that a sum over i < j has."""
    return not isinstance(limit, Symbol) or limit.name in set("ijklmn")


def _with_capital(term: Term) -> Term:
    """In E[x²], x is the random variable X."""
    if isinstance(term, Symbol | Indexed) and term.name == "x":
        return replace(term, name="X")
    return term if isinstance(term, Binder) else term.map(_with_capital)


def _plainly_infinite(limit: Term) -> Term:
    """After a substitution, a limit may be written (∞ - μ)/σ. The scale is taken as positive."""

    def sign(term: Term) -> int:
        if isinstance(term, Neg):
            return -sign(term.term)
        parts = term.children[:1] if isinstance(term, Div | Pow) else term.children
        signs = {sign(part) for part in parts if isinstance(term, Add | Mul | Div | Pow)} - {0}
        return signs.pop() if len(signs) == 1 else int(term == OO)

    return {1: OO, -1: MINUS_OO}.get(sign(limit), limit)


def _written(latex: str, place: Token) -> list[Token]:
    tokens = tokenize(latex)
    for token in (part for top in tokens for part in top.walk()):
        token.start, token.end = place.start, place.end
    return tokens


def _multinomial(group: Token) -> list[Token]:
    """`{n \\choose {x_1, \\dots, x_k}}`, written out with factorials."""
    runs = split(group.items, r"\choose")
    if len(runs) != 2 or not runs[1]:
        return []
    parts = split(runs[1][0].items if len(runs[1]) == 1 else runs[1], ",")
    if len(parts) < 2:
        return []
    below = r" \cdot ".join(
        f"({text})!" if (text := spelling(p)) != r"\dots" else text for p in parts
    )
    return _written(rf"\frac{{({spelling(runs[0])})!}}{{{below}}}", group)


def _neighbours(tokens: list[Token]) -> Iterator[tuple[Token, Token]]:
    yield from itertools.pairwise(tokens)
    for token in tokens:
        yield from _neighbours(token.items)


def _is_counted(index: Term) -> bool:
    """True for n + 1, and false for the α/2 of a quantile."""
    letters = [part for part in index.walk() if isinstance(part, Symbol | Indexed)]
    return bool(index.children) and all(each.name.isalpha() for each in letters)


def _running_places(terms: list[Term], scope: Scope) -> set[tuple[str, int, int]]:
    """The subscripts, as (name, number of them, position), that take more than a label's values."""
    sizes = {upper for limits in scope.ranges.values() for _, upper in limits}
    free = ({Symbol(letter) for letter in "ijk"} | scope.ranges.keys()) - sizes
    found = set()

    def visit(term: Term, bound: frozenset[Term]) -> None:
        if isinstance(term, Indexed):
            for place, index in enumerate(term.indices):
                if index in bound or index in free or _is_counted(index):
                    found.add((term.name, len(term.indices), place))
        inner = bound | {term.variable} if isinstance(term, Binder) else bound
        for child in term.children:
            visit(child, inner)

    for term in terms:
        visit(term, frozenset())
    return found
