"""Unions, intersections and complements of events, as conditions."""

from itertools import pairwise

from derivekit_verify.core.terms import (
    ONE,
    ZERO,
    And,
    Or,
    Relation,
    Term,
)
from derivekit_verify.latex import conditions, names, sets
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.tokens import Token, spelling, split
from derivekit_verify.latex.vocabulary import SIGNS

_SET_SIGNS = {r"\cup", r"\cap", r"\setminus", r"\emptyset", r"\varnothing", r"\Omega", r"\neg"}


def is_event(tokens: list[Token]) -> bool:
    complement = any(a.text == "^" and _is_complement(b) for a, b in pairwise(tokens))
    return (complement and tokens[0].text in "ABCDEF") or _is_about_sets(tokens)


def _is_complement(token: Token) -> bool:
    return spelling(token.items or [token]) in ("c", "C", r"\mathrm{c}", r"\complement")


def _is_about_sets(tokens: list[Token]) -> bool:
    texts = {part.text for token in tokens for part in _ungrouped(token)}
    joins_events = texts & {r"\land", r"\lor"} and texts.isdisjoint(SIGNS)
    return bool(texts & _SET_SIGNS or joins_events)


def _ungrouped(token: Token) -> list[Token]:
    return token.items if token.text in ("()", "[]") and token.items[:1] else [token]


def event(cursor: Cursor) -> Term:
    """Unions and intersections, as a condition on variables that are 1 when their event occurs."""
    tokens, cursor.position = list(cursor.tokens), len(cursor.tokens)
    for signs, kind in (((r"\cup", r"\lor"), Or), ((r"\cap", r"\land"), And)):
        if len(runs := split(tokens, *signs)) > 1:
            return kind(tuple(cursor.parse(run, event) for run in runs))
    if len(runs := split(tokens, r"\setminus")) == 2:
        return And((cursor.parse(runs[0], event), _opposite(cursor.parse(runs[1], event))))
    texts = [token.text for token in tokens]
    if texts in ([r"\Omega"], [r"\emptyset"], [r"\varnothing"]):
        return Relation("=", ONE, ONE if texts == [r"\Omega"] else ZERO)
    if texts[-2:-1] == ["^"] and _is_complement(tokens[-1]):
        return _opposite(cursor.parse(tokens[:-2], event))
    if texts[:1] in ([r"\bar"], [r"\neg"]):
        return _opposite(cursor.parse(tokens[1:], event))
    if texts in (["()"], ["[]"], ["{}"], [r"\{\}"]):
        inner = tokens[0].items
        stated = any(token.text in SIGNS for token in inner)
        return cursor.parse(inner, conditions.condition if stated else event)
    return Relation("=", cursor.parse(tokens, names.variable), ONE)


def _opposite(event: Term) -> Term:
    return sets.negated(Token("", 0, 0), event)
