"""A step on its way from the page to the checker."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from derivekit_verify.notes.equations import Rule
from derivekit_verify.terms import Term


class NoReading(Exception):
    """This way of giving the step a meaning does not apply to it."""


@dataclass(frozen=True)
class Goal:
    """`left op right`, perhaps as a consequence of the equation between the two `premise` terms."""

    op: str
    left: Term
    right: Term
    premise: tuple[Term, ...] = ()
    variables: tuple[Term, ...] = ()
    rules: tuple[Rule, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.left, self.right, *self.premise)

    def parts(self) -> list[Term]:
        return [part for term in self.terms for part in term.walk()]

    def map(self, change: Callable[[Term], Term]) -> "Goal":
        left, right, *premise = map(change, self.terms)
        return replace(self, left=left, right=right, premise=tuple(premise))


@dataclass(frozen=True)
class Reading:
    """A goal with a meaning for every part of it, as one claim with its assumptions.

    `doubt` says why a counterexample would not show that the notes are wrong. `tried_on` says
    what stood in for the general case, so that the step can be no better than `checked`.
    """

    goal: Goal
    claim: Term
    assumptions: tuple[Term, ...]
    doubt: str = ""
    tried_on: str = ""
    world: str = ""
