"""Membership of intervals, lists and the usual sets of numbers."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, cast

from derivekit_verify.core.offsets import shifted
from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    And,
    Defined,
    IntegerIn,
    Or,
    Relation,
    Term,
)
from derivekit_verify.latex import expressions
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.tokens import Token, spelling, split

_NEGATED = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

_POSITIVE = {"^+": ">", "_+": ">", "_>0": ">", "^>0": ">", "_++": ">", "_\\ge0": ">=", "_0^+": ">="}

_POSITIVE |= {"^+_0": ">=", "^\\ge0": ">=", "_0": ">=", "^*": ">", "^-": "<", "_<0": "<"}


def conjunction(parts: list[Term]) -> Term:
    flat = [x for part in parts for x in (part.conditions if isinstance(part, And) else (part,))]
    return flat[0] if len(flat) == 1 else And(tuple(flat))


def negated(sign: Token, stated: Term) -> Term:
    if isinstance(stated, Relation):
        return replace(stated, op=cast(Any, _NEGATED[stated.op]))
    if isinstance(stated, And | Or):
        opposite = Or if isinstance(stated, And) else And
        return opposite(tuple(negated(sign, each) for each in stated.conditions))
    if isinstance(stated, IntegerIn) and shifted(stated.lower, 1) == stated.upper:
        return And(tuple(Relation("!=", stated.term, end) for end in stated.children[1:]))
    raise sign.error(r"\notin is understood only with an interval or a short list")


def membership(cursor: Cursor, term: Term) -> Term:
    token = cursor.peek()
    runs = split(token.items, ",")
    if token.text in ("()", "[]", "(]", "[)") and len(runs) == 2:
        lower, upper = (cursor.parse(run, expressions.expression) for run in runs)
        ends = (
            [] if lower == MINUS_OO else [term > lower if token.text[0] == "(" else term >= lower]
        )
        ends += [] if upper == OO else [term < upper if token.text[1] == ")" else term <= upper]
        stated = conjunction([*ends] or [Defined(term)])
        cursor.take()
    elif token.text == r"\{\}":
        stated = finite_set(cursor, term, runs)
        cursor.take()
    elif cursor.accept(r"\mathbb"):
        stated = _number_set(cursor, token, term)
    else:
        raise token.error(r"expected an interval, a list in \{ \}, or a set such as \mathbb{Z}")
    if isinstance(stated, IntegerIn) and stated.upper != OO:
        cursor.scope.ranges.setdefault(term, set()).add((stated.lower, stated.upper))
    if (without := cursor.accept(r"\setminus", r"\backslash")) and cursor.text == r"\{\}":
        removed = finite_set(cursor, term, split(cursor.take().items, ","))
        return conjunction([stated, negated(without, removed)])
    if without:
        raise cursor.unexpected()
    return stated


def _number_set(cursor: Cursor, token: Token, term: Term) -> Term:
    letter = spelling(cursor.argument())
    marks = ""
    while cursor.text in ("^", "_"):
        marks += cursor.text + spelling(cursor.script(cursor.text) or [])
    if letter not in ("R", "Z", "N") or (marks and marks not in _POSITIVE):
        raise token.error("this set is not known")
    sign = _POSITIVE.get(marks)
    if letter == "R":
        return Relation(cast(Any, sign), term, ZERO) if sign else Defined(term)
    if sign == "<":
        return IntegerIn(term, MINUS_OO, -ONE)
    lower = ZERO if sign == ">=" else ONE if sign or letter == "N" else MINUS_OO
    return IntegerIn(term, lower, OO)


def finite_set(cursor: Cursor, term: Term, runs: list[list[Token]]) -> Term:
    gaps = [place for place, run in enumerate(runs) if spelling(run) == r"\dots"]
    values = [
        cursor.parse(run, expressions.expression) for run in runs if spelling(run) != r"\dots"
    ]
    steps = [shifted(a, 1) == shifted(b, 0) for a, b in pairwise(values)]
    if not gaps:
        if steps and all(steps) and all(str(value).lstrip("-").isdigit() for value in values):
            return IntegerIn(term, values[0], values[-1])
        options = tuple(Relation("=", term, value) for value in values)
        return options[0] if len(options) == 1 else Or(options)
    gap = gaps[0]
    if len(gaps) > 1 or gap == 0 or not all(steps[: gap - 1] + steps[gap:]):
        raise runs[gap][0].error("dots are understood only in a list of consecutive integers")
    return IntegerIn(term, values[0], values[-1] if gap < len(values) else OO)
