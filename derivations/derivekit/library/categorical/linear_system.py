"""The linear system of the elimination method, written out for a given number of outcomes."""

from functools import cache, reduce
from operator import add

from derivekit import Derivation, Sum, Term, Writer, derivation, sequence
from derivekit.library.categorical.counts import n
from derivekit.library.categorical.mle_elimination import m

theta = sequence("theta")


def coefficients(outcomes: int, row: int) -> list[Term]:
    """One row of the system's matrix."""
    return [n[row] + n[outcomes] if column == row else n[row] for column in range(1, outcomes)]


@cache
def linear_system(outcomes: int) -> Derivation:
    @derivation(f"The linear system for {outcomes} outcomes")
    def written_out(d: Writer) -> tuple[()]:
        for row in range(1, outcomes):
            terms = [a * theta[column] for column, a in enumerate(coefficients(outcomes, row), 1)]
            left = n[outcomes] * theta[row] + n[row] * Sum(theta[m], (m, 1, outcomes - 1))
            d.calc(left).equals(reduce(add, terms))
        return ()  # No row is more of a result than the others.

    return written_out
