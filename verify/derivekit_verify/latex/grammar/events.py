"""Events joined by the signs of sets."""

from derivekit_verify.latex.errors import MAX_DEPTH, TOO_DEEP
from derivekit_verify.latex.grammar import phrases
from derivekit_verify.latex.grammar.cursor import Cursor
from derivekit_verify.latex.grammar.syntax import Events, Phrase
from derivekit_verify.latex.tokens import Token, spelling, split
from derivekit_verify.latex.vocabulary import SET_SIGNS


def is_event(tokens: list[Token]) -> bool:
    """Whether the tokens join events by the signs of sets."""
    if not SET_SIGNS.isdisjoint(texts := [each.text for each in tokens]):
        return r"\in" not in texts
    if not 0 < len(tokens) < 4 or (texts[0].isalpha() and texts[-1] in ("()", "[]")):
        return False
    return any(is_event(each.items) for each in tokens if each.text in ("()", "{}", "[]"))


def event(outer: Cursor, tokens: list[Token]) -> Phrase:
    cursor, texts = outer.over(tokens), [each.text for each in tokens]
    cursor.depth += 1
    if cursor.depth > MAX_DEPTH:
        raise cursor.peek().error(TOO_DEEP)
    signs = {r"\cup", r"\cap", r"\setminus"}.intersection(texts)
    if len(signs) > 1:
        raise tokens[0].error("add brackets to say which sign of sets comes first")
    if signs:
        parts = [event(cursor, part) for part in split(tokens, *signs)]
        return Events(tokens, signs.pop(), parts)
    if cursor.text in (r"\bigcup", r"\bigcap"):
        return _of_all(cursor)
    if cursor.text == r"\neg" or (cursor.text == r"\bar" and len(tokens) == 2):
        return Events(tokens, r"\neg", [event(cursor, tokens[1:])])
    if spelling(tokens[-2:]).replace("{", "").replace("}", "") in ("^c", "^C", r"^\complement"):
        return Events(tokens, r"\neg", [event(cursor, tokens[:-2])])
    if texts in ([r"\emptyset"], [r"\Omega"]):
        return Events(tokens, texts[0], [])
    if len(tokens) == 1 and tokens[0].items:
        return event(cursor, tokens[0].items)
    return phrases.phrase(cursor, tokens)


def _of_all(cursor: Cursor) -> Events:
    sign = cursor.take()
    below, above = cursor.scripts()
    index, *start = split(below or [], "=")
    if len(start) != 1 or not above:
        raise sign.error(f"{sign.text} needs limits such as _{{i=1}}^{{n}}")
    limits = [phrases.operand(cursor, each) for each in (index, start[0], above)]
    return Events(cursor.tokens, sign.text, [*limits, event(cursor, cursor.rest())])
