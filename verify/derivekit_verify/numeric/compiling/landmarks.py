"""The places where a term may jump, bend, blow up or peak, as terms that are zero there."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from derivekit_verify.core.binding import Name, degree, free_names, fresh_symbol, rebind, substitute
from derivekit_verify.core.terms import (
    Add,
    At,
    Binder,
    Constant,
    Derivative,
    Div,
    E,
    Function,
    Integral,
    Mul,
    Neg,
    Number,
    Pow,
    Product,
    Relation,
    Symbol,
    Term,
)
from derivekit_verify.numeric.compiling.derivatives import (
    derivative,
    without_derivatives,
    written_out,
)
from derivekit_verify.numeric.functions import NUMERICS
from derivekit_verify.numeric.structure import (
    Loop,
    infinity,
    is_never_negative,
    is_series,
    uses,
)

# "steps" marks every point at which the term is an integer, rather than zero.
Kind = Literal["kink", "steps", "pole", "peak"]


class Landmark(NamedTuple):
    term: Term
    kind: Kind
    # The sums and products, outermost first, whose indices the term may use.
    loops: tuple[Loop, ...] = ()


def own_landmarks(term: Term) -> Iterator[Landmark]:
    """The landmarks that this very node brings, whatever the variable."""
    match term:
        case Div(_, bottom):
            yield from _factors(bottom, "pole")
        case Pow(base, exponent) if not (isinstance(exponent, Number) and exponent.value % 1 == 0):
            yield from _factors(base, "pole")
        case Relation(_, left, right) if not (infinity(left) or infinity(right)):
            yield Landmark(left - right, "kink")
        case Function("abs" | "sign", (inner,)):
            yield from _factors(inner, "kink")
        case Function("floor" | "ceiling", (inner,)):
            yield Landmark(inner, "steps")
        case Function("min" | "max", args):
            yield from (Landmark(a - b, "kink") for at, a in enumerate(args) for b in args[:at])
        case Function(name, args):
            for each in NUMERICS[name].poles(*args):
                yield from _factors(each, "pole")


def _factors(term: Term, kind: Kind) -> Iterator[Landmark]:
    match term:
        case Mul(factors):
            for factor in factors:
                yield from _factors(factor, kind)
        case Neg(inner) | Div(inner, _) | Pow(inner, _) | Function("abs" | "sqrt", (inner,)):
            yield from _factors(inner, kind)
        case Function("log", (inner, *_)):
            yield Landmark(inner - 1, kind)
        case Number() | Constant():
            pass
        case Function(name) if NUMERICS[name].is_never_zero:
            pass
        case _:
            yield Landmark(term, kind)


@lru_cache(maxsize=1 << 10)
def landmarks(term: Term, variable: Symbol) -> tuple[Landmark, ...]:
    """The landmarks along one variable."""
    found: dict[Landmark, None] = {}
    for mark in _gather(term, variable, ()):
        if mark.kind != "steps" and degree(mark.term, variable) == 2:
            # A pair of close roots shows as a change of sign only from the vertex between them.
            found[mark._replace(term=derivative(mark.term, variable), kind="peak")] = None
        if not (isinstance(mark.term, Add) and is_never_negative(mark.term)):
            found[mark] = None
    return tuple(found)


def _gather(term: Term, variable: Symbol, loops: tuple[Loop, ...]) -> Iterator[Landmark]:
    if not uses(term, variable):
        return
    marks = list(own_landmarks(term))
    match term:
        case Function("exp", (inner,)) | Pow(Constant(), inner) if inner != E:
            if not any(isinstance(loop, Product) for loop in loops):
                marks += _peaks(inner, variable)
        case Derivative():
            yield from _gather(written_out(term, term.order), variable, loops)
        case At(body, bound, value):
            yield from _gather(
                substitute(without_derivatives(body), {bound: value}), variable, loops
            )
            return
        case Binder():
            yield from _inside(term, variable, loops)
            return
    for mark in marks:
        if uses(mark.term, variable):
            needed = any(uses(mark.term, loop.variable) for loop in loops)
            yield mark._replace(loops=loops if needed else ())
    for child in term.children:
        yield from _gather(child, variable, loops)


def _peaks(exponent: Term, variable: Symbol) -> Iterator[Landmark]:
    if degree(exponent, variable) == 2:
        yield Landmark(derivative(exponent, variable), "peak")
    elif degree(exponent, variable) > 2:
        for part in exponent.walk():
            if isinstance(part, Pow) and isinstance(part.base, Add | Function):
                inside = {Name(b.variable.name) for b in exponent.walk() if isinstance(b, Binder)}
                if not free_names(part.base) & inside:
                    yield from _factors(part.base, "peak")


def _inside(term: Binder, variable: Symbol, loops: tuple[Loop, ...]) -> Iterator[Landmark]:
    for limit in term.children[2:]:
        yield from _gather(limit, variable, loops)
    if term.variable == variable:
        term = rebind(term, fresh_symbol(variable, term))
    if isinstance(term, Loop) and not is_series(term):
        if not (uses(term.lower, variable) or uses(term.upper, variable)):
            yield from _gather(term.body, variable, (*loops, term))
        return
    for mark in _gather(term.body, variable, loops):
        if not uses(mark.term, term.variable):
            yield mark
        elif isinstance(term, Integral) and mark.kind == "kink":
            # The outer integrand bends where the inner kink crosses a limit.
            for end in (term.lower, term.upper):
                if not infinity(end):
                    yield mark._replace(term=substitute(mark.term, {term.variable: end}))
