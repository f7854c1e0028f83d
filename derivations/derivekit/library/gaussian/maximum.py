"""No mean and variance give a larger likelihood than the sample mean and variance do."""

from derivekit import Writer, cite, derivation, log, pi
from derivekit.library.gaussian.log_likelihood import gaussian_log_likelihood
from derivekit.library.gaussian.model import (
    OBSERVATIONS,
    N,
    ell,
    log_likelihood,
    mu,
    mu_hat,
    sample_mean,
    sample_variance,
    variance,
    variance_hat,
)
from derivekit.library.gaussian.sum_of_squares import sum_of_squares


@derivation("The Gaussian maximum likelihood estimates")
def gaussian_maximum(d: Writer) -> None:
    d.assume(OBSERVATIONS, log_likelihood, sample_mean, sample_variance, variance_hat > 0)
    d.say(
        r"Here $\hat{\sigma}^2 > 0$, as the observations differ. Now bound the log-likelihood, one "
        "variable at a time."
    )
    ratio = variance_hat / variance
    first = -(N / 2) * log(2 * pi * variance)
    best = -(N / 2) * log(2 * pi * variance_hat)
    c = d.calc(ell(mu, variance))
    c.equals(
        first - N / 2 * ratio - N * (mu - mu_hat) ** 2 / (2 * variance),
        using=[gaussian_log_likelihood, sum_of_squares],
    )
    c.at_most(first - N / 2 * ratio, because="a square is never negative")
    c.equals(
        best + N / 2 * (log(ratio) - ratio),
        because=r"add and subtract $\frac{N}{2} \log \hat{\sigma}^2$",
        gap=True,
    )
    c.at_most(best - N / 2, because=r"$\log t \le t - 1$ at $t = \hat{\sigma}^2 / \sigma^2$")
    c.equals(
        ell(mu_hat, variance_hat),
        using=cite(gaussian_log_likelihood, {mu: mu_hat, variance: variance_hat}),
    )
    d.say(r"The two bounds are tight only at $\mu = \hat{\mu}$ and at $\sigma^2 = \hat{\sigma}^2$.")
    d.maximum(ell(mu, variance), at={mu: mu_hat, variance: variance_hat}, using=c)
