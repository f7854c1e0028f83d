"""Limits for the sums and integrals that state none, and how far an operator reaches."""

from dataclasses import replace

from derivekit_verify.core.binding import Name, depends_on, free_names
from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Apply,
    Derivative,
    Indexed,
    Integral,
    Mul,
    Product,
    Ranged,
    SimplexIntegral,
    Sum,
    Symbol,
    Term,
    as_term,
    times,
)
from derivekit_verify.latex.elaboration.dots import GAP
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.goals import Goal
from derivekit_verify.notes.laws import Law, family_of
from derivekit_verify.notes.notation import UNSTATED, is_unstated

_USUAL_INTERVALS = ((MINUS_OO, OO), (ZERO, OO), (ZERO, ONE))
_ANY_INTERVAL = (as_term(0.25), as_term(0.75))


def is_unbounded(term: Term) -> bool:
    return isinstance(term, Ranged) and (term.lower == MINUS_OO or term.upper == OO)


def narrowed(term: Term) -> Term:
    """End each product at its last factor with the index, and each derivative at its first."""
    term = term.map(narrowed)
    if not isinstance(term, Product | Derivative) or not isinstance(term.body, Mul):
        return term
    factors = term.body.factors
    uses = [place for place, factor in enumerate(factors) if depends_on(factor, term.variable)]
    end = 1 + (max if isinstance(term, Product) else min)(uses, default=0)
    return times(replace(term, body=times(*factors[:end])), *factors[end:])


def repeated(goal: Goal) -> Goal:
    """In `a + … + a`, the number of terms is that of the sum which it writes out."""
    stated = [
        part for part in goal.parts if isinstance(part, Sum | Product) and not is_unstated(part)
    ]

    def counted(term: Term) -> Term:
        if isinstance(term, Ranged) and term.upper == GAP:
            return replace(term, lower=stated[0].lower, upper=stated[0].upper)
        return term.map(counted)

    return goal.map(counted) if stated and GAP in goal.parts else goal


def differentiated(goal: Goal) -> Goal:
    """An equation between antiderivatives, as one between their derivatives."""
    for part in goal.parts:
        indefinite = isinstance(part, Integral) and is_unstated(part) and part.upper == UNSTATED
        if (
            indefinite
            and isinstance(part, Integral)
            and depends_on(goal.left + goal.right, part.variable)
        ):
            x = part.variable

            def from_a_point(term: Term, x: Symbol = x) -> Term:
                if isinstance(term, Integral) and is_unstated(term) and term.variable == x:
                    return Integral(term.body, x, _ANY_INTERVAL[0] * 2, x)
                return term.map(from_a_point)

            return goal.map(lambda side, x=x: Derivative(from_a_point(side), x))  # type: ignore[misc]
    return goal


class Ranges:
    """Fills in limits, and records whether any was only a guess."""

    def __init__(self, goal: Goal, context: Context, variant: int, is_literal: bool) -> None:
        self.goal, self.context, self.variant, self.is_literal = goal, context, variant, is_literal
        self.guessed = self.is_formal = False

    def __call__(self, term: Term) -> Term:
        term = term.map(self)
        if not isinstance(term, Ranged):
            return term
        law = self._law(term)
        if not is_unstated(term):
            if (
                law is None
                or law.is_vector
                or self.is_literal
                or law.is_discrete != isinstance(term, Sum)
            ):
                return term
            lower, upper = law.support(self.variant)
            lower = lower if term.lower == MINUS_OO else term.lower
            return replace(term, lower=lower, upper=upper if term.upper == OO else term.upper)
        if law and law.is_vector and isinstance(term, Integral):
            return SimplexIntegral(
                term.body, term.variable.name, self.context.length_of(term.variable.name)
            )
        if law and not law.is_vector:
            lower, upper = law.support(self.variant)
        elif isinstance(term, Integral) and not any(isinstance(p, Apply) for p in term.body.walk()):
            lower, upper = self._interval(term)
        elif isinstance(term, Integral):
            self.guessed = self.is_formal = True
            return Sum(term.body, term.variable, ONE, self._size(term))
        else:
            lower, upper = self._count(term)
        return replace(term, lower=lower, upper=upper)

    def _law(self, term: Ranged) -> Law | None:
        for part in term.body.walk():
            if isinstance(part, Indexed) and term.variable in part.indices:
                return None
            if (
                isinstance(part, Apply)
                and part.given
                and part.args == (term.variable,)
                and (found := family_of(part))
            ):
                return Law(term.variable, *found)
        return self.context.law_of(term.variable)

    def _interval(self, term: Integral) -> tuple[Term, Term]:
        self.guessed = True
        on_both_sides = all(
            any(is_unstated(part) and part.children[1] == term.variable for part in side.walk())
            for side in (self.goal.left, self.goal.right)
        )
        if on_both_sides and self.variant == 0:
            self.is_formal = True
            return _ANY_INTERVAL
        return _USUAL_INTERVALS[self.variant]

    def _count(self, term: Ranged) -> tuple[Term, Term]:
        if term.upper == GAP:
            self.guessed = True
            return ONE, Symbol("n")
        if term.upper == UNSTATED and (known := self.context.range_of(term.variable)):
            return known
        sequence = next(
            (
                p
                for p in term.body.walk()
                if isinstance(p, Indexed) and p.indices == (term.variable,)
            ),
            None,
        )
        self.guessed = True
        if sequence is None or term.upper != UNSTATED:
            return ONE, self._size(term)
        others = {Name("k"), Name("K"), Name("N")} & free_names(self.goal.left + self.goal.right)
        if self.variant and others:
            return ONE, Symbol(min(others).text)
        return ONE, self.context.length_of(sequence.name)

    def _size(self, term: Ranged) -> Term:
        letter = term.variable.name.upper()
        is_own = term.upper in (UNSTATED, Symbol(rf"\mathcal{{{letter}}}"))
        return Symbol(f"n_{{{term.variable if is_own else term.upper}}}")
