"""Steps that stand on their author's word, and the lines that rest on them."""

from collections.abc import Callable
from dataclasses import replace

from derivekit_verify import numeric
from derivekit_verify.binding import SubstitutionError
from derivekit_verify.checker import judge
from derivekit_verify.problem import pose
from derivekit_verify.proofs.argument import Argument
from derivekit_verify.proofs.moves import Cite
from derivekit_verify.proofs.theorems import Obligation, Theorem
from derivekit_verify.terms import And
from derivekit_verify.verdicts import Counterexample, Proof, Unknown, Verdict

Decide = Callable[[Obligation], Verdict]


def on_the_authors_word(step: Obligation, decide: Decide) -> Verdict:
    """The verdict on a step that is marked `unchecked`, or that rests on one that is."""
    verdict = decide(replace(step, unchecked=False, rests_on=None))
    earlier = step.rests_on.steps if step.rests_on else ()
    is_resting = any(decide(each).status == "unchecked" for each in earlier)
    is_vouched_for = step.unchecked and verdict.status == "undecided"
    if verdict.status == "refuted" or not (is_resting or is_vouched_for):
        return verdict
    cited = (p.lemma.theorem for move in step.moves for p in move.walk() if isinstance(p, Cite))
    if not all(decide(each).holds for theorem in cited for each in theorem.steps):
        return verdict
    if (whole := _against_the_whole(step.rests_on)) is not None:
        return whole
    objection, follows = _examined(step)
    if objection:
        return Verdict("undecided", objection, hint="nobody's word can cover a counterexample")
    if is_resting and (verdict.holds or follows):
        return Verdict("unchecked", "it rests on an unchecked step")
    if is_vouched_for:
        return Verdict("unchecked", f"kept on the author's word: {verdict.reason}")
    return verdict


def _against_the_whole(line: Theorem | None) -> Verdict | None:
    """`a = b` and `b = c` may both be out of reach, and `a = c` plainly false."""
    try:
        problem = line and pose(line.statement, line.assumptions)
    except SubstitutionError:
        return None
    if not (line and problem and isinstance(found := numeric.sample(problem), Counterexample)):
        return None
    verdict = judge(problem, Unknown(""), found)
    return replace(verdict, reason=f"it leads to {line.statement}, but {verdict.reason}")


def _examined(step: Obligation) -> tuple[str, bool]:
    """Any counterexample to the step or to its reason, and whether it follows from that reason."""
    try:
        problem = pose(step.claim, step.assumptions)
        moves = pose(And(step.moves), step.assumptions).claim.children if step.moves else ()
    except SubstitutionError:
        return "", False
    for reading in filter(None, (problem, problem.other)):
        if isinstance(found := numeric.sample(reading), Counterexample):
            return "; ".join(filter(None, (problem.doubt, str(found)))), False
    argument = Argument(frozenset())
    answer = argument.prove(problem, moves)
    for condition in argument.unmet:
        if isinstance(found := numeric.sample(condition), Counterexample):
            return f"the reason given for this step needs {condition.claim}, but {found}", False
    return "", isinstance(answer, Proof)
