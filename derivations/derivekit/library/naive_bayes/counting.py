"""The counts of a data set, to be put to numbers."""

from derivekit import Writer, derivation, unfold
from derivekit.library.naive_bayes.model import COUNTS, N, c, j, k


@derivation("Counting the examples")
def counting(d: Writer) -> object:
    d.assume(*COUNTS)
    return d.calc(N[c]).by(unfold()), d.calc(N[c, j, k]).by(unfold())
