"""The log-likelihood is stationary in φ_cjk at the share of the value k within class c."""

from derivekit import (
    Derivative,
    Eq,
    Writer,
    derivation,
    integer,
    sum_both_sides,
)
from derivekit.library.naive_bayes.counts import N, class_size
from derivekit.library.naive_bayes.model import (
    c,
    ell,
    feature_terms,
    j,
    k,
    last_probability,
    phi,
    s,
)

r = integer("r", between=(1, s - 1))


@derivation("The estimate of a class-conditional probability")
def feature_estimate(d: Writer) -> None:
    d.assume(class_size, feature_terms)
    d.say(
        r"A free probability $\phi_{cjr}$, with $1 \le r \le s - 1$, occurs only in "
        r"$\ell_{cj}$: once in its own term, and once in the last."
    )
    slope = d.calc(Derivative(ell[c, j], phi[c, j, r]))
    slope.equals(N[c, j, r] / phi[c, j, r] - N[c, j, s] / last_probability, because="differentiate")
    d.say(r"The last denominator is $\phi_{cjs}$. Set all $s - 1$ derivatives to zero.")
    e = d.suppose(
        Eq(N[c, j, k] / phi[c, j, k], N[c, j, s] / phi[c, j, s]),
        (k, 1, s - 1),
        because="a stationary point",
    )
    system = e.gives(
        Eq(N[c, j, k] * phi[c, j, s], N[c, j, s] * phi[c, j, k]),
        (k, 1, s),
        because="clear the denominators; at $k = s$ the sides are the same",
    )
    e.by(sum_both_sides(), gap=True)
    e.gives(
        Eq(N[c] * phi[c, j, s], N[c, j, s]),
        because="the counts add up to $N_c$, and the probabilities to $1$",
    )
    e.gives(
        Eq(phi[c, j, k], N[c, j, k] / N[c]),
        (k, 1, s),
        because=r"put in $N_{cjs}$, and divide by $N_c \phi_{cjs}$",
        using=system,
    )
