"""The ways of writing out a claim about probability, in the order that they are tried."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from derivekit_verify.core.binding import SubstitutionError, is_reflexive, quantifiers
from derivekit_verify.core.declarations import IsDensity, IsRandom, is_declaration
from derivekit_verify.core.probability import (
    Density,
    Entropy,
    Outcome,
    Probability,
    Quantity,
    Random,
    has_quantity,
)
from derivekit_verify.core.terms import Binder, Relation
from derivekit_verify.exact import proving
from derivekit_verify.exact.probability.bounds import with_bounds
from derivekit_verify.exact.probability.information import follows_from_shannon
from derivekit_verify.exact.probability.lowering import Lowering
from derivekit_verify.exact.probability.marginals import Marginals
from derivekit_verify.exact.probability.moments import Moments
from derivekit_verify.exact.probability.tables import Tables
from derivekit_verify.exact.work import Stuck
from derivekit_verify.probability.model import model_of
from derivekit_verify.problem import Problem
from derivekit_verify.verdicts import Proof, Unknown


def prove(
    problem: Problem, without: frozenset[str], budget: int = proving.BUDGET
) -> Proof | Unknown:
    if is_declaration(problem.claim):
        # A lemma's variable may be any that is random here.
        is_sort = isinstance(quantifiers(problem.claim)[1], IsRandom | IsDensity)
        return (
            Proof()
            if is_sort or problem.claim in problem.assumptions
            else Unknown("the models differ")
        )
    stated = tuple(each for each in problem.assumptions if not is_declaration(each))
    if not any(map(has_quantity, (problem.claim, *stated))):
        return proving.prove(Problem(problem.claim, stated), without, budget)
    if problem.claim in stated or is_reflexive(problem.claim):
        return Proof()
    reasons = []
    if any(isinstance(part, Entropy) for part in problem.claim.walk()):
        try:
            if follows_from_shannon(Lowering(problem, _shows)):
                return Proof(frozenset({"shannon"}))
        except Stuck:
            pass
    for way, share in _ways(problem):
        try:
            lowering = way(problem, _shows)
            scalar = lowering.scalar_problem()
        except (Stuck, SubstitutionError) as error:
            reasons.append(str(error))
            continue
        if any(isinstance(part, Random | Quantity) for part in scalar.claim.walk()):
            continue
        usable = (a for a in scalar.assumptions if not any(isinstance(p, Random) for p in a.walk()))
        answer = proving.prove(Problem(scalar.claim, tuple(usable)), without, budget // share)
        if isinstance(answer, Proof):
            return Proof(answer.facts | lowering.facts)
        reasons.append(answer.reason)
    return Unknown("; ".join(dict.fromkeys(reasons)))


def _ways(problem: Problem) -> Iterator[tuple[Callable[..., Lowering], int]]:
    """Each way, and what the budget is divided by for it."""
    parts = list(problem.claim.walk())
    quantities = [part for part in parts if isinstance(part, Quantity)]
    model = model_of(problem.assumptions)
    has_laws = all(model.has_law(part) for part in parts if isinstance(part, Random))
    values = {part.value for part in parts if isinstance(part, Outcome)}
    is_summed = any(isinstance(part, Binder) and part.variable in values for part in parts)
    has_density = any(isinstance(each, Density | Entropy) for each in quantities)
    is_bound = any(
        isinstance(part, Relation) and part.op[0] in "<>"
        for part in (problem.claim, *problem.claim.children)
    )
    if is_bound:
        yield partial(with_bounds, is_opaque=True), 40
    if (
        len(quantities) > 1
        and not is_summed
        and all(isinstance(q, Density | Probability | Entropy) for q in quantities)
    ):
        yield Marginals, 40
    prefers_tables = not has_laws and (has_density or is_summed)
    if prefers_tables:
        yield Tables, 1
    if is_bound:
        yield with_bounds, 20
    yield Moments, 4 if is_bound else 1
    if is_bound:
        yield partial(Moments, style="whole"), 4
    if not prefers_tables and (has_density or values):
        yield Tables, 2


@lru_cache(maxsize=4096)
def _shows(problem: Problem) -> bool:
    return isinstance(proving.prove(problem, frozenset(), proving.SMALL_BUDGET), Proof)
