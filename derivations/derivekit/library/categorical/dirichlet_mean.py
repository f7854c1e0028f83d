"""The mean of θ_j under a Dirichlet distribution is α_j over the sum of all the α_k."""

from derivekit import (
    Dirichlet,
    Eq,
    Product,
    SimplexIntegral,
    Writer,
    densities,
    derivation,
    function,
    gamma,
    indicator,
    pull_out,
    recognise,
    sequence,
)
from derivekit.library.categorical.model import K, alpha, alpha_0, j, k, strength, theta

B = function("B")
raised = sequence("alpha_tilde")


@derivation("The mean of a Dirichlet distribution")
def dirichlet_mean(d: Writer) -> None:
    d.assume(strength)
    d.say(
        r"The factor $\theta_j$ raises one exponent by one, which gives another Dirichlet "
        "integral, with the parameters"
    )
    d.define(raised[k], alpha[k] + indicator(Eq(k, j)))
    c = d.calc(SimplexIntegral(theta[j] * Dirichlet(theta, given=alpha), theta, K))
    c.by(densities(), pull_out(), because="the Dirichlet density")
    c.equals(
        1 / B(alpha) * SimplexIntegral(Product(theta[k] ** (raised[k] - 1), (k, 1, K)), theta, K),
        because=r"take $\theta_j$ into the product",
    )
    c.by(recognise(Dirichlet), because="the Dirichlet integral", gap=True)
    c.equals(
        gamma(alpha[j] + 1) / gamma(alpha[j]) * gamma(alpha_0) / gamma(alpha_0 + 1),
        because="the other Gamma functions cancel",
    )
    c.equals(alpha[j] / alpha_0, because=r"$\Gamma(x + 1) = x \Gamma(x)$, twice")
