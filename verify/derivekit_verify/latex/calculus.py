"""Fractions, derivatives, integrals and evaluation at a point."""

from itertools import pairwise

from derivekit_verify.core.binding import Name, depends_on, free_names, substitute
from derivekit_verify.core.probability import UNSTATED
from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    TWO,
    ZERO,
    At,
    Boundary,
    Derivative,
    Div,
    Function,
    Indexed,
    Integral,
    Mul,
    Neg,
    Number,
    Pow,
    SimplexIntegral,
    Symbol,
    Term,
)
from derivekit_verify.latex import expressions, names, operators
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.errors import ReadError
from derivekit_verify.latex.tokens import Token, spelling, split
from derivekit_verify.latex.vocabulary import DIGITS, FUNCTION_LETTERS

_MAX_ORDER = 20


def _d_length(cursor: Cursor, ahead: int = 0) -> int:
    """How many tokens the d of a differential takes here: 0 if there is none."""
    word, length = names.upright_word(cursor, ahead)
    return length if word == "d" else int(cursor.peek(ahead).text == "d")


def at_differential(cursor: Cursor, ahead: int = 0) -> bool:
    length = _d_length(cursor, ahead)
    bracket = cursor.peek(ahead + length).text == "()" and (length > 1 or cursor.peek(ahead).spaced)
    if not length or not (bracket or names.starts_name(cursor, ahead + length)):
        return False
    if cursor.peek(ahead).text != "d":
        return True
    if cursor.peek(ahead + 1).spaced and not cursor.peek(ahead).spaced:
        return False
    # A plain d is a letter if the open integrals have enough differentials after it.
    later = 0
    for place in range(ahead + 1, len(cursor.tokens) - cursor.position):
        if cursor.peek(place).text in (r"\int", "=", "<", ">", r"\le", r"\ge"):
            break
        later += bool(size := _d_length(cursor, place)) and names.starts_name(cursor, place + size)
    return later < cursor.integrals


def fraction(cursor: Cursor) -> Term:
    cursor.take()
    above, below = cursor.argument(), cursor.argument()
    top = cursor.over(above)
    top.integrals = min(cursor.integrals, 1)
    numerator = ONE if top.integrals and at_differential(top) else expressions.expression(top)
    if top.integrals and at_differential(top):
        top.position += _d_length(top)
        cursor.differential = names.variable(top)
    if top.text:
        raise top.unexpected()
    return Div(numerator, cursor.parse(below, expressions.expression))


def integral(cursor: Cursor) -> Term:
    token = cursor.take()
    if token.text == r"\iint":
        raise token.error(r"write a double integral as two \int, each with its limits")
    below, above = cursor.scripts()
    outer, cursor.indices = cursor.indices, []
    cursor.integrals += 1
    empty = at_differential(cursor)
    body = ONE if empty else expressions.expression(cursor)
    variable, cursor.differential = cursor.differential, None
    bold, is_named = None, True
    if variable is None:
        cursor.accept(r"\cdot")
        if not at_differential(cursor):
            raise cursor.unexpected() if cursor.text not in ("", "=") else _no_differential(token)
        cursor.position += _d_length(cursor)
        if group := cursor.accept("()"):
            measure = cursor.parse(group.items, expressions.expression)
            variable = _running_variable(cursor, group, measure, ZERO)
            body, is_named = body * Derivative(measure, variable, partial=False), False
        else:
            found = names.written(cursor)
            variable, bold = (
                names.raised(cursor, found, found.variable()),
                found.bold and found.name,
            )
            if cursor.text == "()" and found.name in FUNCTION_LETTERS | {"P", r"\mu"}:
                raise found.token.error("integrals against a measure are not supported")
            cursor.scope.alone.add(found.key)
    cursor.integrals -= 1
    cursor.indices = outer
    if empty and not expressions.ends_product(cursor):
        raise cursor.peek().error("write the differential after the integrand")
    if bold and not below and bold in cursor.scope.outcomes:
        return SimplexIntegral(body, bold, UNSTATED)
    if bold:
        if not below or below[0].text != r"\Delta" or above:
            raise token.error(r"an integral over a vector must be over a simplex, \Delta_K")
        size = cursor.parse(cursor.over(below[1:]).script("_") or [], expressions.expression)
        return SimplexIntegral(body, bold, size)
    body, symbol = _bind(cursor, token, variable, body)
    if is_named:
        cursor.scope.integration_variables.add(symbol)
    return Integral(body, symbol, *_limits(cursor, token, symbol, below, above))


def _no_differential(token: Token) -> ReadError:
    return token.error(r"this integral has no differential, such as \, dx")


def _bind(cursor: Cursor, token: Token, variable: Term, body: Term) -> tuple[Term, Symbol]:
    if isinstance(variable, Pow) and isinstance(variable.base, Symbol) and variable.exponent == TWO:
        square = Symbol(str(variable))
        return substitute(body, {variable.base: Function("sqrt", (square,))}), square
    if not isinstance(variable, Symbol | Indexed):
        raise token.error(f"{variable} cannot be a variable of integration")
    body, symbol = operators.as_bound(variable, body)
    cursor.scope.letters.update({symbol.name} & {r"\pi"})
    return body, symbol


def _limits(
    cursor: Cursor,
    token: Token,
    variable: Symbol,
    below: list[Token] | None,
    above: list[Token] | None,
) -> tuple[Term, Term]:
    if below and above:
        return _end(cursor, below)[1], _end(cursor, above)[1]
    over = spelling(split(below or [], r"\in")[-1])
    if over.replace("{", "").replace("}", "").replace(" ", "") in (r"\mathbbR^+", r"\mathbbR_+"):
        return ZERO, OO
    if over in (r"\mathbb{R}", r"\mathbb R"):
        return MINUS_OO, OO
    if above:
        raise token.error("this integral has no lower limit")
    return cursor.scope.integral_limits(token, variable, over)


def _end(cursor: Cursor, tokens: list[Token]) -> tuple[Term | None, Term]:
    """A limit such as `0` or `x = 0`: the variable if it is named, and the value."""
    *named, value = split(tokens, "=")
    if len(named) > 1:
        raise tokens[0].error("expected one variable and its value")
    variable = cursor.parse(named[0], operators.bound_variable) if named else None
    return variable, cursor.parse(value, expressions.expression)


def evaluated(cursor: Cursor, body: Term, token: Token) -> Term:
    """`[F]_a^b`, `F |_a^b` or `F |_{x = a}`, once the body has been read."""
    below, above = cursor.scripts()
    if not below:
        raise token.error("expected the point at which this is evaluated")
    variable, lower = _end(cursor, below)
    if above is None:
        if variable is None:
            raise below[0].error("name the variable, as in _{x = 0}")
        return At(*operators.as_bound(variable, body), lower)
    named, upper = _end(cursor, above)
    variable = variable or named or _running_variable(cursor, token, body, lower + upper)
    return Boundary(*operators.as_bound(variable, body), lower, upper)


def _running_variable(cursor: Cursor, token: Token, body: Term, ends: Term) -> Term:
    free = {Symbol(name.text) for name in free_names(body) if not name.arity}
    integrated = free & cursor.scope.integration_variables
    for candidates in (integrated, free):
        inner = {each for each in candidates if Name(each.name) not in free_names(ends)}
        # In `[t e^{-λt}]_0^t`, it is hardly λ that runs.
        is_odd = any(each.name in "txu" for each in candidates - inner) and not any(
            each.name in "stuvxyz" for each in inner
        )
        if len(inner or candidates) == 1 and not (inner and is_odd):
            return next(iter(inner or candidates))
    cursor.scope.either(token, "name the variable that runs between these limits, as in _{x = 0}")
    return min(
        integrated or free, key=lambda each: (each.name != "x", each.name), default=Symbol("x")
    )


def derivative(cursor: Cursor) -> Term | None:
    """`\\frac{d}{dx} f` or `\\frac{\\partial^2 f}{\\partial x \\partial y}`, if this is one."""
    start = cursor.position
    token = cursor.take()
    top, bottom = cursor.over(cursor.argument()), cursor.over(cursor.argument())
    partial = top.text == r"\partial"
    plain = top.text == "d" and "d" in cursor.scope.letters
    length = _operator_length(bottom)
    follows = names.starts_name(bottom, length) or bottom.peek(length).text in ("()", "{}")
    follows |= bottom.peek(length).text in (r"\log", r"\ln")
    if plain or not (_operator_length(top) and length and follows):
        cursor.position = start
        return None
    top.position += _operator_length(top)
    order = _order(top, top.script("^"))
    variables = _variables(bottom, order)
    if sum(times for _, times in variables) != order:
        raise token.error("the orders above and below this derivative differ")
    if top.text:
        body = top.parse(top.tokens[top.position :], expressions.expression)
    else:
        first = cursor.position
        body = expressions.signed(cursor, to_bar=True)
        texts = [each.text for each in cursor.tokens[first : cursor.position]]
        is_dotted = (r"\cdot", r"\frac") in pairwise(texts)
        if is_dotted and isinstance(body, Mul) and isinstance(body.factors[-1], Derivative):
            raise token.error("it is not clear where this derivative ends: add brackets")
    for variable, times in reversed(variables):
        body = _differentiate(token, body, variable, times, partial)
    return body


def short_derivative(cursor: Cursor) -> Term:
    """`\\partial_x f`."""
    token = cursor.take()
    below, above = cursor.scripts()
    if not below:
        raise token.error(r"write a derivative as \frac{\partial}{\partial x}")
    variable, order = cursor.parse(below, names.variable), _order(cursor, above)
    return _differentiate(token, expressions.signed(cursor, to_bar=True), variable, order, True)


def _operator_length(cursor: Cursor) -> int:
    return 1 if cursor.text == r"\partial" else _d_length(cursor)


def _order(cursor: Cursor, tokens: list[Token] | None) -> int:
    if tokens is None:
        return 1
    text = spelling(tokens)
    if not (0 < len(text) < 3 and set(text) <= DIGITS and 0 < int(text) <= _MAX_ORDER):
        where = tokens[0] if tokens else cursor.peek()
        raise where.error(f"the order of a derivative must be a number from 1 to {_MAX_ORDER}")
    return int(text)


def _variables(cursor: Cursor, order: int) -> list[tuple[Term, int]]:
    written: list[Term] = []
    while length := _operator_length(cursor):
        cursor.position += length
        if names.starts_name(cursor):
            found = names.written(cursor)
            cursor.scope.alone.add(found.key)
            cursor.scope.letters.update({found.key} & {r"\pi"})
            written.append(names.raised(cursor, found, found.variable()))
        else:
            written.append(expressions.factor(cursor))
    if cursor.text:
        raise cursor.unexpected()
    if len(written) == order:
        return [(variable, 1) for variable in written]
    return [
        (each.base, int(each.exponent.value))
        if isinstance(each, Pow) and isinstance(each.exponent, Number)
        else (each, 1)
        for each in written
    ]


def _differentiate(token: Token, body: Term, variable: Term, order: int, partial: bool) -> Term:
    match body:
        # Nobody differentiates a constant: in `d/dx f |_{x=0}`, the derivative comes first.
        case At(inner, bound, value) if bound.name == str(variable):
            inner = _differentiate(token, inner, bound, order, partial)
            return At(inner, bound, value)
        case Neg(At() as inner):
            return Neg(_differentiate(token, inner, variable, order, partial))
        case At(At() as inner, bound, value) if depends_on(inner.body, variable):
            raise token.error("put the derivative in brackets before the bars")
    if isinstance(variable, Symbol | Indexed):
        return Derivative(body, variable, order, partial)
    if not (isinstance(variable, Pow) and variable.exponent == TWO):
        raise token.error(f"{variable} cannot be the variable of a derivative")
    # By the chain rule, so that σ and σ² stay one variable.
    for _ in range(order):
        body = Div(_differentiate(token, body, variable.base, 1, partial), TWO * variable.base)
    return body
