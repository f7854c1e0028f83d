"""No parameters give a larger log-likelihood than the shares do."""

from derivekit import Sum, Term, Writer, definition, derivation, log
from derivekit.library.naive_bayes.counts import TOTALS, N
from derivekit.library.naive_bayes.log_likelihood import naive_bayes_log_likelihood
from derivekit.library.naive_bayes.model import (
    c,
    class_share,
    ell,
    every_probability,
    j,
    k,
    phi,
    phi_hat,
    theta_0,
    theta_hat,
    value_share,
)


def over_all(term: Term) -> Term:
    return Sum(term, *every_probability)


@derivation("The shares are the maximum")
def naive_bayes_maximum(d: Writer) -> None:
    d.assume(*TOTALS, definition(ell, naive_bayes_log_likelihood.statement.children[1]))
    d.assume(class_share, value_share)
    d.say(f"At the stationary point, ${class_share}$ and ${value_share}$, the log-likelihood is")
    best = d.define(
        "ell_hat",
        N[0] * log(theta_hat)
        + N[1] * log(1 - theta_hat)
        + over_all(N[c, j, k] * log(phi_hat[c, j, k])),
    )
    d.say(
        r"Compare any other point with it. Bound the terms of the label first, and then the rest."
    )
    zero, one = theta_0 / theta_hat, (1 - theta_0) / (1 - theta_hat)
    ratio = phi[c, j, k] / phi_hat[c, j, k]
    features = over_all(N[c, j, k] * log(ratio))
    change = d.calc(ell - best)
    change.equals(N[0] * log(zero) + N[1] * log(one) + features, because="laws of logarithms")
    change.at_most(
        N[0] * (zero - 1) + N[1] * (one - 1) + features, because=r"$\log t \le t - 1$", gap=True
    )
    change.equals(features, because=r"the first two terms are $\pm (m \theta_0 - N_0)$")
    change.at_most(over_all(N[c, j, k] * (ratio - 1)), because=r"$\log t \le t - 1$")
    change.equals(
        over_all(N[c] * phi[c, j, k] - N[c, j, k]), because=r"$N_{cjk} / \hat{\phi}_{cjk} = N_c$"
    )
    change.equals(0, because="both parts add up to $N_c$")
    d.maximum(ell, at={theta_0: theta_hat, phi[c, j, k]: phi_hat[c, j, k]}, using=change)
