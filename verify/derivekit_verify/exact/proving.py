"""One attempt at a proof, within its budget."""

from __future__ import annotations

from derivekit_verify import terms
from derivekit_verify.binding import SubstitutionError
from derivekit_verify.claims import Maximum
from derivekit_verify.exact import assuming, claims, maxima
from derivekit_verify.exact.work import Exhausted, Ledger, Stuck, keeping
from derivekit_verify.problem import Problem
from derivekit_verify.verdicts import Proof, Unknown

BUDGET = 400_000


def prove(problem: Problem, without: frozenset[str]) -> Proof | Unknown:
    answer = _attempt(problem, Ledger(BUDGET, without))
    # With a fact switched off, the table's Γ(1) and an antiderivative's 1 are not the same thing.
    if (
        without
        and isinstance(answer, Unknown)
        and any(isinstance(part, terms.Integral) for part in problem.claim.walk())
    ):
        return _attempt(problem, Ledger(BUDGET, without, prefers_antiderivatives=True))
    return answer


def _attempt(problem: Problem, ledger: Ledger) -> Proof | Unknown:
    try:
        with keeping(ledger):
            if _holds(problem.claim, problem.assumptions):
                return Proof(frozenset(ledger.used))
    except (Stuck, SubstitutionError) as error:
        return Unknown(str(error))
    except (Exhausted, RecursionError):
        return Unknown("an exact argument would take too much work")
    return Unknown(ledger.memory.get("obstacle", "no exact argument was found"))


def _holds(claim: terms.Term, assumptions: tuple[terms.Term, ...]) -> bool:
    if isinstance(claim, Maximum):
        return maxima.holds(claim, assumptions)
    if claims.holds(assuming.reader_for(assumptions), claim):
        return True
    for choice in assumptions:
        if isinstance(choice, terms.Or):
            others = tuple(each for each in assumptions if each != choice)
            return all(_holds(claim, (*others, case)) for case in choice.conditions)
    return False
