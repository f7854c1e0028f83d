"""Sums, products, maxima and limits: an operator, a variable with its range, and a body."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from derivekit_verify.conventions import may_be_fraction, plainly_counts
from derivekit_verify.core.terms import (
    ONE,
    OO,
    ZERO,
    Cases,
    Extreme,
    Function,
    Indexed,
    IntegerIn,
    Limit,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
)
from derivekit_verify.latex import conditions, expressions, names
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.tokens import Token, spelling, split
from derivekit_verify.latex.vocabulary import SIGNS

_APPROACHES: dict[str, Literal["", "+", "-"]] = {r"\to": "", r"\downarrow": "+", r"\uparrow": "-"}
_APPROACHES |= {r"\searrow": "+", r"\nearrow": "-"}


@dataclass
class _Range:
    index: Term
    lower: Term
    upper: Term
    excluded: Term | None = None
    # Whether the way that it is written shows it to be of integers.
    is_counted: bool = False


def as_bound(variable: Term, body: Term) -> tuple[Term, Symbol]:
    """The body and a symbol to bind in it, where the variable may be written like `x_1`."""
    if isinstance(variable, Symbol):
        return body, variable
    symbol = Symbol(str(variable))

    def renamed(term: Term) -> Term:
        return symbol if term == variable else term.map(renamed)

    return renamed(body), symbol


def bound_variable(cursor: Cursor) -> Term:
    found = names.written(cursor)
    if found.exponent is not None or found.bold:
        raise found.token.error("expected a plain variable")
    cursor.scope.alone.add(found.key)
    if not found.indices:
        cursor.scope.letters.update({found.name} & {"e", r"\pi"})
    return found.variable()


def binds_again(cursor: Cursor, ahead: int) -> bool:
    """Whether the next sum or product has the index of one that is still open."""
    if cursor.peek(ahead).text not in (r"\sum", r"\prod"):
        return False
    scripts = cursor.over(cursor.tokens[cursor.position + ahead + 1 : cursor.position + ahead + 7])
    return _index_text(scripts.scripts()[0] or []) in cursor.indices


def _index_text(below: list[Token]) -> str:
    runs = split(below, "=", r"\in", r"\ne", r"\le", "<", r"\ge", ">")
    return spelling(runs[1] if len(runs) == 3 and "=" not in spelling(below) else runs[0])


def _big(cursor: Cursor) -> Term:
    token = cursor.take()
    kind, neutral = (Sum, ZERO) if token.text == r"\sum" else (Product, ONE)
    ranges, body = _ranges_and_body(cursor, token)
    for each in reversed(ranges):
        if each.excluded is not None:
            body = Cases((body, neutral), (Relation("!=", each.index, each.excluded),))
        body = kind(*as_bound(each.index, body), each.lower, each.upper)
    return body


def extreme(cursor: Cursor, token: Token, kind: Literal["max", "min"]) -> Term:
    ranges, body = _ranges_and_body(cursor, token)
    for each in reversed(ranges):
        if not (each.is_counted or plainly_counts(*as_bound(each.index, body))):
            raise token.error(
                rf"a {kind} over real numbers is not read: use \arg\{kind}, "
                rf"or for integers write {each.index} \in \{{1, \dots, n\}}"
            )
        if each.excluded is not None:
            raise token.error(f"a {kind} cannot leave out an index")
        body = Extreme(*as_bound(each.index, body), each.lower, each.upper, kind)
    return body


def _ranges_and_body(cursor: Cursor, token: Token) -> tuple[list[_Range], Term]:
    below, above = cursor.scripts()
    if not below:
        raise token.error(f"{token.text} needs an index, such as _{{i=1}}^{{n}}")
    upper = cursor.parse(above, expressions.expression) if above else None
    if below[0].text == r"\substack" and len(below) == 2:
        below = [Token(",", t.start, t.end) if t.text == "\\\\" else t for t in below[1].items]
    ranges = _ranges(cursor, token, below, upper)
    cursor.indices.append(_index_text(below))
    body = expressions.signed(cursor)
    cursor.indices.pop()
    return ranges, body


def _ranges(cursor: Cursor, token: Token, below: list[Token], upper: Term | None) -> list[_Range]:
    runs = [below] if any(each.text == r"\dots" for each in below) else split(below, ",")
    ranges: list[_Range] = []
    waiting: list[Term] = []
    for run in runs:
        signs = [each.text for each in run if each.text in SIGNS]
        if not signs:
            waiting.append(cursor.parse(run, bound_variable))
        elif signs == [r"\ne"] and ranges and run[0].text == str(ranges[-1].index):
            ranges[-1].excluded = cursor.parse(split(run, r"\ne")[1], expressions.expression)
        else:
            stated = _stated(cursor, token, run, signs, upper)
            ranges += [_Range(each, stated[0].lower, stated[0].upper) for each in waiting] + stated
            waiting = []
    return ranges + [_unstated(cursor, token, index, None, "", upper) for index in waiting]


def _stated(
    cursor: Cursor, token: Token, run: list[Token], signs: list[str], upper: Term | None
) -> list[_Range]:
    sides = split(run, *signs)
    if len(signs) > 1 and set(signs) <= {"<", r"\le"}:
        return _between(cursor, sides, signs)
    if len(signs) > 1:
        raise run[0].error("this range is not understood")
    index = cursor.parse(sides[0], bound_variable)
    if signs == [r"\in"] or any(each.text == r"\dots" for each in run):
        return [_in_set(cursor, token, index, run, spelling(sides[1]))]
    other = cursor.parse(sides[1], expressions.expression)
    if signs == ["="] and upper is not None:
        cursor.scope.ranges.setdefault(index, set()).add((other, upper))
        return [_Range(index, other, upper, is_counted=True)]
    if signs[0] in (r"\ge", ">") and not isinstance(other, Symbol):
        return [_Range(index, _above(other) if signs == [">"] else other, upper or OO)]
    whole = _unstated(cursor, token, index, other, "", upper)
    if signs == [r"\ne"]:
        whole.excluded = other
    elif signs[0] in ("<", r"\le"):
        whole.upper, top = (_below(other) if signs == ["<"] else other), whole.upper
        if _is_second_index(cursor, other):
            return [_Range(other, whole.lower, top), whole]
    elif signs[0] in (">", r"\ge"):
        whole.lower = _above(other) if signs == [">"] else other
    else:
        raise token.error(f"{token.text} needs an upper limit")
    if signs == [r"\ne"] and _is_second_index(cursor, other):
        return [_Range(other, whole.lower, whole.upper), whole]
    return [whole]


def _looks_real(end: Term) -> bool:
    """`1 ≤ k ≤ x` does not say that x is an integer."""
    return isinstance(end, Symbol) and end.name in "xyz"


def _below(end: Term) -> Term:
    """The last integer that is less than the end."""
    return (Function("ceiling", (end,)) if may_be_fraction(end) or _looks_real(end) else end) - 1


def _above(end: Term) -> Term:
    return (Function("floor", (end,)) if may_be_fraction(end) else end) + 1


def _is_second_index(cursor: Cursor, other: Term) -> bool:
    """In `\\sum_{i<j}`, j is summed over too, unless it has a value already."""
    if not isinstance(other, Symbol) or other.name in (*cursor.enclosing, *cursor.indices):
        return False
    return other.name in "ijklmn" and not cursor.scope.has_value(other.name)


def _between(cursor: Cursor, sides: list[list[Token]], signs: list[str]) -> list[_Range]:
    """`1 \\le i \\le n`, or `1 \\le i < j \\le n`."""
    lower, upper = (cursor.parse(side, expressions.expression) for side in (sides[0], sides[-1]))
    if signs[-1] != "<" and _looks_real(upper):
        upper = Function("floor", (upper,))
    upper = _below(upper) if signs[-1] == "<" and upper != OO else upper
    ranges = []
    for side, sign in zip(sides[1:-1], signs, strict=False):
        indices = [cursor.parse(run, bound_variable) for run in split(side, ",")]
        ranges += [
            _Range(index, _above(lower) if sign == "<" else lower, upper) for index in indices
        ]
        lower = indices[-1]
    return ranges


def _in_set(cursor: Cursor, token: Token, index: Term, run: list[Token], over: str) -> _Range:
    if run[-1].text == r"\{\}" or r"\mathbb" in over or r"\dots" in over:
        stated = cursor.parse(run, conditions.condition)
        if not isinstance(stated, IntegerIn):
            raise run[-1].error("a sum or product must run over consecutive integers")
        return _Range(index, stated.lower, stated.upper, is_counted=True)
    return _unstated(cursor, token, index, None, over, None)


def _unstated(
    cursor: Cursor, token: Token, index: Term, like: Term | None, over: str, upper: Term | None
) -> _Range:
    if upper is not None and not isinstance(index, Indexed):
        return _Range(index, ONE, upper)
    return _Range(index, *cursor.scope.sum_limits(token, as_bound(index, index)[1], like, over))


def _limit(cursor: Cursor) -> Term:
    token = cursor.take()
    below = cursor.script("_") or []
    arrows = [each.text for each in below if each.text in _APPROACHES]
    if len(arrows) != 1:
        raise token.error(r"a limit needs a variable and a point, such as _{n \to \infty}")
    before, after = split(below, *arrows)
    side = _APPROACHES[arrows[0]]
    if after and (last := spelling(after[-1].items or after[-1:])) in ("+", "-"):
        side = "+" if last == "+" else "-"
        after = after[: -2 if len(after) > 2 and after[-2].text == "^" else -1]
    variable = cursor.parse(before, bound_variable)
    point = cursor.parse(after, expressions.expression)
    return Limit(*as_bound(variable, expressions.signed(cursor)), point, side)


RULES: dict[str, Callable[[Cursor], Term]] = {r"\sum": _big, r"\prod": _big, r"\lim": _limit}
