"""What is gathered from a document once, for all of its steps."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from derivekit_verify.catalogue.distributions import Distribution
from derivekit_verify.core.terms import (
    And,
    Apply,
    Indexed,
    Symbol,
    Term,
)
from derivekit_verify.latex import ReadError, read
from derivekit_verify.latex.tokens import spelling
from derivekit_verify.notes.equations import Equations
from derivekit_verify.notes.laws import Law, family_of
from derivekit_verify.notes.pieces import Piece
from derivekit_verify.notes.statements import Statement, read_statements

_CONDITION_SIGNS = {"<", ">", r"\le", r"\ge", r"\ne", r"\in"}


class Document:
    """Everything that is gathered once for all steps."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.statements, self.notations = read_statements(pieces)
        self.equations = Equations(self.statements)
        self.laws = {each: list(self._laws(each)) for each in self.statements}
        self.conditions = {each: self._conditions(each) for each in self.statements}

    def qualifiers(self, statement: Statement) -> list[Statement]:
        """What stands beside a statement in its row."""
        following = self.statements[statement.order + 1 : statement.order + 6]
        beside = takewhile(lambda each: each.chain.link not in ("first", "row", "arrow"), following)
        return list(beside)

    def _laws(self, statement: Statement) -> Iterator[Law]:
        """`X \\sim Bin(n, p)`, or a density such as `Gam(λ; a, b)` wherever it stands."""
        measure = "q" if statement.chain.label == "Q" else "p"
        for side, sign in enumerate(statement.chain.signs):
            if sign.text == r"\sim" and (found := _family(statement, side + 1)):
                subjects = [statement.term(each) for each in (side, *statement.equal_to(side))]
                for subject in self._listed(statement) if subjects[0] is None else subjects:
                    if isinstance(subject, Symbol | Indexed):
                        yield Law(subject, *found, measure=measure)
        for part in (part for term in statement.terms for part in term.walk()):
            if isinstance(part, Apply) and part.given and (found := family_of(part)):
                yield from (Law(at, *found) for at in part.args if isinstance(at, Symbol | Indexed))

    def _listed(self, statement: Statement) -> list[Term | None]:
        """The subjects of `X_1, \\dots, X_n \\sim` and `X, Y \\sim`."""
        written = spelling(statement.chain.sides[0])
        if family := re.match(r"(\w)_1,.*\\dots", written):
            return [Indexed(family[1], (Symbol("i"),))]
        return [Symbol(name) for name in written.split(",") if len(name) == 1]

    def _conditions(self, statement: Statement) -> tuple[Term, ...]:
        signs = {sign.text for sign in statement.chain.signs}
        listed = signs == {"="} and r"\dots," in spelling(statement.chain.sides[-1]) + ","
        if statement.is_claim or not (signs <= _CONDITION_SIGNS or listed):
            return ()
        try:
            stated = self.notations[statement.section].condition(statement.chain.tokens())
        except ReadError:
            return ()
        parts = stated.conditions if isinstance(stated, And) else (stated,)
        return tuple(p for p in parts if not any(isinstance(each, Apply) for each in p.walk()))


def _family(statement: Statement, side: int) -> tuple[Distribution, tuple[Term, ...]] | None:
    written = statement.term(side)
    if squared := re.fullmatch(
        r"\\chi(?:\^2_?(.+)|_(.+)\^2)", spelling(statement.chain.sides[side])
    ):
        with suppress(ReadError):
            written = Apply("chi2", (read(squared[1] or squared[2]),))
    return None if written is None else family_of(written)
