"""Assumptions that give a name its sort, or a law. A name with none is a number or a sequence.

Every front end makes these same declarations. One with a free index stands under a `ForAll`, whose
limits say how long the sequence is when it is taken whole.
"""

from typing import Literal

from derivekit_verify.core.binding import quantifiers
from derivekit_verify.core.terms import Condition, Term, node


class Declaration(Condition):
    pass


@node
class IsRandom(Declaration):
    """The variable or `Event` has some joint law with the others, with the moments in use."""

    variable: Term


@node
class IsDensity(Declaration):
    """The function with this name is a joint density, and gives its marginals and conditionals."""

    name: str


@node
class Surely(Declaration):
    """A condition on random variables with no law holds with probability one.

    One on a density holds at every value.
    """

    condition: Term


@node
class Group(Term):
    """Variables, and runs of them, that are taken together."""

    members: tuple[Term, ...]


@node
class Independent(Declaration):
    """The groups are mutually independent, given the variables."""

    groups: tuple[Group, ...]
    given: tuple[Term, ...] = ()


@node
class Copies(Declaration):
    """The group at each value of its indices is independent of all the others together.

    If they are `identical` they have one law. Variables with no index are each one copy.
    """

    group: Group
    given: tuple[Term, ...] = ()
    identical: bool = True


@node
class Distributed(Declaration):
    """The variable, or run of them, has this law given its parents, whatever else came before it.

    Its parents are the random variables in `given` and in the law. Statements that no variable
    links may depend on each other, and so may the elements of a lone sequence, unless it is
    said that the `elements` are independent, or that it is independent of `all` else too.
    """

    variable: Term
    law: Term
    given: tuple[Term, ...] = ()
    independently: Literal["", "elements", "all"] = ""


@node
class Regular(Declaration):
    """Derivatives, limits and infinite sums may be swapped with expectations."""


def is_declaration(assumption: Term) -> bool:
    return isinstance(quantifiers(assumption)[1], Declaration)
