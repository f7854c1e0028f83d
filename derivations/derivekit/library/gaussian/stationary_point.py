"""The only stationary point: the sample mean, and the mean squared distance from it."""

from derivekit import Derivative, Eq, Sum, Writer, derivation
from derivekit.library.gaussian.log_likelihood import gaussian_log_likelihood
from derivekit.library.gaussian.model import (
    N,
    ell,
    log_likelihood,
    mu,
    n,
    sample_mean,
    squares_about,
    variance,
    x,
)


@derivation("The stationary point of the Gaussian log-likelihood")
def gaussian_stationary_point(d: Writer) -> object:
    d.assume(log_likelihood)
    d.say(r"Start with $\mu$, which appears only in the sum of squares.")
    in_mean = d.calc(Derivative(ell(mu, variance), mu))
    in_mean.equals(
        1 / variance * Sum(x[n] - mu, (n, 1, N)),
        because="differentiate each square",
        using=gaussian_log_likelihood,
        gap=True,
    )
    e = d.suppose(Eq(Sum(x[n] - mu, (n, 1, N)), 0), because="set the derivative to zero")
    e.gives(Eq(Sum(x[n], (n, 1, N)), N * mu), because=r"$\mu$ occurs $N$ times")
    mean = e.gives(Eq(mu, sample_mean.body), because="divide by $N$")

    d.say(r"Now treat $\sigma^2$ as a single variable.")
    in_variance = d.calc(Derivative(ell(mu, variance), variance))
    in_variance.equals(
        -(N / (2 * variance)) + 1 / (2 * variance**2) * squares_about(mu),
        because="differentiate both terms",
        using=gaussian_log_likelihood,
    )
    e = d.suppose(Eq(in_variance.line, 0), because="set the derivative to zero")
    e.gives(Eq(squares_about(mu), N * variance), because=r"multiply by $2 (\sigma^2)^2$")
    return mean, e.gives(Eq(variance, 1 / N * squares_about(mu)), because="divide by $N$")
