"""The linear system of the elimination method, written out for a given number of outcomes."""

from functools import cache, reduce
from operator import add

from derivekit import Derivation, Sum, Term, Writer, derivation, indices, sequence
from derivekit.library.categorical.counts import n

m = indices("m")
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
            last = 1 - Sum(theta[m], (m, 1, outcomes - 1))
            d.calc(n[outcomes] * theta[row] - n[row] * last).equals(reduce(add, terms) - n[row])
        return ()  # No row is more of a result than the others.

    return written_out
