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
from derivekit_verify.latex.elaboration import conditions, names, sets
from derivekit_verify.latex.elaboration.context import Context
from derivekit_verify.latex.grammar.phrases import parse
from derivekit_verify.latex.tokens import Token, spelling, split
from derivekit_verify.latex.vocabulary import SIGNS

_SET_SIGNS = {r"\cup", r"\cap", r"\setminus", r"\emptyset", r"\varnothing", r"\Omega", r"\neg"}


def is_event(tokens: list[Token]) -> bool:
    complement = any(a.text == "^" and _is_complement(b) for a, b in pairwise(tokens))
    return (complement and tokens[0].text in "ABCDEF") or _is_about_sets(tokens)


def _is_complement(token: Token) -> bool:
    return spelling(token.items or [token]) in ("c", "C", r"\mathrm{c}", r"\complement")


def _is_about_sets(tokens: list[Token]) -> bool:
    texts = {part.text for token in tokens for part in _ungrouped(token) if not part.words}
    joins_events = texts & {r"\land", r"\lor"} and texts.isdisjoint(SIGNS)
    return bool(texts & _SET_SIGNS or joins_events)


def _ungrouped(token: Token) -> list[Token]:
    return token.items if token.text in ("()", "[]") and token.items[:1] else [token]


def event(tokens: list[Token], context: Context) -> Term:
    """Unions and intersections, as a condition on variables that are 1 when their event occurs."""
    for signs, kind in (((r"\cup", r"\lor"), Or), ((r"\cap", r"\land"), And)):
        if len(runs := split(tokens, *signs)) > 1:
            return kind(tuple(event(run, context) for run in runs))
    if len(runs := split(tokens, r"\setminus")) == 2:
        return And((event(runs[0], context), _opposite(event(runs[1], context))))
    texts = [token.text for token in tokens]
    if texts in ([r"\Omega"], [r"\emptyset"], [r"\varnothing"]):
        return Relation("=", ONE, ONE if texts == [r"\Omega"] else ZERO)
    if texts[-2:-1] == ["^"] and _is_complement(tokens[-1]):
        return _opposite(event(tokens[:-2], context))
    if texts[:1] in ([r"\bar"], [r"\neg"]):
        return _opposite(event(tokens[1:], context))
    if texts in (["()"], ["[]"], ["{}"], [r"\{\}"]):
        inner = tokens[0].items
        stated = any(token.text in SIGNS for token in inner)
        return conditions.condition(parse(inner), context) if stated else event(inner, context)
    return Relation("=", names.variable(names.only_name(parse(tokens), context), context), ONE)


def _opposite(event: Term) -> Term:
    return sets.negated(Token("", 0, 0), event)
