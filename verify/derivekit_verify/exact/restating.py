"""Recognising a claim as one of the named facts, so that its derivation cannot lean on it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations, product

from derivekit_verify import binding, latex, terms
from derivekit_verify.exact import proving
from derivekit_verify.exact.facts import FACTS, FORMULAS, NamedFact
from derivekit_verify.problem import Problem, pose
from derivekit_verify.verdicts import Proof


@lru_cache(maxsize=256)
def facts_restated_by(problem: Problem) -> frozenset[str]:
    """A claim restates a fact if it has as many variables, and the fact follows from it alone."""
    proof = proving.prove(problem, frozenset())
    used = proof.facts if isinstance(proof, Proof) else frozenset()
    found = {fact.name for fact in FORMULAS if fact.name in used and _restates(problem, fact)}
    if "dirichlet-integral" in used and _is_dirichlet_integral(problem):
        found.add("dirichlet-integral")
    return frozenset(found).union(*(FACTS[name].within for name in found))


def _restates(problem: Problem, fact: NamedFact) -> bool:
    without = frozenset((fact.name, *fact.within, "induction", "mean-value"))
    for instance in _instances(fact, problem.claim):
        posed = pose(instance, problem.assumptions)
        helped = Problem(posed.claim, (*posed.assumptions, problem.claim))
        if isinstance(proving.prove(helped, without), Proof):
            return not isinstance(proving.prove(posed, without), Proof)
    return False


def _variables(term: terms.Term) -> list[terms.Term]:
    """The free scalars, among which `μ_0` counts. A whole sequence makes the count too large."""
    names = sorted(binding.free_names(term))
    elements = dict.fromkeys(
        p for p in term.walk() if isinstance(p, terms.Indexed) and binding.name_of(p) in names
    )
    scalars: list[terms.Term] = [terms.Symbol(name.text) for name in names if not name.arity]
    return [*scalars, *elements]


def _instances(fact: NamedFact, claim: terms.Term) -> Iterator[terms.Term]:
    statement = latex.read(fact.statement)
    own, given = _variables(statement), _variables(claim)
    # The binomial theorem is as often stated with 1 for one of its two numbers.
    if len(own) == 3 and len(given) == 2:
        given.append(terms.ONE)
    if len(own) != len(given):
        return
    changes = (
        lambda x: x,
        lambda x: x - 1,
        lambda x: x + 1,
        lambda x: 1 - x,
        lambda x: -x,
        lambda x: 1 / x,
        lambda x: terms.E**x,
    )
    for chosen in product(changes[: {1: 7, 2: 3}.get(len(own), 1)], repeat=len(own)):
        for order in permutations(given):
            values = (change(x) for change, x in zip(chosen, order, strict=True))
            yield binding.substitute(statement, dict(zip(own, values, strict=True)))


def _is_dirichlet_integral(problem: Problem) -> bool:
    """One simplex integral, with only its size and one sequence of exponents free."""
    simplices = [part for part in problem.claim.walk() if isinstance(part, terms.SimplexIntegral)]
    return len(simplices) == 1 and sorted(n.arity for n in binding.free_names(problem.claim)) == [
        0,
        1,
    ]
