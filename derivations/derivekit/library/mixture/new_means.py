"""The M step for the means: each is a weighted share of ones."""

from derivekit import Writer, clear_denominators, derivation, integer, log, solve_for
from derivekit.library.mixture.model import K, M, mu
from derivekit.library.mixture.objective import for_one_feature, total_ones, total_size

k, m = integer("k", between=(1, K)), integer("m", between=(1, M))


@derivation("The M step for the means")
def new_means(d: Writer) -> None:
    d.say(r"No constraint ties $\mu_{km}$, and only one term of $Q$ contains it.")
    d.assume(total_size, total_ones, mu[k, m] > 0, mu[k, m] < 1)
    own = for_one_feature(log(mu[k, m]), log(1 - mu[k, m]))
    e = d.stationary(own, mu[k, m], gap=True)
    e.by(clear_denominators())
    e.by(solve_for(mu[k, m]))
