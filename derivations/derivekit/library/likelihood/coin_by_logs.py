"""The stationary point of a coin's log-likelihood, which is concave."""

from derivekit import Derivative, Eq, Writer, derivation, expand_log, unfold
from derivekit.library.likelihood.coin import N_0, N_1, L, ell, likelihood, log_likelihood, theta


@derivation("A coin's estimate, from the log-likelihood")
def coin_by_logs(d: Writer) -> object:
    d.assume(likelihood, log_likelihood)
    d.say(r"For the coin, take $\ell(\theta) = \log L(\theta)$ and differentiate it twice.")
    d.calc(ell(theta)).by(unfold(ell), unfold(L), expand_log(), because="laws of logarithms")
    slope = d.calc(Derivative(ell(theta), theta, partial=False))
    slope.equals(N_1 / theta - N_0 / (1 - theta), because="term by term")
    curvature = d.calc(Derivative(ell(theta), theta, 2, partial=False))
    curvature.equals(
        -(N_1 / theta**2) - N_0 / (1 - theta) ** 2, because="term by term again", gap=True
    )
    curvature.less_than(0, because="both counts are positive")

    d.say(r"So $\ell$ is concave, and a point where its slope is zero is the maximum.")
    e = d.suppose(Eq(slope.line, 0), because="a stationary point")
    e.gives(Eq(N_1 * (1 - theta), N_0 * theta), because="clear the denominators", gap=True)
    return e.gives(Eq(theta, N_1 / (N_1 + N_0)), because=r"collect the terms in $\theta$")
