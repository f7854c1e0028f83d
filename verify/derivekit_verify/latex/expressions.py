"""Sums, products, powers and brackets."""

from dataclasses import replace
from fractions import Fraction

from derivekit_verify.core.binding import depends_on
from derivekit_verify.core.terms import (
    OO,
    At,
    Boundary,
    Derivative,
    Div,
    E,
    Function,
    Indicator,
    Neg,
    Number,
    Pow,
    Product,
    Sum,
    Symbol,
    Term,
    times,
    total,
)
from derivekit_verify.latex import calculus, conditions, dots, functions, names, operators
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.tokens import Token, spelling, split
from derivekit_verify.latex.vocabulary import DIGITS, LETTERS, SIGNS

MAX_DEPTH = 48
TOO_DEEP = f"a formula may be at most {MAX_DEPTH} levels deep"
MAX_WIDTH = 500
_MAX_DIGITS = 1000
_TIMES = (r"\cdot", "*")
_ENDS = SIGNS | {"", "+", "-", ",", ";", ":", "&", "\\\\", r"\mid", r"\quad", r"\|"}
_ENDS |= {r"\land", r"\lor", r"\implies", r"\iff", r"\forall", r"\to", r"\choose", r"\over"}
_ENCLOSING = {"||": "abs", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceiling"}
_TRANSPOSES = {r"\top", r"\intercal", r"\mathrm{T}", r"\mathrm T", r"\text{T}"}


def expression(cursor: Cursor) -> Term:
    start = cursor.peek()
    terms: list[Term] = []
    while (sign := cursor.accept("+", "-")) or not terms:
        if cursor.text == r"\dots" and cursor.peek(1).text in _ENDS:
            if sign and sign.text == "-" and cursor.peek(1).text == "+":
                raise sign.error(dots.UNCLEAR)
            cursor.take()
            terms.append(dots.GAP)
        else:
            term = signed(cursor)
            terms.append(Neg(term) if sign and sign.text == "-" else term)
            if cursor.after_bar == cursor.position:
                terms = _with_bar_over_all(cursor, terms)
    if len(terms) > MAX_WIDTH:
        raise start.error(f"a sum may have at most {MAX_WIDTH} terms written out")
    result = total(*dots.fill(terms, Sum, start, cursor.scope))
    if cursor.accept(r"\choose"):
        return Function("binomial", (result, _rest(cursor)))
    return Div(result, _rest(cursor)) if cursor.accept(r"\over") else result


def _rest(cursor: Cursor) -> Term:
    rest, cursor.position = cursor.tokens[cursor.position :], len(cursor.tokens)
    if again := next((each for each in rest if each.text in (r"\choose", r"\over")), None):
        raise again.error(f"this {again.text} needs braces of its own")
    return cursor.parse(rest, expression)


def _with_bar_over_all(cursor: Cursor, terms: list[Term]) -> list[Term]:
    """In `x + x^2 |_0^1`, the first x is most likely under the bar too."""
    *earlier, last = terms
    bar = last.term if isinstance(last, Neg) else last
    if not isinstance(bar, At | Boundary) or isinstance(bar.body, Derivative):
        return terms
    doubt = "it is not clear how far back this bar reaches: use square brackets"
    if not any(depends_on(each, bar.variable) for each in earlier):
        return terms
    if not cursor.scope.either(cursor.peek(-1), doubt):
        return terms
    return [replace(bar, body=total(*earlier, bar.body if bar is last else Neg(bar.body)))]


def signed(cursor: Cursor, *, to_bar: bool = False) -> Term:
    """With `to_bar`, it ends at the first `|_{x=a}`."""
    return Neg(product(cursor, to_bar)) if cursor.accept("-") else product(cursor, to_bar)


def product(cursor: Cursor, to_bar: bool = False) -> Term:
    start = cursor.peek()
    factors, slashes = [factor(cursor)], 0
    while (is_bar := _at_bar(cursor)) or not ends_product(cursor):
        if is_bar:
            factors = _under_bar(cursor, dots.fill(factors, Product, start, cursor.scope))
            if to_bar:
                break
            continue
        if len(factors) >= MAX_WIDTH:
            raise start.error(f"a product may have at most {MAX_WIDTH} factors written out")
        if cursor.accept("/"):
            factors = [
                Div(times(*dots.fill(factors, Product, start, cursor.scope)), _denominator(cursor))
            ]
            if (slashes := slashes + 1) > MAX_DEPTH:
                raise start.error(TOO_DEEP)
            continue
        explicit = cursor.accept(*_TIMES)
        if cursor.accept(r"\dots"):
            factors.append(dots.GAP)
        elif explicit and cursor.accept("-"):
            factors.append(Neg(factor(cursor)))
        else:
            token, following = cursor.peek(), factor(cursor)
            if not explicit:
                _refuse_adjacent_numbers(token, factors[-1], following)
            factors.append(following)
    return times(*dots.fill(factors, Product, start, cursor.scope))


def _at_bar(cursor: Cursor) -> bool:
    return cursor.text == "|" and cursor.peek(1).text == "_" and not cursor.bars


def _under_bar(cursor: Cursor, factors: list[Term]) -> list[Term]:
    """A bar covers the product before it, but only the slope in `(x - a) df/dx |_{x=a}`."""
    token, last = cursor.take(), factors[-1]
    if isinstance(last, Derivative):
        factors = [*factors[:-1], calculus.evaluated(cursor, last, token)]
    else:
        factors = [calculus.evaluated(cursor, times(*factors), token)]
    cursor.after_bar = cursor.position
    return factors


def _refuse_adjacent_numbers(token: Token, before: Term, after: Term) -> None:
    if not isinstance(before, Number):
        return
    if token.text in DIGITS:
        raise token.error(r"two numbers stand side by side: join them, or write \cdot between")
    fraction = isinstance(after, Div) and all(isinstance(part, Number) for part in after.children)
    if token.text == r"\frac" and fraction and not token.spaced:
        raise token.error(r"this could be a mixed number or a product: write + or \cdot before it")


def _denominator(cursor: Cursor) -> Term:
    below = [Neg(factor(cursor)) if cursor.accept("-") else factor(cursor)]
    doubt = "it is not clear whether this is in the denominator: use brackets or \\frac"
    while is_juxtaposed(cursor) and cursor.scope.either(cursor.peek(), doubt):
        below.append(factor(cursor))
    return times(*below)


def is_juxtaposed(cursor: Cursor) -> bool:
    """Whether a factor follows with no sign or space before it."""
    return not (ends_product(cursor) or cursor.text in (*_TIMES, "/") or cursor.peek().spaced)


def ends_product(cursor: Cursor) -> bool:
    text = cursor.text
    if text in _ENDS or cursor.differential is not None:
        return True
    if text == "|":
        return cursor.bars > 0 or cursor.peek(1).text == "_"
    if text == r"\text":
        return not names.starts_name(cursor)
    if cursor.indices and operators.binds_again(cursor, int(text in (*_TIMES, "/"))):
        return True
    return cursor.integrals > 0 and calculus.at_differential(cursor, int(text in _TIMES))


def factor(cursor: Cursor) -> Term:
    cursor.depth += 1
    if cursor.depth > MAX_DEPTH:
        raise cursor.peek().error(TOO_DEEP)
    term = postfix(cursor, _primary(cursor))
    cursor.depth -= 1
    return term


def postfix(cursor: Cursor, term: Term) -> Term:
    """Apply the exponent and factorial signs that follow."""
    if cursor.text == "^":
        term = power(cursor, term, cursor.script("^") or [])
    if cursor.accept("!"):
        term = Function("factorial2" if cursor.accept("!") else "factorial", (term,))
        if cursor.text == "^":
            term = power(cursor, term, cursor.script("^") or [])
    if cursor.accept(r"\%"):
        term = Div(term, Number(Fraction(100)))
    return term


def power(cursor: Cursor, base: Term, exponent: list[Token]) -> Term:
    if spelling(exponent) in _TRANSPOSES:
        raise exponent[0].error("vectors and matrices are not supported")
    if spelling(exponent) == "T" and base != E and "T" not in cursor.scope.alone:
        if cursor.text in LETTERS and not cursor.peek().spaced:
            cursor.scope.either(
                exponent[0], "this may be a transpose, and matrices are not supported"
            )
        return Pow(base, Symbol("T"))
    value = cursor.parse(exponent, expression)
    return Function("exp", (value,)) if base == E else Pow(base, value)


def _primary(cursor: Cursor) -> Term:
    token = cursor.peek()
    text, adjacent = token.text, cursor.peek(1).start == token.end
    if (
        text == "1"
        and cursor.peek(1).text == "_"
        and (event := functions.indicator(cursor)) is not None
    ):
        return event
    if text in DIGITS or (text == "." and cursor.peek(1).text in DIGITS and adjacent):
        return _number(cursor)
    if functions.starts_function(cursor):
        return functions.named_function(cursor)
    if names.starts_name(cursor):
        return functions.named(cursor)
    if text in operators.RULES:
        return operators.RULES[text](cursor)
    if text in (r"\int", r"\iint"):
        return calculus.integral(cursor)
    if text == r"\frac":
        return calculus.derivative(cursor) or calculus.fraction(cursor)
    if text == r"\partial":
        return calculus.short_derivative(cursor)
    if text in ("()", "[]", "{}", r"\{\}", ".|", *_ENCLOSING):
        return _group(cursor)
    if text in (r"\begin{cases}", r"\begin{dcases}", r"\{."):
        return conditions.cases(cursor)
    if text in (r"\underbrace", r"\overbrace"):
        cursor.take()
        inside = cursor.parse(cursor.argument(), expression)
        cursor.script("_" if text == r"\underbrace" else "^")
        return inside
    if cursor.accept(r"\infty"):
        return OO
    if cursor.accept(r"\binom"):
        return Function("binomial", (_argument(cursor), _argument(cursor)))
    if cursor.accept(r"\sqrt"):
        if degree := cursor.accept("[]"):
            return Function("root", (_argument(cursor), cursor.parse(degree.items, expression)))
        return Function("sqrt", (_argument(cursor),))
    if text == "|":
        return _between_bars(cursor)
    raise cursor.unexpected()


def _argument(cursor: Cursor) -> Term:
    return cursor.parse(cursor.argument(), expression)


def _number(cursor: Cursor) -> Number:
    first = last = cursor.take()
    digits = first.text
    while True:
        token, following = cursor.peek(), cursor.peek(1)
        point = token.text == "." and "." not in digits and following.text in DIGITS
        if (token.text in DIGITS or point) and (token.start == last.end or _thousands(cursor, 0)):
            digits += token.text
        elif not (spelling([token]) == "{,}" and _thousands(cursor, 1)):
            break
        last = cursor.take()
    if cursor.text in ("e", "E") and cursor.peek().start == last.end:
        ahead = [cursor.peek(1), cursor.peek(2)][: 1 + (cursor.peek(1).text in "+-")]
        if ahead[-1].text in DIGITS and ahead[-1].end == last.end + 1 + len(ahead):
            raise cursor.peek().error(r"write a power of ten as \cdot 10^{-3}")
    if digits.endswith("."):
        raise last.error("a digit must follow the decimal point")
    if len(digits) > _MAX_DIGITS:
        raise first.error(f"a number may have at most {_MAX_DIGITS} digits")
    return Number(Fraction(digits), len(digits.partition(".")[2]))


def _thousands(cursor: Cursor, ahead: int) -> bool:
    run = [cursor.peek(ahead + place).text in DIGITS for place in range(4)]
    return run == [True, True, True, False] and (ahead > 0 or cursor.peek().spaced)


def _group(cursor: Cursor) -> Term:
    token = cursor.take()
    if token.text in ("[]", r"\{\}") and any(item.text in SIGNS for item in token.items):
        return Indicator(cursor.parse(token.items, conditions.condition))
    if token.text == "{}" and cursor.text in ("_", "()") and names.is_name(cursor, token.items):
        cursor.tokens = [*token.items, *cursor.tokens[cursor.position :]]
        cursor.position = 0
        return functions.named(cursor)
    if token.text == r"\{\}" and len(split(token.items, ",", r"\mid", ":")) > 1:
        raise token.error("sets are understood only after \\in")
    inside = cursor.parse(token.items, expression)
    below_follows = cursor.text == "_" or (cursor.text == "^" and cursor.peek(2).text == "_")
    if token.text == ".|" or (token.text == "[]" and below_follows):
        return calculus.evaluated(cursor, inside, token)
    return Function(_ENCLOSING[token.text], (inside,)) if token.text in _ENCLOSING else inside


def _between_bars(cursor: Cursor) -> Term:
    """A bar after a factor closes, so `|a|b|c|` is a product and `||a| - |b||` nests."""
    opening = cursor.take()
    outer = cursor.indices, cursor.integrals
    cursor.indices, cursor.integrals, cursor.bars = [], 0, cursor.bars + 1
    inside = expression(cursor)
    if not cursor.accept("|"):
        raise opening.error("this | is never closed")
    (cursor.indices, cursor.integrals), cursor.bars = outer, cursor.bars - 1
    return Function("abs", (inside,))
