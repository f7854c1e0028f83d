"""A position in one level of the token tree."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from derivekit_verify.core.terms import Term
from derivekit_verify.latex.errors import ReadError
from derivekit_verify.latex.scope import Scope
from derivekit_verify.latex.tokens import Token, spelling
from derivekit_verify.latex.vocabulary import ACCENTS, DIGITS, FONTS

Result = TypeVar("Result")
_WITH_ARGUMENT = ACCENTS | FONTS | {r"\mathrm", r"\boldsymbol", r"\sqrt"}
_CAUSES = {
    r"\pm": r"\pm stands for two statements: write them separately",
    r"\dots": "the pattern that these dots continue is not clear",
    r"\top": "vectors and matrices are not supported",
    r"\|": "norms are not supported",
    r"\|\|": "norms are not supported",
    r"\text": "words are not understood here",
}


class Cursor:
    def __init__(self, tokens: Sequence[Token], scope: Scope, end: int, depth: int = 0) -> None:
        self.tokens, self.scope, self.depth = tokens, scope, depth
        self.position = 0
        self.in_arguments = False
        self.enclosing: tuple[str, ...] = ()
        self._end = Token("", end, end)
        # What has been opened at this level, and so decides where a product ends.
        self.indices: list[str] = []
        self.integrals = 0
        self.bars = 0
        self.differential: Term | None = None
        # Where the last `|_a^b` with no opening bracket ended.
        self.after_bar = -1

    def peek(self, ahead: int = 0) -> Token:
        place = self.position + ahead
        return self.tokens[place] if place < len(self.tokens) else self._end

    @property
    def text(self) -> str:
        return self.peek().text

    def take(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.text in texts else None

    def expect(self, *texts: str) -> Token:
        if self.text not in texts:
            raise self.peek().error(f"expected {texts[0]}")
        return self.take()

    def over(self, tokens: Sequence[Token]) -> "Cursor":
        end = tokens[-1].end if tokens else self.peek(-1 if self.position else 0).start
        inner = Cursor(tokens, self.scope, end, self.depth)
        inner.in_arguments, inner.enclosing = self.in_arguments, (*self.enclosing, *self.indices)
        return inner

    def parse(self, tokens: Sequence[Token], rule: Callable[["Cursor"], Result]) -> Result:
        """Read other tokens by a rule that must use them all."""
        inner = self.over(tokens)
        result = rule(inner)
        if inner.text:
            raise inner.unexpected()
        return result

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

    def unexpected(self) -> ReadError:
        token = self.peek()
        if not token.text:
            return token.error("something is missing here")
        if "matrix" in token.text:
            return token.error(_CAUSES[r"\top"])
        shown = token.text if token.items else spelling([token])
        return token.error(_CAUSES.get(token.text, f"{shown} is not understood here"))
