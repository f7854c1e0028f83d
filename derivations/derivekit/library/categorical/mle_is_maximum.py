"""No probabilities give a larger log-likelihood than the relative frequencies do."""

from derivekit import ForAll, Sum, Writer, derivation, log
from derivekit.library.categorical.counts import MODEL, K, N, ell, estimate, i, n, theta, theta_hat


@derivation("The relative frequencies are the maximum")
def mle_is_maximum(d: Writer) -> None:
    d.assume(*MODEL, ForAll(n[i] > 0, (i, 1, K)))
    d.assume(estimate)
    d.say(rf"With every $n_i > 0$, compare ${estimate}$ with any other $\boldsymbol{{\theta}}$.")
    ratio = theta[i] / theta_hat[i]
    c = d.calc(ell(theta) - ell(theta_hat))
    c.equals(Sum(n[i] * log(ratio), (i, 1, K)), because="laws of logarithms")
    c.at_most(Sum(n[i] * (ratio - 1), (i, 1, K)), because=r"$\log t \le t - 1$", gap=True)
    c.equals(Sum(N * theta[i] - n[i], (i, 1, K)), because=r"$n_i / \hat{\theta}_i = N$")
    c.equals(0, because="both parts add up to $N$")
    d.say(r"The bound is tight only at $t = 1$, so no other point does as well.")
    d.maximum(ell(theta), at={theta[i]: theta_hat[i]}, using=c)
