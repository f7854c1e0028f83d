"""The counts add up to the number of draws."""

from derivekit import Sum, Writer, derivation, fold, swap
from derivekit.library.categorical.model import MODEL, K, N, counts, is_k, k, n


@derivation("The total of the counts")
def total_count(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("The counts add up to the number of draws.")
    c = d.calc(N)
    c.equals(Sum(is_k, (k, 1, K), (n, 1, N)), because="each draw has one outcome")
    c.by(swap(), fold(counts))
