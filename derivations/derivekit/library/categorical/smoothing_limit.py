"""Very strong smoothing forgets the data."""

from derivekit import Limit, Writer, derivation, oo, take_limit, unfold
from derivekit.library.categorical.counts import K, N, i, n, total
from derivekit.library.categorical.smoothing import k, smoothed, smoothing


@derivation("The limit of strong smoothing")
def smoothing_limit(d: Writer) -> None:
    d.assume(total, smoothing)
    d.say("The counts stay fixed as $k$ grows, so divide above and below by $k$.")
    c = d.calc(Limit(smoothed[i], k, oo))
    c.by(unfold(smoothed))
    c.equals(Limit((n[i] / k + 1) / (N / k + K), k, oo), because="divide by $k$", gap=True)
    c.by(take_limit(), because="$n_i / k$ and $N / k$ tend to $0$")
