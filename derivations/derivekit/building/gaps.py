"""Which lines the gaps edition blanks, and the removal of whatever would give them away."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import derivekit_templates as page
from derivekit.authoring.derivation import Derivation
from derivekit.authoring.working import Display, Line
from derivekit.building.links import rewritten

BLANK = r"\underline{\qquad\qquad}"
# A shorter formula, such as `N_k`, turns up everywhere and tells nothing by doing so.
TELLING_LENGTH = 5

_LAYOUT = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|q?quad)\b|\\[,;:! ]|[~&]")
_NUMERIC_FRACTION = re.compile(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")
_TOKEN = re.compile(r"\\[a-zA-Z]+|\d+(?:\.\d+)?|\S")
_NUMBER = re.compile(r" (- )?[\d.]+ (/ \d+ )?")


def spelling(latex: str) -> str:
    """Tokens between spaces and without layout, so that one formula can be sought in another."""
    plain = _NUMERIC_FRACTION.sub(r" \1/\2 ", _LAYOUT.sub(" ", latex))
    tokens = " ".join(_TOKEN.findall(re.sub(r"\\[dt]frac", r"\\frac", plain)))
    return " " + re.sub(r"\{ (\S+) \}", r"\1", tokens) + " "


class _Row(NamedTuple):
    """A line, whether a gap in its place keeps the left side, and the sides that a gap hides."""

    line: Line
    keeps_left: bool
    hidden: list[str]


class _Secret(NamedTuple):
    text: str
    derivation: Derivation
    position: int

    def is_in(self, text: str) -> bool:
        """A long formula counts wherever it stands; a number, only as one side of an equation."""
        if self.text not in text or _is_long(self.text):
            return self.text in text
        is_number = _NUMBER.fullmatch(self.text) and self.text not in (" 0 ", " 1 ")
        return bool(is_number) and (" / " in self.text or self.text in _sides(text))


class Blanks:
    """`exercises` are derivations in answers, and `solutions` is the page with nothing blanked."""

    def __init__(
        self, exercises: list[Derivation], lemmas: list[Derivation], solutions: page.Blocks
    ) -> None:
        self._rows = {each: list(_rows_of(each)) for each in (*exercises, *lemmas)}
        questions = rewritten(solutions, lambda node: "" if _is_answer(node) else node)
        self._asked, self._printed = _all_text(questions), _all_text(solutions)
        self._chosen: dict[Derivation, list[int]] = {}
        self._secrets: list[_Secret] = []
        for derivation, rows in self._rows.items():
            chosen = [position for position, row in enumerate(rows) if row.line.is_gap]
            if not chosen and derivation in exercises and any(row.line.is_result for row in rows):
                chosen = self._by_default(rows)
            self._chosen[derivation] = chosen
            self._secrets += [
                _Secret(text, derivation, position)
                for position in chosen
                for text in rows[position].hidden
            ]
        blanked = [self._rows[each.derivation][each.position].line for each in self._secrets]
        sides = (line.right for line in blanked if _is_long(spelling(line.right)))
        self._long_sides = sorted(dict.fromkeys(sides), key=len, reverse=True)
        # `N = λ` has no long side, but a reason that says `λ = N` gives it away.
        self._equations = {
            spelling(f"{first} = {second}")
            for line in blanked
            if line.left and line.relation == "="
            for first, second in ((line.left, line.right), (line.right, line.left))
        }

    def _by_default(self, rows: Sequence[_Row]) -> list[int]:
        """Every other step that is printed nowhere else or, if there is none, the last step."""
        steps = {at: row.hidden for at, row in enumerate(rows) if row.line.step}
        chosen: list[int] = []
        for at, hidden in steps.items():
            is_unique = all(self._printed.count(text) == 1 for text in hidden if _is_long(text))
            if is_unique and any(map(_is_long, hidden)) and not rows[at].line.is_result:
                chosen += [at] * (at - 1 not in chosen)
        # A repeated step is a last resort, for a sheet that has no other derivation to blank.
        seen = self._asked if len(self._rows) == 1 else self._printed
        allowed = 0 if len(self._rows) == 1 else 1
        spare = [
            at
            for at, hidden in steps.items()
            if all(seen.count(text) <= allowed for text in hidden if allowed or _is_long(text))
        ]
        return chosen or spare[-1:]

    def applied(self, derivation: Derivation, rows: list[page.Row]) -> list[page.Row | page.Gap]:
        if derivation not in self._rows:
            return [*rows]
        return [self._blanked(derivation, position, row) for position, row in enumerate(rows)]

    def _blanked(self, derivation: Derivation, position: int, row: page.Row) -> page.Row | page.Gap:
        def repeats(latex: str) -> bool:
            return self._repeats(derivation, position, spelling(latex))

        if position in self._chosen[derivation]:
            keeps_left = self._rows[derivation][position].keeps_left
        elif not repeats(f"{row.left} {row.relation} {row.right}"):
            return row
        else:
            # A row that only builds on a blanked line loses that part and keeps the rest.
            right = row.right
            for latex in self._long_sides:
                right = right.replace(latex, BLANK)
            is_legible = right != BLANK and right.count(BLANK) == 1
            if is_legible and not repeats(f"{row.left} {row.relation} {right}"):
                return replace(row, right=right)
            keeps_left = True
        if keeps_left and not repeats(row.left):
            return page.Gap(left=row.left, relation=row.relation, label=row.label)
        return page.Gap(label=row.label)

    def _repeats(self, derivation: Derivation, position: int, text: str) -> bool:
        line = self._rows[derivation][position].line
        for secret in self._secrets:
            if secret.text not in text:
                continue
            if secret.derivation is not derivation:
                if secret.is_in(text):
                    return True
            # The rows above a gap are what the student works from, so they may hold a part of it.
            elif position > secret.position and (
                secret.is_in(text) or (line.is_result and secret.text in _sides(text))
            ):
                return True
        return False

    def scrubbed(self, body: page.Blocks) -> page.Blocks:
        """Blank each repeat in answers and lemmas. Questions stay as their author wrote them."""
        return rewritten(body, lambda n: rewritten(n, self._scrub) if _is_answer(n) else n)

    def _scrub(self, node: Any) -> Any:
        match node:
            case page.Math(latex) | page.Display(latex) if self._tells(latex):
                left, equals, _ = latex.partition("=")
                is_safe = equals and not self._tells(left) and _is_balanced(left)
                return replace(node, latex=f"{left}= {BLANK}" if is_safe else BLANK)
            case str(text) | page.Code(text) if self._tells(text):
                return " … "
            case page.Figure() if self._tells(node.alt):
                # A picture whose description gives the line away must show it too.
                return page.Display(BLANK, label=node.label)
            case page.Listing(code, output) if self._tells(f"{code}\n{output}"):
                return page.Display(BLANK) if self._tells(code) else page.Listing(code)
        return node

    def _tells(self, latex: str) -> bool:
        text = spelling(latex)
        return text in self._equations or any(
            secret.is_in(text) for secret in self._secrets if secret.text in text
        )


def _rows_of(derivation: Derivation) -> Iterator[_Row]:
    known = {""}
    for piece in derivation.working:
        lines = piece.lines if isinstance(piece, Display) else ()
        for position, line in enumerate(lines):
            # The left side stays if it names what is worked out, and is not itself the step's work.
            is_continued = position + 1 < len(lines) and not lines[position + 1].left
            sets_a_task = is_continued or (position == 0 and _is_long(spelling(line.right)))
            keeps_left = sets_a_task or line.left in known or not _is_long(spelling(line.left))
            new = [side for side in (line.left, line.right) if side not in known]
            yield _Row(line, keeps_left, list(map(spelling, [line.right] if keeps_left else new)))
            known |= {line.left, line.right}


def _sides(text: str) -> list[str]:
    return re.split(r"(?<= )(?:[=<>]|\\(?:approx|propto|leq?|geq?))(?= )", text.rstrip(" .,") + " ")


def _is_long(text: str) -> bool:
    return len(text.split()) >= TELLING_LENGTH


def _is_balanced(latex: str) -> bool:
    pairs = (("{", "}"), (r"\left", r"\right"), (r"\begin", r"\end"))
    return all(latex.count(opening) == latex.count(closing) for opening, closing in pairs)


def _is_answer(node: object) -> bool:
    return isinstance(node, page.Solution | page.Lemma)


def _all_text(blocks: page.Blocks) -> str:
    return "\n".join(map(spelling, _strings(blocks)))


def _strings(blocks: page.Blocks) -> Iterator[str]:
    return (node for node in page.walk(blocks) if isinstance(node, str))
