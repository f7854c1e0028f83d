"""The sum of squares about any point is that about the mean, plus N times the squared shift."""

from derivekit import Writer, complete_square, derivation
from derivekit.library.gaussian.model import (
    N,
    mu,
    mu_hat,
    sample_mean,
    sample_variance,
    squares_about,
    variance_hat,
)


@derivation("Splitting the sum of squares")
def sum_of_squares(d: Writer) -> None:
    d.assume(sample_mean, sample_variance)
    d.say(
        r"First write each $x_n - \mu$ as $(x_n - \hat{\mu}) - (\mu - \hat{\mu})$. The cross term "
        r"vanishes, as the deviations from $\hat{\mu}$ add up to zero."
    )
    c = d.calc(squares_about(mu))
    c.by(complete_square(mu), gap=True)
    c.equals(N * (mu - mu_hat) ** 2 + N * variance_hat, because=r"definition of $\hat{\sigma}^2$")
