"""The finite sample space on which a mean that is not known any better is an average."""

from itertools import product

from derivekit_verify.core.inference import key_of
from derivekit_verify.core.probability import Random, free_randoms, map_free_randoms
from derivekit_verify.core.terms import (
    ONE,
    OO,
    ZERO,
    Indexed,
    IntegerIn,
    Mul,
    Relation,
    Sum,
    Symbol,
    Term,
    any_indices,
    for_all_of,
    for_every,
    total,
)
from derivekit_verify.exact.probability.lowering import Lowering

MOST_EVENTS = 5
_OUTCOME, _COUNT = Symbol("#outcome"), Symbol("#outcomes")
_WEIGHT = Indexed("#weight", (_OUTCOME,))


class Outcomes:
    """If a few events are all that is random, the outcomes are the atoms of their Venn diagram."""

    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        stated = (lowering.problem.claim, *lowering.hypotheses, *lowering.model.surely)
        found = {part for term in stated for part in term.walk() if isinstance(part, Random)}
        found |= {
            p for each in lowering.model.independent for p in each.walk() if isinstance(p, Random)
        }
        events = lowering.model.events
        are_events = all(
            key_of(x) in events and not any(map(_has_letter, x.indices)) for x in found
        )
        self.events = sorted(found, key=repr) if are_events and len(found) <= MOST_EVENTS else []

    def is_average(self, term: Sum) -> bool:
        return term.variable == _OUTCOME

    def average(self, body: Term) -> Term:
        extra = self.lowering.extra
        if self.events:
            weights = [weight for weight, _ in self._atoms(body)]
            extra.update(
                dict.fromkeys(
                    (*(each >= 0 for each in weights), Relation("=", total(*weights), ONE))
                )
            )
            return total(*map(Mul, self._atoms(body)))
        self.lowering.facts.add("finite-laws")
        extra[IntegerIn(_COUNT, ONE, OO)] = extra[for_every(_OUTCOME, _WEIGHT > 0)] = None
        extra[Relation("=", Sum(_WEIGHT, _OUTCOME, ONE, _COUNT), ONE)] = None
        return Sum(Mul((_WEIGHT, self._at_outcome(body))), _OUTCOME, ONE, _COUNT)

    def surely(self, condition: Term) -> Term:
        if self.events and isinstance(condition, Relation) and condition.op in ("=", "<="):
            gap = condition.right - condition.left
            # Between indicators the gap is -1, 0 or 1, so this is the chance that it fails.
            fails = gap * gap if condition.op == "=" else gap * gap - gap
            return Relation("=", self.average(fails), ZERO)
        if self.events:
            return Relation("=", ZERO, ZERO)
        return for_every(_OUTCOME, self._at_outcome(condition))

    def _atoms(self, body: Term) -> list[tuple[Term, Term]]:
        atoms = (
            dict(zip(self.events, x, strict=True))
            for x in product((ZERO, ONE), repeat=len(self.events))
        )
        return [
            (Symbol(f"#atom{n}"), map_free_randoms(body, each.__getitem__))
            for n, each in enumerate(atoms)
        ]

    def _at_outcome(self, term: Term) -> Term:
        for name in {key_of(each) for each in free_randoms(term)} & self.lowering.model.events:
            every = any_indices(name.arity + 1)
            self.lowering.extra[
                for_all_of(every, IntegerIn(Indexed(f"#{name.text}", every), ZERO, ONE))
            ] = None
        return map_free_randoms(term, lambda x: Indexed(f"#{x.name}", (*x.indices, _OUTCOME)))


def _has_letter(index: Term) -> bool:
    return any(isinstance(part, Symbol) for part in index.walk())
