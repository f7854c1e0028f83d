"""Following a step's moves through the exact route."""

from collections.abc import Sequence

from derivekit_verify import exact
from derivekit_verify.core.binding import SubstitutionError, conjuncts, is_reflexive, is_same
from derivekit_verify.core.terms import Binder, Derivative, Relation, SimplexIntegral, Term
from derivekit_verify.problem import Problem
from derivekit_verify.proofs.moves import Cite, DoesNotApplyError, Induction, Inference, Rewrite
from derivekit_verify.proofs.scope import Assumptions, inside
from derivekit_verify.verdicts import Proof, Unknown


class Argument:
    """One attempt at a proof. It gathers the facts used, and the side conditions left unshown."""

    def __init__(self, without: frozenset[str]) -> None:
        self.without = without
        self.facts: set[str] = set()
        self.unmet: list[Problem] = []

    def prove(self, problem: Problem, moves: Sequence[Term]) -> Proof | Unknown:
        try:
            shown = bool(moves) and self._follows(problem, moves)
        except (DoesNotApplyError, SubstitutionError):
            shown = False
        if shown:
            return Proof(frozenset(self.facts))
        if any(isinstance(move, Induction) for move in moves):
            return Unknown("the cases of the induction do not add up to the claim")
        return exact.prove(problem, self.without)

    def _follows(self, problem: Problem, moves: Sequence[Term]) -> bool:
        claim, given = problem.claim, problem.assumptions
        for move in moves:
            if isinstance(move, Induction):
                return self._by_induction(move, Problem(claim, given))
            if isinstance(move, Cite):
                premise = self._accept(move.premise(given))
                given = (*given, *conjuncts(premise)) if premise is not None else given
            elif isinstance(move, Rewrite):
                unmet = len(self.unmet)
                rewritten, *premises = (self._rewrite(t, move, given) for t in (claim, *given))
                if (rewritten, *premises) != (claim, *given):
                    del self.unmet[unmet:]  # It applied somewhere, so the citation is in order.
                claim, given = rewritten, tuple(dict.fromkeys((*given, *premises)))
        return self.holds(claim, given)

    def _by_induction(self, move: Induction, problem: Problem) -> bool:
        self.facts.add("induction")
        for condition, cite in move.conditions(problem):
            moves: list[Term] = []
            if cite is not None:
                shown = cite.lemma.theorem.problem.claim
                is_equation = isinstance(shown, Relation) and shown.op == "="
                moves = [Rewrite(condition.claim.children[0], cite) if is_equation else cite]
            if not self._follows(condition, moves):
                self.unmet.append(condition)
                return False
        return True

    def holds(self, claim: Term, given: Assumptions) -> bool:
        if claim in given or is_reflexive(claim):
            return True
        answer = exact.prove(Problem(claim, given), self.without)
        if isinstance(answer, Proof):
            self.facts |= answer.facts
        return isinstance(answer, Proof)

    def _accept(self, inference: Inference, is_needed: bool = True) -> Term | None:
        for place, condition in enumerate(inference.conditions):
            if not self.holds(condition.claim, condition.assumptions):
                # This one may only be hard to show, and a later one false.
                self.unmet += inference.conditions[place:] if is_needed else ()
                return None
        self.facts |= {inference.fact} - {""}
        return inference.result

    def _rewrite(self, term: Term, move: Rewrite, given: Assumptions) -> Term:
        if not any(is_same(part, move.before) for part in term.walk()):
            return term
        if is_same(term, move.before):
            # An earlier line may well be used in another way than by replacing one of its sides.
            is_needed = not isinstance(move.warrant, Cite) or bool(move.warrant.lemma.theorem.title)
            result = self._accept(move.warrant.replace(move.before, given), is_needed)
            return term if result is None else result
        if not isinstance(term, Binder | Derivative | SimplexIntegral):
            return term.map(lambda child: self._rewrite(child, move, given))
        body = self._rewrite(term.body, move, inside(term, given, self.holds))
        return type(term)(body, *term.parts[1:])
