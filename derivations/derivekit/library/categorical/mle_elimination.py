"""The stationary point of the log-likelihood, with θ_K eliminated: a linear system."""

from derivekit import (
    Derivative,
    Eq,
    Sum,
    Writer,
    derivation,
    differentiate,
    indices,
    integer,
    log,
    sum_both_sides,
)
from derivekit.library.categorical.counts import K, N, i, n, theta, total

j = integer("j", between=(1, K - 1))
m = indices("m")
others = Sum(theta[m], (m, 1, K - 1))


@derivation("The estimate by elimination")
def mle_by_elimination(d: Writer) -> None:
    d.assume(total)
    d.say(
        "Write the last probability as one minus the others. The first $K - 1$ are then free, and "
        r"for $j = 1, \dots, K - 1$ each $\theta_j$ appears in two terms of the log-likelihood."
    )
    reduced = Sum(n[m] * log(theta[m]), (m, 1, K - 1)) + n[K] * log(1 - others)
    d.calc(Derivative(reduced, theta[j])).by(differentiate())

    d.say("Set all $K - 1$ derivatives to zero. Clearing the denominators leaves a linear system.")
    e = d.suppose(
        Eq(n[i] / theta[i], n[K] / (1 - others)), (i, 1, K - 1), because="a stationary point"
    )
    e.gives(Eq(n[K] * theta[i] + n[i] * others, n[i]), because="the linear system", gap=True)
    system = e.gives(Eq(n[K] * theta[i], n[i] * theta[K]), because=r"the sum is $1 - \theta_K$")

    d.say("To solve the system, add up its equations.")
    e.by(sum_both_sides())
    e.gives(
        Eq(n[K] * (1 - theta[K]), (N - n[K]) * theta[K]),
        because="each sum lacks its last term",
        gap=True,
    )
    e.gives(Eq(n[K], N * theta[K]), because=r"add $n_K \theta_K$ to both sides")
    e.gives(
        Eq(theta[i], n[i] / N),
        (i, 1, K),
        because=r"replace $n_K$, and divide by $N \theta_K$",
        using=system,
    )
