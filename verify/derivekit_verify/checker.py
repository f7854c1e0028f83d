"""The one place where the answers of the two routes become a verdict."""

from collections.abc import Collection, Iterable

from derivekit_verify import exact, numeric
from derivekit_verify.binding import SubstitutionError
from derivekit_verify.problem import Problem, pose
from derivekit_verify.repair import suggest_repair
from derivekit_verify.terms import Term
from derivekit_verify.verdicts import Counterexample, Held, Proof, Unknown, Verdict


def decide(claim: Term, assumptions: Iterable[Term] = (), without: Collection[str] = ()) -> Verdict:
    """Check a claim by both routes. The exact route may not use the facts named in `without`."""
    try:
        problem = pose(claim, assumptions)
    except SubstitutionError as error:
        return Verdict("undecided", str(error))
    return judge(problem, exact.prove(problem, frozenset(without)), numeric.sample(problem))


def judge(
    problem: Problem, argument: Proof | Unknown, evidence: Held | Counterexample | Unknown
) -> Verdict:
    match argument, evidence:
        case Proof(facts), Held():
            using = f", using {', '.join(sorted(facts))}" if facts else ""
            return Verdict("proved", f"shown exactly{using}", tuple(sorted(facts)))
        case Proof(), Counterexample():
            reason = (
                f"this is a bug in derivekit, please report it: the exact route has a proof, but "
                f"{evidence}"
            )
            return Verdict("undecided", reason)
        case Unknown(), Held(_, description):
            return Verdict("checked", f"no exact argument, but it held {description}")
        case Unknown(), Counterexample() as found:
            return Verdict("refuted", str(found), (), found, suggest_repair(problem))
    assert isinstance(evidence, Unknown)
    return Verdict("undecided", evidence.reason)
