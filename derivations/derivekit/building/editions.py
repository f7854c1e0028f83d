"""From a filled sheet to the body of each edition."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import derivekit_templates as page
from derivekit.authoring.derivation import Derivation
from derivekit.authoring.working import Display, Line
from derivekit.building.gaps import Blanks, spelling
from derivekit.building.links import Links, rewritten
from derivekit.errors import blaming_the_author
from derivekit.sheet.content import Item, Plot, Program, Ready
from derivekit.sheet.questions import Part, Question
from derivekit.sheet.sheet import Filled

Draw = Callable[[Plot], page.Drawing]

LINES_PER_POINT, FEWEST_LINES, MOST_LINES = 3, 5, 24
MOST_ROWS_ON_A_CARD = 8
MOST_SIGNS_IN_A_JOINED_ROW = 30


def compose(filled: Filled, edition: str, draw: Draw) -> page.Blocks:
    kinds = {"handout": _Handout, "solutions": _Solutions, "gaps": _Gaps, "cards": _Cards}
    return kinds[edition](filled, draw).body()


class _Edition:
    """What all editions share. It never looks at an answer."""

    def __init__(self, filled: Filled, draw: Draw) -> None:
        self.filled = filled
        self.draw = draw
        self.links = Links(filled)
        self.printed: set[Derivation] = set()

    def body(self) -> page.Blocks:
        raise NotImplementedError

    def response(self, part: Part) -> page.Blocks:
        """What follows a question or part: room to work, or its answer."""
        raise NotImplementedError

    def entries(self) -> page.Blocks:
        blocks: list[page.Block] = []
        for entry in self.filled.contents.entries:
            blocks += (
                [self.question(entry)] if isinstance(entry, Question) else self.blocks([entry])
            )
        return tuple(blocks)

    def question(self, question: Question) -> page.Question:
        body = self.blocks([*question.asked, *question.hints])
        for part in question.parts:
            inside = self.blocks([*part.asked, *part.hints]) + self.response(part)
            body += (page.Part(inside, part.points, self.links.of_part(part)),)
        body += self.response(question)
        return page.Question(question.title, body, question.points, self.links.of_part(question))

    def blocks(self, items: Iterable[Item]) -> page.Blocks:
        return tuple(block for item in items for block in self.item(item))

    def item(self, item: Item) -> page.Blocks:
        match item:
            case Ready():
                return item.blocks
            case Program():
                return (item.block,)
            case Plot():
                return (page.Figure(self.draw(item), item.alt, item.caption, item.label),)
        if item in self.printed:
            return (page.Paragraph(("See ", page.Ref(self.links.of(item)), ".")),)
        self.printed.add(item)
        return self.working(item, self.links.of(item))

    def working(self, derivation: Derivation, result_label: str | None) -> page.Blocks:
        rows = iter(self.shown(derivation, self.rows(derivation, result_label)))
        blocks: list[page.Block] = []
        for piece in derivation.working:
            if isinstance(piece, Display):
                blocks.append(_chain([(line, next(rows)) for line in piece.lines]))
            else:
                with blaming_the_author(derivation.source):
                    blocks += page.paragraphs(piece.text)
        return tuple(blocks)

    def shown(self, derivation: Derivation, rows: list[page.Row]) -> Sequence[page.Row | page.Gap]:
        return rows

    def rows(self, derivation: Derivation, result_label: str | None) -> list[page.Row]:
        lines = derivation.lines
        labels = {line.label: f"{self.links.of(derivation)} {line.label}" for line in lines}
        results = [line for line in lines if line.is_result] or lines
        last = results[-1] if lines and result_label else None
        if last and result_label:
            labels[last.label] = result_label

        def row(line: Line) -> page.Row:
            cited = [*(labels[each] for each in line.cites), *map(self.links.of, line.lemmas)]
            with blaming_the_author(line.step.source if line.step else derivation.source):
                reason = _with_links(page.inlines(line.reason), cited)
            return page.Row(
                left=line.left,
                relation=line.relation,
                right=line.right,
                qualifier=(page.Math(line.qualifier),) if line.qualifier else (),
                reason=reason,
                result=line.is_result,
                label=labels[line.label] if line.label or line is last else None,
            )

        return [row(line) for line in lines]

    def lemmas(
        self, heading: str, needed: Iterable[Derivation], show: Callable[[Derivation], page.Blocks]
    ) -> page.Blocks:
        blocks: list[page.Block] = []
        for lemma in needed:
            with blaming_the_author(lemma.source):
                title = page.inlines(lemma.title)
            blocks.append(page.Lemma(title, show(lemma), self.links.of(lemma)))
        return (page.Heading((heading,)), *blocks) if blocks else ()


class _Handout(_Edition):
    def body(self) -> page.Blocks:
        body = self.entries()
        present = {getattr(node, "label", None) for node in page.walk(body) if _is_target(node)}
        given: dict[Derivation, None] = {}

        def within_reach(node: object) -> object:
            if not isinstance(node, page.Ref) or node.label in present:
                return node
            if holder := self.links.holders.get(node.label):
                return page.Ref(self.links.of_part(holder))
            if lemma := self.links.derivations.get(node.label):
                given[lemma] = None
            return node

        body = rewritten(body, within_reach)
        return body + self.lemmas("Results that you may use", given, _statement)

    def response(self, part: Part) -> page.Blocks:
        usual = min(max(int(LINES_PER_POINT * (part.points or 0)), FEWEST_LINES), MOST_LINES)
        has_parts = isinstance(part, Question) and part.parts
        lines = part.room if part.room is not None else 0 if has_parts else usual
        return (page.Space(lines),) if lines else ()


class _Solutions(_Edition):
    def body(self) -> page.Blocks:
        return self.entries() + self.lemmas("Lemmas", self.links.lemmas, self.proof)

    def proof(self, lemma: Derivation) -> page.Blocks:
        return self.working(lemma, None)

    def response(self, part: Part) -> page.Blocks:
        return (page.Solution(self.blocks(part.answered)),) if part.answered else ()


class _Gaps(_Solutions):
    def __init__(self, filled: Filled, draw: Draw) -> None:
        super().__init__(filled, draw)
        solutions = _Solutions(filled, draw).body()
        self.blanks = Blanks(self.links.answers, self.links.lemmas, solutions)

    def body(self) -> page.Blocks:
        return self.blanks.scrubbed(super().body())

    def shown(self, derivation: Derivation, rows: list[page.Row]) -> Sequence[page.Row | page.Gap]:
        return self.blanks.applied(derivation, rows)


class _Cards(_Edition):
    def body(self) -> page.Blocks:
        cards = tuple(
            card
            for entry in self.filled.contents.entries
            if isinstance(entry, Question)
            for card in self.cards(entry)
        )
        return rewritten(cards, self.links.standing_alone)

    def cards(self, question: Question) -> Iterator[page.Card]:
        title = (page.Paragraph((page.Strong(question.title),)),) if question.title else ()
        for part in (*question.parts, question):
            if back := part.on_card or part.answered:
                asked = [*question.asked, *(() if part is question else part.asked)]
                yield page.Card(title + self.side(asked), self.side(back))

    def side(self, items: list[Item]) -> page.Blocks:
        rows = sum(len(item.lines) for item in items if isinstance(item, Derivation))
        blocks: list[page.Block] = []
        for item in items:
            if not isinstance(item, Derivation):
                blocks += self.item(item)
            else:
                is_short = rows <= MOST_ROWS_ON_A_CARD
                blocks += self.working(item, None) if is_short else _statement(item)
        return tuple(blocks)


def _chain(rows: list[tuple[Line, page.Row | page.Gap]]) -> page.Chain:
    """Short arithmetic runs on at the end of the row above, and only its last value is boxed."""
    joined: list[page.Row | page.Gap] = []
    for line, row in rows:
        above = joined[-1] if joined and line.runs_on else None
        if (
            isinstance(above, page.Row)
            and isinstance(row, page.Row)
            and not (above.result or above.qualifier or row.reason or (above.label and row.label))
            and len(spelling(above.right + row.right).split()) <= MOST_SIGNS_IN_A_JOINED_ROW
        ):
            value = rf"\boxed{{{row.right}}}" if row.result else row.right
            right = f"{above.right} {row.relation} {value}"
            joined[-1] = replace(above, right=right, label=above.label or row.label)
        else:
            joined.append(row)
    return page.Chain(tuple(joined))


def _statement(derivation: Derivation) -> page.Blocks:
    return (page.Display(str(derivation.statement)),)


def _is_target(node: object) -> bool:
    return not isinstance(node, page.Ref)


def _with_links(reason: page.Prose, labels: list[str]) -> page.Prose:
    for position, label in enumerate(dict.fromkeys(labels)):
        joint = " and " if position else ", by " if reason else "by "
        reason += (joint, page.Ref(label))
    return reason
