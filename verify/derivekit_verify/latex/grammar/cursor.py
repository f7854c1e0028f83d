"""A position in one level of the token tree."""

from collections.abc import Callable
from typing import TypeVar

from derivekit_verify.latex.errors import ReadError
from derivekit_verify.latex.grammar.syntax import Fault, Name
from derivekit_verify.latex.tokens import Token
from derivekit_verify.latex.vocabulary import ACCENTS, DIGITS, FONTS, SIGNS

Result = TypeVar("Result")
_WITH_ARGUMENT = ACCENTS | FONTS | {r"\mathrm", r"\boldsymbol", r"\sqrt"}


class Cursor:
    def __init__(self, tokens: list[Token], end: int = 0, depth: int = 0) -> None:
        self.tokens, self.depth = tokens, depth
        self.position = 0
        self._end = Token("", end, end)
        # What has been opened at this level, and so decides where a run ends.
        self.indices: list[str] = []
        self.integrals = 0
        self.bars: list[str] = []
        self.differential: Name | None = None
        self.after_name = -1

    def peek(self, ahead: int = 0) -> Token:
        place = self.position + ahead
        return self.tokens[place] if place < len(self.tokens) else self._end

    @property
    def text(self) -> str:
        return self.tokens[self.position].text if self.position < len(self.tokens) else ""

    def take(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.text in texts else None

    def rest(self) -> list[Token]:
        rest, self.position = self.tokens[self.position :], len(self.tokens)
        return rest

    def over(self, tokens: list[Token]) -> "Cursor":
        end = tokens[-1].end if tokens else self.peek(-1 if self.position else 0).start
        return Cursor(tokens, end, self.depth)

    def attempt(self, rule: Callable[["Cursor"], Result]) -> Result | Fault:
        """What the rule reads. If it fails, the rest of this side of the relation is skipped."""
        token = self.peek()
        try:
            return rule(self)
        except ReadError as error:
            self.skip_side()
            return Fault(token, error)

    def skip_side(self) -> None:
        while self.text and self.text not in SIGNS:
            self.position += 1

    def argument(self) -> list[Token]:
        """A command's argument as TeX sees it: a group in braces, or else one token."""
        if self.text in ("", "^", "_"):
            raise self.peek().error("an argument is missing")
        token = self.take()
        if token.text == "{}":
            return token.items
        if token.text in _WITH_ARGUMENT:
            return [token, self.take()]
        return [token, self.take(), self.take()] if token.text == r"\frac" else [token]

    def script(self, sign: str) -> list[Token] | None:
        """The argument of the `_` or `^` that comes next, if one does."""
        if not self.accept(sign):
            return None
        first, second = self.peek(), self.peek(1)
        if first.text in DIGITS and second.text in DIGITS and first.end == second.start:
            raise second.error(f"only one digit belongs to this {sign}: put the number in braces")
        if first.text in ("()", "[]"):
            raise first.error(f"put what follows this {sign} in braces")
        return self.argument()

    def scripts(self) -> tuple[list[Token] | None, list[Token] | None]:
        """A subscript and a superscript, in either order."""
        below, above = self.script("_"), self.script("^")
        return (self.script("_") if below is None else below), above
