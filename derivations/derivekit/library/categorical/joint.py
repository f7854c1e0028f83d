"""Likelihood times prior has the shape of a Dirichlet density."""

from derivekit import Product, Writer, cite, derivation, unfold
from derivekit.library.categorical.likelihood import categorical_likelihood
from derivekit.library.categorical.model import (
    BAYES,
    B,
    D,
    Dir,
    K,
    alpha,
    counts,
    k,
    p,
    theta,
)


@derivation("Categorical likelihood times Dirichlet prior")
def categorical_joint(d: Writer) -> None:
    d.assume(*BAYES)
    d.say(r"The likelihood and the prior are both products of powers of the $\theta_k$.")
    c = d.calc(p(D, given=theta) * p(theta))
    c.by(unfold(p(theta)), unfold(Dir), because="the prior")
    c.by(cite(categorical_likelihood), gap=True)
    c.equals(
        1 / B(alpha) * Product(theta[k] ** (alpha[k] + counts[k] - 1), (k, 1, K)),
        because="merge the products and add the exponents",
    )
