"""No probabilities give a larger log-likelihood than the relative frequencies do."""

from derivekit import ForAll, Sum, Writer, cite, derivation, log
from derivekit.library.categorical.counts import (
    MODEL,
    K,
    N,
    ell,
    estimate,
    i,
    inside,
    n,
    theta,
    theta_hat,
)
from derivekit.library.categorical.log_likelihood import categorical_log_likelihood, trials_counted


@derivation("The relative frequencies are the maximum")
def mle_is_maximum(d: Writer) -> None:
    d.assume(*MODEL, inside, ForAll(n[i] > 0, (i, 1, K)), estimate)
    d.say(rf"With every $n_i > 0$, compare ${estimate}$ with any other $\boldsymbol{{\theta}}$.")
    ratio = theta[i] / theta_hat[i]
    at_both = [categorical_log_likelihood, cite(categorical_log_likelihood, theta=theta_hat)]
    c = d.calc(ell(theta) - ell(theta_hat))
    c.equals(Sum(n[i] * log(ratio), (i, 1, K)), because="laws of logarithms", using=at_both)
    c.at_most(Sum(n[i] * (ratio - 1), (i, 1, K)), because=r"$\log t \le t - 1$", gap=True)
    c.equals(Sum(N * theta[i] - n[i], (i, 1, K)), because=r"$n_i / \hat{\theta}_i = N$")
    c.equals(0, because="both parts add up to $N$", using=trials_counted)
    d.say(r"The bound is tight only at $t = 1$, so no other point does as well.")
    d.maximum(ell(theta), at={theta[i]: theta_hat[i]}, using=[c, *at_both])
