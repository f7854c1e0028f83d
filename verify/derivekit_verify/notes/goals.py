"""A step on its way from the page to the checker."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from derivekit_verify.core.terms import Term
from derivekit_verify.notes.equations import Rule


class NoReading(Exception):
    """This way of giving the step a meaning does not apply to it."""


@dataclass(frozen=True)
class Goal:
    """`left op right`, perhaps as a consequence of the equation between the two `premise` terms.

    `variables` are those of a proportionality, and `rules` are the equations written out so far.
    """

    op: str
    left: Term
    right: Term
    premise: tuple[Term, ...] = ()
    variables: tuple[Term, ...] = ()
    rules: tuple[Rule, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.left, self.right, *self.premise)

    @cached_property
    def parts(self) -> list[Term]:
        return [part for term in self.terms for part in term.walk()]

    @cached_property
    def _kinds(self) -> set[type]:
        return set(map(type, self.parts))

    def has(self, *kinds: type) -> bool:
        return any(issubclass(kind, kinds) for kind in self._kinds)

    def map(self, change: Callable[[Term], Term]) -> "Goal":
        left, right, *premise = changed = tuple(map(change, self.terms))
        if changed == self.terms:
            return self
        return replace(self, left=left, right=right, premise=tuple(premise))


@dataclass(frozen=True)
class Reading:
    """A goal with a meaning for every part of it, as one claim.

    `given` is what this meaning assumes, beyond the natural domain. `doubt` says why a
    counterexample would not show that the notes are wrong. `tried_on` says what stood in for the
    general case, so that the step is `checked` at best; `world` describes it. `is_anywhere` drops
    the assumption that both sides have a value. `shown` is the goal before its calls became
    unknowns.
    """

    goal: Goal
    claim: Term
    given: tuple[Term, ...] = ()
    doubt: str = ""
    tried_on: str = ""
    world: str = ""
    is_anywhere: bool = False
    shown: Goal | None = None
