"""The mean of θ_j under a Dirichlet distribution is α_j over the sum of all the α_k."""

from derivekit import Eq, Product, SimplexIntegral, Sum, Writer, derivation, gamma, indicator
from derivekit.library.categorical.model import (
    B,
    Dir,
    K,
    alpha,
    dirichlet,
    j,
    k,
    multivariate_beta,
    theta,
)


@derivation("The mean of a Dirichlet distribution")
def dirichlet_mean(d: Writer) -> None:
    d.assume(multivariate_beta, dirichlet)
    d.say(
        r"The factor $\theta_j$ raises one exponent by one, which gives another Dirichlet integral."
    )
    raised = alpha[k] + indicator(Eq(k, j))
    whole = Sum(alpha[k], (k, 1, K))
    c = d.calc(SimplexIntegral(theta[j] * Dir(theta, given=alpha), theta, K))
    c.equals(
        1 / B(alpha) * SimplexIntegral(Product(theta[k] ** (raised - 1), (k, 1, K)), theta, K),
        because=r"take $\theta_j$ into the product",
    )
    c.equals(
        1 / B(alpha) * (Product(gamma(raised), (k, 1, K)) / gamma(1 + whole)),
        because="the Dirichlet integral",
        gap=True,
    )
    c.equals(
        1 / B(alpha) * (alpha[j] * Product(gamma(alpha[k]), (k, 1, K)) / (whole * gamma(whole))),
        because=r"$\Gamma(x + 1) = x \Gamma(x)$, above and below the line",
    )
    c.equals(alpha[j] / whole, because=r"$B(\boldsymbol{\alpha})$ cancels")
