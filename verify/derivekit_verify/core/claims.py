"""Statements that are more than a condition: definitions, proportionality and maxima.

Any `Condition` is a claim too. "B follows from A" is the claim B with A among the assumptions.
"""

from derivekit_verify.core.terms import Condition, Symbol, Term, Vector, node


@node
class Definition(Condition):
    """An assumption that the head abbreviates the body, for any values of the variables.

    The head is a `Symbol`, an `Indexed` or an `Apply`. An abbreviation depends on whatever its
    body does, so it varies under a derivative, an integral or a limit.
    """

    head: Term
    body: Term
    variables: tuple[Symbol | Vector, ...] = ()


@node
class Proportional(Condition):
    """The left side is the right times a factor that is positive and free of the variables.

    A `Vector` among the variables stands for all elements of its sequence.
    """

    left: Term
    right: Term
    variables: tuple[Term, ...]


@node
class Maximum(Condition):
    """The point satisfies the assumptions, and no point that does gives a larger objective.

    Each variable is a `Symbol`, or an `Indexed` whose indices are symbols, such as `θ_k`, which
    stands for all its elements; its value may use those indices. No value mentions a variable.
    The constraints are the assumptions that mention a variable.
    """

    objective: Term
    variables: tuple[Term, ...]
    values: tuple[Term, ...]
