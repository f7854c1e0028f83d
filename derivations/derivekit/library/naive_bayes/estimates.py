"""The log-likelihood is stationary at the share of class 0, and of each value within its class."""

from derivekit import (
    Eq,
    Writer,
    clear_denominators,
    definition,
    derivation,
    pull_out,
    put_into,
    solve_for,
    sum_both_sides,
    use_totals,
)
from derivekit.library.naive_bayes.counts import TOTALS, N
from derivekit.library.naive_bayes.log_likelihood import feature_terms, in_free_parameters, piece
from derivekit.library.naive_bayes.model import c, ell, j, k, m, phi, s, theta_0


@derivation("The estimate of the class probability")
def label_estimate(d: Writer) -> None:
    d.assume(*TOTALS, feature_terms, definition(ell, in_free_parameters.statement.children[1]))
    d.say(r"Only the first two terms of the log-likelihood contain $\theta_0$.")
    e = d.stationary(ell, theta_0)
    e.by(clear_denominators(), gap=True)
    e.by(solve_for(theta_0))
    e.gives(Eq(theta_0, N[0] / m), because="$N_0 + N_1 = m$")


@derivation("The estimate of a class-conditional probability")
def feature_estimate(d: Writer) -> None:
    d.assume(*TOTALS, feature_terms)
    d.say(r"A free $\phi_{cjk}$ occurs only in $\ell_{cj}$, in its own term and in the last.")
    e = d.stationary(piece, phi[c, j, k], (k, 1, s - 1))
    e.by(
        use_totals(),
        clear_denominators(),
        because=r"clear the denominators; the last is $\phi_{cjs}$",
    )
    system = e.gives(
        Eq(N[c, j, k] * phi[c, j, s], N[c, j, s] * phi[c, j, k]),
        (k, 1, s),
        because="trivially so at $k = s$",
    )
    e.by(sum_both_sides(), pull_out(), because="sum over $k$", gap=True)
    e.by(use_totals(), because="the counts add up to $N_c$, and the probabilities to $1$")
    e.by(put_into(system))
    e.by(solve_for(phi[c, j, k]))
