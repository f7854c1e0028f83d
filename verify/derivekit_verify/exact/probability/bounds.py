"""The usual bounds on means, as hypotheses that a proof of an inequality may use."""

from collections.abc import Iterator

from derivekit_verify.core.binding import free_names
from derivekit_verify.core.probability import (
    Covariance,
    Expectation,
    Probability,
    Quantity,
    is_random,
)
from derivekit_verify.core.terms import TWO, Function, Mul, Pow, Relation, Term
from derivekit_verify.exact.probability.lowering import Lowering, Shows
from derivekit_verify.exact.probability.moments import Moments
from derivekit_verify.exact.probability.opaque import Opaque
from derivekit_verify.exact.work import Stuck
from derivekit_verify.problem import Problem


def with_bounds(problem: Problem, shows: Shows, *, is_opaque: bool = False) -> Lowering:
    lowering = Opaque(problem, shows) if is_opaque else Moments(problem, shows, "unknowns")
    parts = (part for part in problem.claim.walk() if isinstance(part, Quantity))
    fixed = (each for each in parts if free_names(each) <= free_names(problem.claim))
    bounds = {bound: fact for each in fixed for fact, bound in _bounds(each, lowering)}
    if not bounds and not is_opaque:
        raise Stuck("no usual bound applies")
    lowering.hypotheses += bounds
    lowering.facts.update(bounds.values())
    return lowering


def _bounds(quantity: Quantity, lowering: Lowering) -> Iterator[tuple[str, Term]]:
    settings = quantity.settings

    def mean(body: Term) -> Term:
        return Expectation((body,), (), settings)

    def averaged(each: Term) -> Term:
        return mean(each) if is_random(each) else each

    match quantity:
        case Covariance((x, y), given) if not is_random(quantity):
            spreads = tuple(Covariance((each,), given, settings) for each in (x, y))
            yield "cauchy-schwarz", Pow(quantity, TWO) <= Mul(spreads)
            yield from (("jensen", each >= 0) for each in spreads)
        case Covariance((_,)):
            yield "jensen", averaged(quantity) >= 0
        case Expectation((x,), given) if given and is_random(quantity):
            yield "jensen", mean(Covariance((x,), given, settings)) >= 0
        case Probability((Relation(">" | ">=", size, bound),), ()) if not is_random(
            bound
        ) and lowering.shows(bound > 0):
            inner = size.args[0] if isinstance(size, Function) and size.name == "abs" else size
            yield "markov", quantity <= mean(Pow(inner, TWO)) / Pow(bound, TWO)
