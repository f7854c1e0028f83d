"""The verdict on a step of a derivation, which is no stronger than the lemmas that it cites."""

from collections.abc import MutableMapping
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256

from derivekit_verify import exact, numeric
from derivekit_verify.binding import SubstitutionError
from derivekit_verify.checker import judge
from derivekit_verify.problem import pose
from derivekit_verify.proofs.argument import Argument
from derivekit_verify.proofs.moves import Cite
from derivekit_verify.proofs.theorems import Obligation
from derivekit_verify.terms import And, Term
from derivekit_verify.verdicts import Counterexample, Held, Proof, Unknown, Verdict

Known = MutableMapping[str, Verdict]


def discharge(obligation: Obligation, known: Known | None = None) -> Verdict:
    """Check a step. `known` holds verdicts by digest, and gains those made along the way."""
    known = {} if known is None else known
    if (verdict := known.get(obligation.digest)) is None:
        verdict = known[obligation.digest] = _without_goal(obligation, frozenset(), known)
    return verdict


def _without_goal(obligation: Obligation, without: frozenset[str], known: Known) -> Verdict:
    try:
        without |= _facts_in(*obligation.goal) if obligation.goal else frozenset()
        step = replace(obligation, goal=None)
        key = sha256(repr((step.digest, sorted(without))).encode()).hexdigest()
        if (verdict := known.get(key)) is None:
            verdict = known[key] = _decide(step, without, known)
    except SubstitutionError as error:
        return Verdict("undecided", str(error))
    return verdict


@lru_cache(maxsize=256)
def _facts_in(statement: Term, assumptions: tuple[Term, ...]) -> frozenset[str]:
    parts = statement.conditions if isinstance(statement, And) else (statement,)
    return frozenset().union(*(exact.facts_restated_by(pose(p, assumptions)) for p in parts))


def _decide(step: Obligation, without: frozenset[str], known: Known) -> Verdict:
    problem = pose(step.claim, step.assumptions)
    evidence = numeric.sample(problem)
    argument = Argument(without)
    cited = {p.lemma.theorem: None for m in step.moves for p in m.walk() if isinstance(p, Cite)}
    moves = pose(And(step.moves), step.assumptions).claim.children if step.moves else ()
    for theorem in cited:
        for verdict in (_without_goal(each, without, known) for each in theorem.steps):
            if not verdict.holds and not isinstance(evidence, Counterexample):
                name = f'"{theorem.title}"' if theorem.title else "an earlier calculation"
                return Verdict("undecided", f"it rests on {name}, where a step is {verdict}")
            if verdict.status != "proved":
                moves = ()
            argument.facts |= set(verdict.facts)
    if not isinstance(evidence, Held):
        return judge(problem, exact.prove(problem, without, briefly=True), evidence)
    answer = argument.prove(problem, moves)
    for condition in argument.unmet:
        if isinstance(found := numeric.sample(condition), Counterexample):
            reason = f"the reason given for this step needs {condition.claim}, but {found}"
            return Verdict("undecided", reason)
    if without and isinstance(answer, Unknown):
        unrestricted = Argument(frozenset()).prove(problem, moves)
        if isinstance(unrestricted, Proof):
            return _circular(unrestricted.facts & without or without)
    return judge(problem, answer, evidence)


def _circular(facts: frozenset[str]) -> Verdict:
    return Verdict(
        "undecided",
        f"circular: this step needs {', '.join(sorted(facts))}, the very fact being derived. "
        "Derive it from the definitions, in smaller steps",
    )
