"""Undefined functions, written out as smooth functions whose coefficients are sampled."""

from collections.abc import Iterator
from fractions import Fraction

from derivekit_verify.core.binding import quantifiers
from derivekit_verify.core.terms import (
    ZERO,
    Apply,
    Condition,
    Constant,
    Function,
    Integral,
    Neg,
    Number,
    Pow,
    Relation,
    Symbol,
    Term,
    total,
)
from derivekit_verify.numeric.functions import call
from derivekit_verify.numeric.structure import infinity, is_series
from derivekit_verify.problem import Problem

# A coefficient is named "#", the function's name, and then this mark and what tells it apart.
MARK = "\0"


def function_name(variable: str) -> str | None:
    """The function that a variable is a coefficient of."""
    return variable[1:].partition(MARK)[0] if MARK in variable else None


def with_sampled_functions(problem: Problem) -> Problem:
    terms = (problem.claim, *problem.assumptions)
    if not any(isinstance(part, Apply) for term in terms for part in term.walk()):
        return problem
    positive, below_one = (set(_bounded(problem, *bound)) for bound in ((">", 0), ("<", 1)))
    fading = {
        _identity(inner)
        for term in terms
        for part in term.walk()
        if is_series(part) or (isinstance(part, Integral) and any(map(infinity, part.children[2:])))
        for inner in part.walk()
        if isinstance(inner, Apply)
    }

    # For these it is the exponential of the function that has to die away.
    exponents = {
        _identity(inner)
        for term in terms
        for part in term.walk()
        if isinstance(inner := _exponent(part), Apply)
    }

    def write(term: Term) -> Term:
        if not isinstance(term, Apply):
            return term.map(write)
        name, args = _identity(term), [write(arg) for arg in _arguments(term)]
        value = _smooth(name, args, bounded=name in positive | fading)
        if name in positive:
            value = 1 / (1 + call("exp", value)) if name in below_one else call("exp", value)
        if name in fading:
            decay = -Symbol(name + "rate") * total(*(arg**2 for arg in args))
            return value + decay if name in exponents - positive else value * call("exp", decay)
        return value

    rates = tuple(Symbol(name + "rate") >= ZERO for name in sorted(fading))
    return Problem(write(problem.claim), (*map(write, problem.assumptions), *rates))


def _exponent(term: Term) -> Term | None:
    match term:
        case Function("exp", (exponent,)) | Pow(Constant("e"), exponent):
            return exponent
    return None


def _identity(term: Apply) -> str:
    def shape(part: Term) -> str:
        if not isinstance(part, Condition):
            return "."
        return f"{getattr(part, 'op', type(part).__name__)}({''.join(map(shape, part.children))})"

    places = ("".join(map(shape, group)) for group in (term.indices, term.args, term.given))
    return f"#{term.name}{MARK}{'|'.join(places)}"


def _arguments(term: Term) -> Iterator[Term]:
    for child in term.children:
        yield from _arguments(child) if isinstance(child, Condition) else (child,)


def _smooth(name: str, args: list[Term], bounded: bool) -> Term:
    """Neither even, odd, symmetric, separable nor polynomial. Positive if its coefficients are."""

    def mixture(seed: int) -> Term:
        shares = (Fraction((seed + 5) * (at + 2) ** 3 % 17 + 6, 19 + at) for at in range(len(args)))
        parts = (Number(share) * arg for share, arg in zip(shares, args, strict=True))
        return total(*(Neg(p) if (seed >> at % 2) & 1 else p for at, p in enumerate(parts)))

    growing = 1 / (2 + (mixture(3) + 2) ** 2) if bounded else (mixture(3) / 2 + 1) ** 2
    shapes = (
        2 + call("atan", mixture(0)),
        1 / (1 + (mixture(1) - 1) ** 2),
        2 + call("atan", mixture(2) - 2),
        growing,
    )
    return total(Symbol(name), *(Symbol(f"{name}{at}") * s for at, s in enumerate(shapes)))


def _bounded(problem: Problem, op: str, bound: int) -> Iterator[str]:
    """The functions assumed to lie on that side of the bound at all arguments."""
    flipped = {"<": ">", ">": "<"}[op]
    for assumption in problem.assumptions:
        ranges, core = quantifiers(assumption)
        every = {each.variable for each in ranges if infinity(each.upper)}
        if isinstance(core, Relation) and core.op[0] in (op, flipped):
            function, number = core.children[:: 1 if core.op[0] == op else -1]
            everywhere = every and every <= set(_arguments(function))
            if isinstance(function, Apply) and number == Number(Fraction(bound)) and everywhere:
                yield _identity(function)
