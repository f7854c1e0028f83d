"""Questions about the shape of a term."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from derivekit_verify.binding import Name, degree, free_names
from derivekit_verify.terms import (
    OO,
    Add,
    At,
    Binder,
    Boundary,
    Div,
    Extreme,
    Function,
    Indexed,
    Indicator,
    Integral,
    Limit,
    Mul,
    Neg,
    Number,
    Pow,
    Product,
    Ranged,
    SimplexIntegral,
    Sum,
    Symbol,
    Term,
)

Loop = Sum | Product | Extreme
WAVES = ("sin", "cos", "tan", "cot", "sec", "csc")


def infinity(term: Term) -> int:
    """1 for ∞, -1 for -∞, and 0 for any other term."""
    return -infinity(term.term) if isinstance(term, Neg) else int(term == OO)


def is_series(term: Term) -> bool:
    return isinstance(term, Sum | Product) and bool(infinity(term.lower) or infinity(term.upper))


def is_endless(term: Term) -> bool:
    """Whether the term is a limit at infinity, or runs over an infinite range."""
    return isinstance(term, Binder) and any(map(infinity, term.children[2:]))


def uses(term: Term, variable: Symbol) -> bool:
    return (variable.name, 0) in free_names(term)


@lru_cache(maxsize=1 << 14)
def weight(term: Term) -> int:
    """The number of nodes."""
    return 1 + sum(map(weight, term.children))


@lru_cache(maxsize=1 << 14)
def needs_analysis(term: Term) -> bool:
    """Whether the term holds an integral, a series or a limit."""
    if isinstance(term, Integral | SimplexIntegral | Limit | Boundary) or is_series(term):
        return True
    return any(map(needs_analysis, term.children))


def dependent_parts(term: Term, variable: Symbol) -> Iterator[Term]:
    """The subterms in which the variable is free."""
    if uses(term, variable):
        yield term
        shadowed = isinstance(term, Binder) and term.variable == variable
        for child in term.children[2 if shadowed else 0 :]:
            yield from dependent_parts(child, variable)


def has_function(term: Term, variable: Symbol, names: Collection[str]) -> bool:
    parts = dependent_parts(term, variable)
    return any(isinstance(part, Function) and part.name in names for part in parts)


def has_nested_logarithm(term: Term, variable: Symbol) -> bool:
    """No number is large enough to show where something like `log log n` is going."""
    return any(
        isinstance(part, Function)
        and part.name == "log"
        and has_function(part.args[0], variable, ("log", "digamma"))
        for part in dependent_parts(term, variable)
    )


def counts_with(term: Term, variable: Symbol) -> bool:
    """Whether the variable is in a subscript or in a limit of a sum, so must be an integer."""
    return any(
        isinstance(part, Indexed)
        or (isinstance(part, Loop) and (uses(part.lower, variable) or uses(part.upper, variable)))
        for part in dependent_parts(term, variable)
    )


def is_costly_in(term: Term, variable: Symbol) -> bool:
    """Whether the term is hard to evaluate at extreme values of the variable."""
    return any(
        isinstance(part, Integral | SimplexIntegral | Limit)
        or (isinstance(part, At) and is_costly_in(part.body, part.variable))
        or is_series(part)
        or (isinstance(part, Loop) and (uses(part.lower, variable) or uses(part.upper, variable)))
        for part in dependent_parts(term, variable)
    )


def polynomial_exponents(term: Term, variable: Symbol) -> list[Term]:
    """Polynomials in the variable that are exponentiated, so that it may die away fast."""
    exponents = (
        part.children[-1]
        for part in dependent_parts(term, variable)
        if isinstance(part, Pow) or (isinstance(part, Function) and part.name in ("exp", "cosh"))
    )
    return [each for each in dict.fromkeys(exponents) if 0 < degree(each, variable) < float("inf")]


def has_light_tails(term: Term, variable: Symbol) -> bool:
    return bool(polynomial_exponents(term, variable))


def is_never_negative(term: Term, positive: frozenset[Name] = frozenset()) -> bool:
    """Whether that is plain from the form, given the variables that are never negative."""
    match term:
        case Symbol(name):
            return Name(name) in positive
        case Indexed(name, indices):
            return Name(name, len(indices)) in positive
        case Pow(_, Number(value)) if value % 2 == 0:
            return True
        case Function("exp" | "abs" | "sqrt" | "cosh") | Indicator():
            return True
        case Pow(inner, _) | Sum(inner) | Product(inner) | Function("gamma", (inner,)):
            return is_never_negative(inner, positive)
        case Add() | Mul() | Div() | Function("factorial" | "beta"):
            return all(is_never_negative(child, positive) for child in term.children)
    return not term.children and not isinstance(term, Ranged | At)
