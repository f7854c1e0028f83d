"""The stationary point of a coin's log-likelihood, which is concave."""

from derivekit import (
    Derivative,
    Writer,
    cite,
    clear_denominators,
    derivation,
    differentiate,
    expand_log,
    solve_for,
    unfold,
)
from derivekit.library.likelihood.coin import N_0, N_1, L, ell, likelihood, log_likelihood, theta


@derivation("A coin's estimate, from the log-likelihood")
def coin_by_logs(d: Writer) -> None:
    d.assume(likelihood, log_likelihood)
    d.say(r"For the coin, take $\ell(\theta) = \log L(\theta)$ and set its derivative to zero.")
    c = d.calc(ell(theta))
    c.by(unfold(ell), unfold(L), expand_log(), because="laws of logarithms")
    e = d.stationary(ell(theta), theta, using=c, partial=False)
    e.by(clear_denominators(), gap=True)
    e.by(solve_for(theta))

    d.say(r"The second derivative is negative everywhere, so this is the maximum.")
    curvature = d.calc(Derivative(ell(theta), theta, 2, partial=False))
    curvature.by(cite(c), differentiate(), because="differentiate twice", gap=True)
    curvature.less_than(0, because="both counts are positive")
    d.maximum(ell(theta), at={theta: N_1 / (N_1 + N_0)})
