"""Derivatives as terms, by the rules of calculus and with no simplification but of 0 and 1.

A derivative that is written here has no value at a kink. There the caller turns to the limit of
the difference quotient, which settles whether the derivative exists.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from derivekit_verify.catalogue.functions import names_of_shape
from derivekit_verify.core.binding import depends_on, fresh_symbol, moved, rebind
from derivekit_verify.core.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    And,
    At,
    Binder,
    Boundary,
    Cases,
    Derivative,
    Div,
    E,
    Function,
    Indexed,
    Indicator,
    Integral,
    Limit,
    Mul,
    Neg,
    Number,
    Or,
    Pow,
    Product,
    Relation,
    SimplexIntegral,
    Sum,
    Symbol,
    Term,
    as_term,
    times,
    total,
)
from derivekit_verify.numeric.effort import OutOfReach, TooLarge
from derivekit_verify.numeric.functions import NUMERICS, call
from derivekit_verify.numeric.structure import infinity, weight

JUMPS = names_of_shape("jumps")


def written_out(term: Derivative, order: int) -> Term:
    """The derivative of this order of the term's body."""
    result = term.body
    for _ in range(order):
        result = derivative(result, term.variable)
        if weight(result) > 100_000:
            raise TooLarge("a derivative is too long to write out")
    return result


def difference_quotient(body: Term, variable: Term) -> Limit:
    step = fresh_symbol(Symbol("#h"), body, variable)
    if isinstance(variable, Indexed):
        body = without_derivatives(body)
        after = moved(body, variable, step)
    else:
        assert isinstance(variable, Symbol)
        after = At(body, variable, variable + step)
    return Limit(Div(Add((after, Neg(body))), step), step, ZERO)


def without_derivatives(term: Term) -> Term:
    if isinstance(term, Derivative):
        term = written_out(term, term.order)
    return term.map(without_derivatives)


@lru_cache(maxsize=1 << 12)
def derivative(term: Term, x: Term) -> Term:
    if not depends_on(term, x):
        return ZERO
    match term:
        case Symbol():
            return ONE
        case Indexed(_, indices):
            if any(depends_on(index, x) for index in indices):
                raise OutOfReach("a derivative is taken in a subscript")
            assert isinstance(x, Indexed)
            return _same_element(term, x)
        case Add(terms):
            return _add(*(derivative(each, x) for each in terms))
        case Neg(inner):
            return _negate(derivative(inner, x))
        case Mul(factors):
            return _add(
                *(
                    _multiply(*factors[:at], derivative(factor, x), *factors[at + 1 :])
                    for at, factor in enumerate(factors)
                )
            )
        case Div(top, bottom):
            return derivative(_multiply(top, Pow(bottom, Neg(ONE))), x)
        case Pow(base, exponent):
            return _of_power(base, exponent, x)
        case Function():
            return _of_function(term, x)
        case Indicator(condition):
            return _add(*_boundaries(condition, x))
        case Cases(values, conditions):
            return _of_cases(values, conditions, x)
        case Derivative():
            return derivative(written_out(term, term.order), x)
        case SimplexIntegral():
            return replace(term, body=derivative(term.body, x))
        case Binder():
            if depends_on(x, term.variable):
                term = rebind(term, fresh_symbol(term.variable, term, x))
            return _of_binder(term, x)
    raise OutOfReach(f"the derivative of {term} is not known")


def _same_element(one: Indexed, other: Indexed) -> Term:
    pairs = [(a, b) for a, b in zip(one.indices, other.indices, strict=True) if a != b]
    return _multiply(*(Indicator(Relation("=", a, b)) for a, b in pairs))


def _of_power(base: Term, exponent: Term, x: Term) -> Term:
    match exponent:
        case Number(value):
            lowered = as_term(value - 1)
        case Neg(Number(value)):
            lowered = as_term(-value - 1)
        case _:
            lowered = exponent - 1
    reduced = ONE if lowered == ZERO else base if lowered == ONE else Pow(base, lowered)
    rate = ONE if base == E else call("log", base)
    return _add(
        _multiply(exponent, reduced, derivative(base, x)),
        _multiply(Pow(base, exponent), rate, derivative(exponent, x)),
    )


def _of_function(term: Function, x: Term) -> Term:
    match term.name, term.args:
        case name, (u,) if slope := NUMERICS[name].slope:
            return _multiply(slope(u), derivative(u, x))
        case "log", (u, base):
            return derivative(call("log", u) / call("log", base), x)
        case "root", (u, n) if not depends_on(n, x):
            return _multiply(Div(term, n * u), derivative(u, x))
        case "polygamma", (n, u) if not depends_on(n, x):
            return _multiply(call("polygamma", n + 1, u), derivative(u, x))
        case "beta", (a, b):
            return derivative(call("gamma", a) * call("gamma", b) / call("gamma", a + b), x)
        case "binomial", (n, k):
            bottom = call("factorial", k) * call("factorial", n - k)
            return derivative(call("factorial", n) / bottom, x)
        case "min" | "max" as name, (first, *others):
            rest = call(name, *others) if len(others) > 1 else others[0]
            gap = abs(first - rest)
            return derivative((first + rest + (gap if name == "max" else -gap)) / TWO, x)
    return difference_quotient(term, x)


def _of_cases(values: tuple[Term, ...], conditions: tuple[Term, ...], x: Term) -> Term:
    slopes = Cases(tuple(derivative(value, x) for value in values), conditions)
    return _add(slopes, *(part for each in conditions for part in _boundaries(each, x)))


def _boundaries(condition: Term, x: Term) -> Iterator[Term]:
    """Terms that are 0, but have no value where the condition may change."""
    if isinstance(condition, And | Or):
        for each in condition.conditions:
            yield from _boundaries(each, x)
    elif isinstance(condition, Relation):
        if depends_on(condition, x) and not (infinity(condition.left) or infinity(condition.right)):
            yield Div(ZERO, condition.left - condition.right)
    elif depends_on(condition, x):
        yield Div(ZERO, ZERO)


def _of_binder(term: Binder, x: Term) -> Term:
    body, variable = term.body, term.variable
    inside = derivative(body, x)

    def moving(end: Term, value: Term) -> Term:
        return _multiply(At(value, variable, end), derivative(end, x))

    own = ZERO if inside == ZERO else replace(term, body=inside)
    match term:
        case Sum() | Product() if depends_on(term.lower, x) or depends_on(term.upper, x):
            raise OutOfReach("a derivative is taken in a limit of a sum or product")
        case Sum():
            return own
        case Product():
            at = fresh_symbol(variable, term, x)
            before, after = replace(term, upper=at - 1), replace(term, lower=at + 1)
            return Sum(times(before, At(inside, variable, at), after), at, term.lower, term.upper)
        case At():
            return _add(own, moving(term.value, derivative(body, variable)))
        case Integral() | Boundary() if not _jumps_with(body, x):
            edge = body if isinstance(term, Integral) else derivative(body, variable)
            return _add(own, moving(term.upper, edge), _negate(moving(term.lower, edge)))
    return difference_quotient(term, x)


def _jumps_with(term: Term, x: Term) -> bool:
    """Whether a jump may move with x, which differentiating under the integral would miss."""
    return any(
        depends_on(part, x)
        for part in term.walk()
        if isinstance(part, Relation) or (isinstance(part, Function) and part.name in JUMPS)
    )


def _add(*terms: Term) -> Term:
    return total(*(term for term in terms if term != ZERO))


def _negate(term: Term) -> Term:
    return term if term == ZERO else Neg(term)


def _multiply(*factors: Term) -> Term:
    return ZERO if ZERO in factors else times(*(factor for factor in factors if factor != ONE))
