"""The stationary point of a coin's log-likelihood, which is concave."""

from derivekit import Derivative, Eq, Writer, derivation, expand_log, unfold
from derivekit.library.likelihood.coin import L, ell, h, likelihood, log_likelihood, t, theta


@derivation("A coin's estimate, from the log-likelihood")
def coin_by_logs(d: Writer) -> object:
    d.assume(likelihood, log_likelihood)
    d.say("For the coin, take the logarithm and differentiate it twice.")
    d.calc(ell(theta)).by(unfold(ell), unfold(L), expand_log(), because="laws of logarithms")
    slope = d.calc(Derivative(ell(theta), theta, partial=False))
    slope.equals(h / theta - t / (1 - theta), because="term by term", gap=True)
    curvature = d.calc(Derivative(ell(theta), theta, 2, partial=False))
    curvature.equals(-(h / theta**2) - t / (1 - theta) ** 2, because="term by term again")
    curvature.less_than(0, because="both counts are positive")

    d.say(r"So $\ell$ is concave, and a point where its slope is zero is the maximum.")
    e = d.suppose(Eq(slope.line, 0), because="a stationary point")
    e.gives(Eq(h * (1 - theta), t * theta), because="clear the denominators")
    return e.gives(Eq(theta, h / (h + t)), because=r"collect the terms in $\theta$")
