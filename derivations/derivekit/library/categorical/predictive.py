"""The probability that the next draw is j is the posterior mean of θ_j."""

from derivekit import Eq, SimplexIntegral, Writer, cite, definition, derivation, unfold
from derivekit.library.categorical.model import BAYES, D, K, N, j, p, theta, x
from derivekit.library.categorical.posterior_mean import E, expectation, posterior_mean

next_is_j = Eq(x[N + 1], j)
next_draw = definition(p(next_is_j, given=theta), theta[j])
averaged = definition(
    p(next_is_j, given=D), SimplexIntegral(p(next_is_j, given=theta) * p(theta, given=D), theta, K)
)


@derivation("The predictive probability")
def categorical_predictive(d: Writer) -> None:
    d.assume(*BAYES, expectation, next_draw, averaged)
    d.say(
        r"Given $\boldsymbol{\theta}$, the next draw is independent of the data, so we average "
        f"${next_draw}$ over the posterior."
    )
    c = d.calc(p(next_is_j, given=D))
    c.by(unfold(), because="the sum and product rules", gap=True)
    c.equals(E(theta[j], given=D), because=r"the first factor is $\theta_j$")
    c.by(cite(posterior_mean))
