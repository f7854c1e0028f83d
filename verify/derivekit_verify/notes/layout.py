"""The relation signs of a display."""

from collections.abc import Iterator, Sequence

from derivekit_verify.latex.errors import ReadError
from derivekit_verify.latex.tokens import Token, tokenize
from derivekit_verify.notes.pieces import Display, Finding, Piece


def _signs(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.text.startswith(r"\begin"):
            yield from _signs(token.items)
        elif token.text == "=":
            yield token


def check_document(pieces: Sequence[Piece]) -> list[Finding]:
    found = []
    for piece in pieces:
        if isinstance(piece, Display):
            try:
                signs = list(_signs(tokenize(piece.text)))
            except ReadError:
                continue
            found += [Finding(piece, s.start, s.end, "=", piece.text, "unread", "not read") for s in signs]
    return found
