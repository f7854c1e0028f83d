"""The stationary point of the log-likelihood on the simplex, by a Lagrange multiplier."""

from derivekit import (
    Derivative,
    Eq,
    Sum,
    Writer,
    derivation,
    differentiate,
    function,
    integer,
    log,
    real,
    sum_both_sides,
)
from derivekit.library.categorical.counts import K, N, i, n, theta, total

j = integer("j", between=(1, K))
multiplier = real("lambda")
Lagrangian = function(r"\mathcal{L}")


@derivation("The estimate by a Lagrange multiplier")
def mle_by_lagrange(d: Writer) -> None:
    d.assume(total)
    d.say(r"Attach the constraint to the log-likelihood with a multiplier $\lambda$.")
    lagrangian = d.define(
        Lagrangian(theta, multiplier),
        Sum(n[i] * log(theta[i]), (i, 1, K)) + multiplier * (1 - Sum(theta[i], (i, 1, K))),
    )
    d.say(r"For $j = 1, \dots, K$, only one term of each sum contains $\theta_j$.")
    d.calc(Derivative(lagrangian, theta[j])).by(differentiate())

    d.say(r"Set all $K$ derivatives to zero, and let the constraint fix $\lambda$.")
    e = d.suppose(Eq(n[i] / theta[i] - multiplier, 0), (i, 1, K), because="a stationary point")
    cleared = e.gives(Eq(n[i], multiplier * theta[i]), because=r"multiply by $\theta_i$")
    e.by(sum_both_sides())
    e.gives(Eq(N, multiplier), because="the probabilities add up to one", gap=True)
    e.gives(Eq(theta[i], n[i] / N), (i, 1, K), because=r"put $\lambda = N$ back", using=cleared)
