"""Variances, entropies and the like, in terms of expectations."""

from collections.abc import Callable
from dataclasses import replace

from derivekit_verify.core.terms import (
    Apply,
    Function,
    Symbol,
    Term,
)
from derivekit_verify.notes import vocabulary as names
from derivekit_verify.notes.goals import NoReading


def moment(name: str, args: tuple[Term, ...], given: tuple[Term, ...] = ()) -> Term:
    """A variance, covariance or the like, in terms of expectations."""

    def mean(term: Term) -> Term:
        return Apply(names.MEAN, (term,), given)

    def variance(term: Term) -> Term:
        return mean(term**2) - mean(term) ** 2

    match name, args:
        case names.VARIANCE, (x,):
            return variance(x)
        case names.DEVIATION, (x,):
            return Function("sqrt", (variance(x),))
        case names.SKEWNESS, (x,):
            third = mean(x**3) - 3 * mean(x) * variance(x) - mean(x) ** 3
            return third / Function("sqrt", (variance(x),)) ** 3
        case names.COVARIANCE, (x, y):
            return mean(x * y) - mean(x) * mean(y)
        case names.CORRELATION, (x, y):
            spread = Function("sqrt", (variance(x) * variance(y),))
            return moment(names.COVARIANCE, args, given) / spread
    raise NoReading


def information(term: Apply, is_random: Callable[[Term], bool]) -> tuple[Term, str]:
    """What an entropy, information or divergence is the mean of, and under which measure."""
    both = (*term.args, *term.given)
    if term.name == names.DIVERGENCE and len(both) == 2:
        p, q = (_at_the_variable(each, is_random) for each in both)
        return Function("log", (p / q,)), p.name.lower()
    if term.name == names.DIVERGENCE or not all(map(is_random, both)):
        raise NoReading
    if term.name != names.INFORMATION:
        return -Function("log", (Apply("p", term.args, term.given),)), "p"
    if len(both) != 2:
        raise NoReading
    return Function("log", (Apply("p", both) / (Apply("p", both[:1]) * Apply("p", both[1:])),)), "p"


def _at_the_variable(density: Term, is_random: Callable[[Term], bool]) -> Apply:
    """`P` or `p(x)`, as `p(X)`."""
    if isinstance(density, Symbol) and density.name in names.DENSITIES:
        return Apply(density.name.lower(), (Symbol("X"),))
    if not (isinstance(density, Apply) and names.is_density(density) and not density.indices):
        raise NoReading
    variables = tuple(Symbol(str(arg).upper()) for arg in density.args)
    if not all(map(is_random, variables)):
        raise NoReading
    return replace(density, args=variables)
