"""On average, the maximum likelihood variance is too small by the factor (N − 1)/N."""

from derivekit import (
    E,
    Sum,
    Writer,
    as_variances,
    cite,
    derivation,
    expand,
    known_moments,
    linearity,
    split,
    unfold,
)
from derivekit.library.moments.sample import (
    SAMPLE,
    N,
    X,
    X_bar,
    n,
    sample_mean,
    sample_variance,
    variance,
    variance_hat,
)
from derivekit.library.moments.unbiased_mean import unbiased_mean
from derivekit.library.moments.variance_of_mean import variance_of_mean


@derivation("The bias of the maximum likelihood variance")
def biased_variance(d: Writer) -> None:
    d.assume(SAMPLE, sample_mean, sample_variance)
    d.say("First write the estimate in terms of squares, whose means we can find.")
    squares = d.calc(variance_hat)
    squares.by(unfold(variance_hat), expand())
    squares.by(split())
    squares.equals(
        1 / N * Sum(X[n] ** 2, (n, 1, N)) - X_bar**2, because=r"$\sum_n X_n = N \bar{X}$"
    )
    c = d.calc(E[variance_hat])
    c.by(cite(squares), linearity())
    c.by(as_variances(), gap=True)
    c.by(known_moments(), cite(unbiased_mean), cite(variance_of_mean))
    c.equals((N - 1) / N * variance, because=r"the terms in $\mu^2$ cancel")
