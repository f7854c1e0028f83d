"""The Gaussian log-likelihood is a constant in μ, less a multiple of the sum of squares."""

from derivekit import Rational, Sum, Writer, derivation, log, pi, unfold
from derivekit.library.gaussian.model import (
    N,
    ell,
    log_likelihood,
    mu,
    n,
    squares_about,
    variance,
    x,
)

expanded = -(N / 2) * log(2 * pi * variance) - 1 / (2 * variance) * squares_about(mu)


@derivation("The Gaussian log-likelihood")
def gaussian_log_likelihood(d: Writer) -> None:
    d.assume(log_likelihood)
    d.say("The logarithm turns the product into a sum, and undoes each exponential.")
    one_term = -Rational(1, 2) * log(2 * pi * variance) - (x[n] - mu) ** 2 / (2 * variance)
    c = d.calc(ell(mu, variance))
    c.by(unfold(), because="the observations are independent")
    c.equals(Sum(one_term, (n, 1, N)), because="laws of logarithms", gap=True)
    c.equals(expanded, because="the first term is the same for every $n$")
