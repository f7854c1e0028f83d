"""The formulas and words that stand near a statement."""

import re
from functools import cached_property

from derivekit_verify.core.binding import Name, free_names
from derivekit_verify.core.terms import (
    ONE,
    Indexed,
    Symbol,
    Term,
)
from derivekit_verify.notes.equations import AHEAD, BEHIND
from derivekit_verify.notes.notation import Notation
from derivekit_verify.notes.statements import Statement
from derivekit_verify.notes.survey import Document

_MOST_STATEMENTS = 4 * BEHIND


class Surroundings:
    def __init__(self, document: Document, statement: Statement) -> None:
        self.document, self.statement = document, statement
        self.notation: Notation = document.notations[statement.section]
        self._said: dict[str, bool] = {}

    @cached_property
    def section(self) -> list[Statement]:
        """This statement, the rest of its display, then those before and after, nearest first."""
        every, here = self.document.statements, self.statement
        before = every[max(0, here.order - _MOST_STATEMENTS) : here.order][::-1]
        after = every[here.order + 1 : here.order + _MOST_STATEMENTS]
        own = [each for each in after if each.piece is here.piece]
        return [
            each
            for each in (here, *own, *before, *after[len(own) :])
            if each.section == here.section and -AHEAD <= here.place - each.place <= BEHIND
        ]

    @cached_property
    def _prose(self) -> str:
        return " ".join(
            dict.fromkeys(
                text
                for each in self.section
                for text in (each.lead, each.tail, *(s.words for s in each.chain.signs))
            )
        )

    def says(self, pattern: str, nearby: bool = False) -> bool:
        """Whether the section's prose, or only what leads to this statement, has the words."""
        if nearby:
            return bool(re.search(pattern, self.statement.lead, re.IGNORECASE))
        if pattern not in self._said:
            self._said[pattern] = bool(re.search(pattern, self._prose, re.IGNORECASE))
        return self._said[pattern]

    def quotes(self, pattern: str) -> set[str]:
        """What the pattern's group matches anywhere in the section's prose."""
        return set(re.findall(pattern, self._prose))

    @cached_property
    def terms(self) -> list[Term]:
        return [term for each in self.section for term in each.terms]

    @cached_property
    def names(self) -> frozenset[Name]:
        return frozenset().union(*map(free_names, self.terms))

    def range_of(self, index: Term) -> tuple[Term, Term] | None:
        """The limits that this letter has as an index elsewhere, the widest if they differ."""
        known = self.notation.scope.ranges.get(index, ())
        limits = sorted(known, key=lambda pair: (pair[0] != ONE, len(str(pair[1])), str(pair)))
        if not limits:
            return None
        lower, upper = map(self.notation.normal, limits[0])
        return lower, upper

    def length_of(self, sequence: str) -> Term:
        for part in (part for term in self.terms for part in term.walk()):
            if not isinstance(part, Indexed) or part.name != sequence:
                continue
            if len(part.indices) == 1 and (limits := self.range_of(part.indices[0])):
                return limits[1]
        return Symbol("n")
