"""Letters that run together as a word, such as `exp` or `TP`, and so are hardly a product."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.tokens import Token, spelling

_FUNCTION_WORDS = {"ln", "log", "exp", "sin", "cos", "tan", "tanh", "sqrt", "max", "min"}


def _run(tokens: Sequence[Token], start: int) -> str:
    end = start
    while end < len(tokens) and tokens[end].text.isalpha():
        if end > start and tokens[end].start != tokens[end - 1].end:
            break
        end += 1
    return spelling(tokens[start:end]).replace(" ", "")


def refuse_bare_function(cursor: Cursor) -> None:
    if (word := _run(cursor.tokens, cursor.position)) in _FUNCTION_WORDS:
        raise cursor.peek().error(rf"write \{word} for the function, or space out the letters")


def _runs(tokens: Sequence[Token]) -> Iterator[str]:
    place = 0
    while place < len(tokens):
        yield from _runs(tokens[place].items)
        yield (word := _run(tokens, place))
        place += len(word) or 1


def acronym(formulas: Sequence[Sequence[Token]]) -> str | None:
    """One of two runs of capitals, like `TP` and `FP`, that share a letter which is never alone."""
    words = {word for tokens in formulas for word in _runs(tokens)}
    capitals = sorted(word for word in words if len(word) > 1 and word.isupper())
    for one, other in combinations(capitals, 2):
        letters = {*one} | {*other}
        if {*one} != {*other} and {*one} & {*other} and letters.isdisjoint(words):
            return one
    return None
