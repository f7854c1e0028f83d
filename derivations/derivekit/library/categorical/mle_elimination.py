"""The stationary point of the log-likelihood, with θ_K eliminated: a linear system."""

from derivekit import (
    Eq,
    Writer,
    cite,
    clear_denominators,
    derivation,
    eliminate,
    pull_out,
    put_into,
    solve_for,
    sum_both_sides,
    use_totals,
)
from derivekit.library.categorical.counts import MODEL, K, ell, i, inside, n, theta
from derivekit.library.categorical.log_likelihood import categorical_log_likelihood, trials_counted


@derivation("The estimate by elimination")
def mle_by_elimination(d: Writer) -> None:
    d.assume(*MODEL, inside)
    d.say("Write the last probability as one minus the others. The first $K - 1$ are then free.")
    c = d.calc(ell(theta))
    c.by(cite(categorical_log_likelihood), eliminate(theta[K]), because=r"eliminate $\theta_K$")

    d.say(
        r"Each free $\theta_i$ appears in two terms. Set all $K - 1$ derivatives to zero: clearing "
        "the denominators leaves a linear system."
    )
    e = d.stationary(c.line, theta[i], (i, 1, K - 1))
    e.by(clear_denominators(), because="the linear system", gap=True)
    e.by(use_totals(), because=r"the bracket is $\theta_K$")
    system = e.gives(
        Eq(n[i] * theta[K], n[K] * theta[i]),
        (i, 1, K),
        because="trivially so at $i = K$",
    )

    d.say("To solve the system, add up its equations.")
    e.by(sum_both_sides(), pull_out(), because="sum over $i$")
    e.by(use_totals(trials_counted), because="the probabilities add up to one", gap=True)
    e.by(put_into(system))
    e.by(solve_for(theta[i]))
