"""From text to a tree of tokens, in which every pair of brackets is one token."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derivekit_verify.latex import vocabulary as words
from derivekit_verify.latex.errors import MATRICES, ReadError

MAX_LENGTH = 20_000
MAX_NESTING = 32

_TOKEN = re.compile(
    r"\s+|%[^\n]*|\\(?:begin|end)\s*\{[^{}]*\}|\\(?:operatorname|tag|hspace)\*"
    r"|\\\\(?:\*?\[[-\d.]+\s*[a-z]{2}\])?|\\[a-zA-Z]+|\\.|:=|=:|<=|>=|\.\.\.|.",
    re.DOTALL,
)
_ANY_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_CLOSERS = {"(": ")]", "[": "])", "{": "}", r"\{": [r"\}"], r"\lvert": [r"\rvert"]}
_CLOSERS |= {r"\lfloor": [r"\rfloor"], r"\lceil": [r"\rceil"], r"\langle": [r"\rangle"]}
_ALL_CLOSERS = {closer for closers in _CLOSERS.values() for closer in closers}
_BARS = {r"\lvert": "|", r"\rvert": "|"}
_CAUSES = {
    "": "something is missing here",
    "|": "this | is never closed",
    r"\pm": r"\pm stands for two statements: write them separately",
    r"\dots": "the pattern that these dots continue is not clear",
    r"\top": MATRICES,
    r"\|": "norms are not supported",
    r"\|\|": "norms are not supported",
}


@dataclass(slots=True)
class Token:
    """A character or command in its usual spelling, or a group.

    A group's `text` is its opening and closing bracket, such as `()` or `(]`, or `\\begin{name}`.
    `words` holds the argument of `\\text`. `spaced` is true after an explicit space such as `\\,`.
    """

    text: str
    start: int
    end: int
    spaced: bool = False
    items: list["Token"] = field(default_factory=list)
    words: str = ""

    def error(self, cause: str) -> ReadError:
        return ReadError(cause, self.start + 1)

    def unexpected(self) -> ReadError:
        if self.words:
            return self.error("words are not understood here")
        if "matrix" in self.text:
            return self.error(MATRICES)
        return self.error(_CAUSES.get(self.text, f"{self.text} is not understood here"))

    def walk(self) -> Iterator["Token"]:
        yield self
        for item in self.items:
            yield from item.walk()


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise ReadError(f"a formula may have at most {MAX_LENGTH:,} characters", MAX_LENGTH + 1)
    return _nest(_visible(_scan(text)))


def split(tokens: Sequence[Token], *separators: str) -> list[list[Token]]:
    """The runs of tokens between separators that stand at the top level."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in separators:
            runs.append([])
        else:
            runs[-1].append(token)
    return runs


def spelling(tokens: Sequence[Token]) -> str:
    """LaTeX for the tokens that does not depend on how they were spaced or spelt."""
    text = ""
    for token in tokens:
        if token.text == r"\text":
            piece = rf"\text{{{token.words}}}"
        elif token.items or token.text in ("{}", "()", "[]"):
            middle = len(token.text) // 2
            piece = token.text[:middle] + spelling(token.items) + token.text[middle:]
        else:
            piece = token.text
        gap = " " if piece[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", text) else ""
        text += gap + piece
    return text


def _scan(text: str) -> Iterator[Token]:
    position = 0
    while found := _TOKEN.match(text, position):
        piece, start, position = found.group(), found.start(), found.end()
        piece = words.USUAL_SPELLING.get(piece, piece)
        if piece.isspace() or piece[0] == "%":
            continue
        if piece == r"\text" or piece in words.INVISIBLE_WITH_ARGUMENT:
            argument, position = _raw_argument(text, position)
            if piece == r"\text" and argument.strip():
                yield Token(piece, start, position, words=" ".join(argument.split()))
        elif piece.startswith((r"\begin", r"\end")):
            yield Token("".join(piece.split()), start, position)
        elif piece.startswith("\\\\"):
            yield Token("\\\\", start, position)
        elif piece.isascii() or piece in words.INVISIBLE:
            yield Token(piece, start, position)
        else:
            yield from (Token(each, start, position) for each in _spelt_out(piece))


def _raw_argument(text: str, position: int) -> tuple[str, int]:
    start = len(text) - len(text[position:].lstrip())
    if not text.startswith("{", start):
        raise ReadError("expected an argument in braces", start + 1)
    depth = 0
    for brace in _ANY_BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace.group(), 0)
        if depth == 0:
            return text[start + 1 : brace.start()], brace.end()
    raise ReadError("this { is never closed", start + 1)


def _spelt_out(character: str) -> list[str]:
    """The tokens for a character such as ², ᵢ, ŷ, ℝ or an italic 𝜃."""
    if character in words.BLACKBOARD:
        return [r"\mathbb", words.BLACKBOARD[character]]
    if len(character) > 1 or "BOLD" in unicodedata.name(character, ""):
        return [character]
    plain = [words.USUAL_SPELLING.get(c, c) for c in unicodedata.normalize("NFKD", character)]
    kind = unicodedata.decomposition(character).partition(" ")[0]
    if kind in ("<super>", "<sub>"):
        return [kind, *plain]
    if kind == "<fraction>" and len(plain) == 3:
        return [r"\frac", plain[0], plain[2]]
    return plain


def _visible(tokens: Iterator[Token]) -> list[Token]:
    """Drop what only affects appearance, and turn Unicode scripts and accents into LaTeX's."""
    kept: list[Token] = []
    spaced, script = False, ""
    for token in tokens:
        text = token.text
        if text in ("<super>", "<sub>"):
            opening = [] if script == text else ["^" if text == "<super>" else "_", "{"]
            if script == text:
                kept.pop()
            inner = next(tokens).text
            kept += [Token(each, token.start, token.end) for each in (*opening, inner, "}")]
        elif text in words.COMBINING and kept:
            kept.insert(-1, Token(words.COMBINING[text], kept[-1].start, token.end))
        elif text in words.SPACES:
            spaced = True
        elif text == "=" and kept and kept[-1].text == r"\not":
            kept[-1] = Token(r"\ne", kept[-1].start, token.end)
        elif text not in words.INVISIBLE and text not in words.SIZES:
            token.spaced, spaced = spaced, False
            kept.append(token)
        script = text
    return kept


def _nest(tokens: list[Token]) -> list[Token]:
    stack = [Token("", 0, 0)]
    sized = [False]
    stream = iter(tokens)
    for token in stream:
        text, group = token.text, stack[-1]
        if text in (r"\left", r"\right"):
            if (bracket := next(stream, None)) is None:
                raise token.error(f"{text} needs a bracket after it")
            token.text, token.end = bracket.text, bracket.end
        if text == r"\left" or text in _CLOSERS or text.startswith(r"\begin{"):
            if len(stack) > MAX_NESTING:
                raise token.error(f"brackets may be nested at most {MAX_NESTING} deep")
            group.items.append(token)
            stack.append(token)
            sized.append(text == r"\left")
        elif text == r"\right" or text in _ALL_CLOSERS or text.startswith(r"\end{"):
            _close(group, token, sized.pop() == (text == r"\right"), text == r"\right")
            stack.pop()
        else:
            group.items.append(token)
    if len(stack) > 1:
        raise stack[-1].error(f"this {stack[-1].text} is never closed")
    return stack[0].items


def _close(group: Token, closer: Token, same_kind: bool, sized: bool) -> None:
    if not group.text:
        raise closer.error(f"this {closer.text} closes nothing")
    environment = closer.text.replace(r"\end{", r"\begin{") == group.text != closer.text
    fits = environment or closer.text in list(_CLOSERS.get(group.text, ())) or (sized and same_kind)
    if not fits:
        raise closer.error(f"this {closer.text} does not close the {group.text} before it")
    if not environment:
        group.text = _BARS.get(group.text, group.text) + _BARS.get(closer.text, closer.text)
    group.end = closer.end
    if group.items and (font := words.OLD_FONTS.get(group.items[0].text)):
        inner = Token("{}", group.start, group.end, items=group.items[1:])
        group.items = [Token(font, group.start, group.start), inner]
