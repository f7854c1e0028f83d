"""The sum of squares about any point is that about the mean, plus N times the squared shift."""

from derivekit import Sum, Writer, derivation
from derivekit.library.gaussian.model import (
    N,
    mu,
    mu_hat,
    n,
    sample_mean,
    sample_variance,
    squares_about,
    variance_hat,
    x,
)


@derivation("Splitting the sum of squares")
def sum_of_squares(d: Writer) -> None:
    d.assume(sample_mean, sample_variance)
    d.say(r"First measure each observation from $\hat{\mu}$ instead of from $\mu$.")
    shift = mu_hat - mu
    c = d.calc(squares_about(mu))
    c.equals(
        squares_about(mu_hat) + 2 * shift * Sum(x[n] - mu_hat, (n, 1, N)) + N * shift**2,
        because=r"square $(x_n - \hat{\mu}) + (\hat{\mu} - \mu)$ and sum",
        gap=True,
    )
    c.equals(
        N * variance_hat + N * shift**2,
        because=r"the deviations from $\hat{\mu}$ add up to zero",
    )
