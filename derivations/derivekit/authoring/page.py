"""The record of a derivation while it is being written."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from derivekit.authoring.context import Context
from derivekit.authoring.known import Known
from derivekit.authoring.working import Display, Line, Remark, Step
from derivekit.errors import InputError, Source, caller
from derivekit_verify.binding import quantifiers
from derivekit_verify.claims import Definition, Proportional
from derivekit_verify.definitions import unfold_once
from derivekit_verify.latex import range_latex, sign_latex
from derivekit_verify.proofs import Cite, Obligation
from derivekit_verify.terms import And, Defined, ForAll, Relation, Term

Item = TypeVar("Item")


class Page:
    def __init__(self, name: str, source: Source, context: Context) -> None:
        self.context = context
        self.latest: Known | None = None
        self.open_inductions: dict[object, Source | None] = {}
        self._name = name
        self._source = source
        self._lines: list[Line] = []
        self._layout: list[Remark | tuple[object, list[int]]] = []
        self._count = 0
        self._definition_rows: dict[Term, int] = {}

    def remark(self, text: str) -> None:
        self._layout.append(Remark(text))

    def is_showing(self, owner: object) -> bool:
        """Whether the last thing on the page is a display that belongs to this owner."""
        last = self._layout[-1] if self._layout else None
        return isinstance(last, tuple) and last[0] is owner

    def show(self, owner: object, line: Line) -> int:
        """Add a row to the owner's display, or start a new one. Returns the row's number."""
        if not self.is_showing(owner):
            self._layout.append((owner, []))
        last = self._layout[-1]
        assert isinstance(last, tuple)
        last[1].append(len(self._lines))
        self._lines.append(line)
        return len(self._lines) - 1

    def define(self, owner: object, definition: Definition, reason: str) -> None:
        self.context.assume(definition)
        self._definition_rows[definition.head] = self.show(owner, line_for(definition, reason))

    def by_definition(self, name: Term) -> Known:
        """The equation between a defined name and its meaning."""
        if (meaning := unfold_once(name, self.context.definitions)) is None:
            raise InputError(f"{name} is no result: return a calculation, a line or a defined name")
        statement = Relation("=", name, meaning)
        hypotheses = self.context.bearing_on(statement)
        return Known(statement, hypotheses, page=self, row=self._definition_rows.get(name))

    def claim(
        self,
        owner: object,
        statement: Term,
        line: Line,
        *,
        using: Sequence[Known] = (),
        after: Known | None = None,
        moves: Sequence[Term] = (),
        is_premise: bool = False,
        ignoring: Term | None = None,
        shown_as: Term | None = None,
    ) -> Known:
        """Record a step. It follows from `after`, the line above or a case, without a link."""
        if any(each.lemma is None and each.page is not self for each in using):
            raise InputError("that line belongs to another derivation: cite the derivation itself")
        local = [each for each in (after, *using) if each and each.lemma is None]
        premises = [p for k in local for p in ((k.statement,) if k.is_premise else k.hypotheses)]
        values = [value for move in moves if isinstance(move, Cite) for value in move.values]
        standing = self.context.bearing_on(statement, *premises, *values, ignoring=ignoring)
        claim = _with_value(statement) if is_premise else statement
        obligation = Obligation(claim, unique((*standing, *premises)), tuple(moves))
        self._count += 1
        step = Step(
            f"{self._name}.{self._count}",
            caller() or self._source,
            str(statement if shown_as is None else shown_as),
            obligation,
        )
        cited = unique(
            self._label(each.row) for each in using if each.lemma is None and each.row is not None
        )
        lemmas = unique(each.lemma for each in using if each.lemma)
        row = self.show(owner, replace(line, step=step, cites=cited, lemmas=lemmas))
        self.latest = Known(
            statement,
            unique((*standing, *(h for each in local for h in each.hypotheses))),
            (*unique(s for each in local if each.is_premise for s in each.steps), obligation),
            is_premise,
            self,
            row,
        )
        return self.latest

    def _label(self, row: int) -> str:
        self._lines[row] = replace(self._lines[row], label=f"row{row + 1}")
        return self._lines[row].label

    def finish(self, results: Iterable[Known], goal: Known | None) -> tuple[Display | Remark, ...]:
        """The working, with the results marked and each step barred from leaning on the goal."""
        for source in self.open_inductions.values():
            raise InputError("this induction needs its conclude()", source)
        marked = {each.row for each in results}
        aim = (goal.statement, goal.hypotheses) if goal else None

        def finished(row: int) -> Line:
            line = replace(self._lines[row], is_result=row in marked)
            if line.step is None:
                return line
            obligation = replace(line.step.obligation, goal=aim)
            return replace(line, step=replace(line.step, obligation=obligation))

        return tuple(
            item if isinstance(item, Remark) else Display(tuple(map(finished, item[1])))
            for item in self._layout
        )


def unique(items: Iterable[Item]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(items))


def line_for(statement: Term, reason: str = "", *, gap: bool = False) -> Line:
    """The row that prints a whole statement."""
    ranges, statement = quantifiers(statement)
    if not isinstance(statement, Relation | Proportional | Definition):
        raise InputError(f"expected one equation or inequality, such as Eq(a, b), got {statement}")
    left, right = map(str, statement.children[:2])
    return Line(
        left,
        sign_latex(statement),
        right,
        r",\ ".join(map(range_latex, ranges)),
        reason,
        is_gap=gap,
    )


def _with_value(statement: Term) -> Term:
    """The next line will assume this one, so "neither side has a value" must not count."""
    if isinstance(statement, ForAll):
        return replace(statement, body=_with_value(statement.body))
    if isinstance(statement, Relation):
        return And((statement, Defined(statement.left)))
    return statement
