"""The probability of the sequence with θ integrated out: B(α + N) / B(α)."""

from derivekit import Product, SimplexIntegral, Writer, cite, derivation, unfold
from derivekit.library.categorical.joint import categorical_joint
from derivekit.library.categorical.model import BAYES, B, D, K, alpha, counts, k, p, theta


@derivation("The Dirichlet–categorical evidence")
def categorical_evidence(d: Writer) -> None:
    d.assume(*BAYES)
    d.say(r"Integrate $\boldsymbol{\theta}$ out over the simplex.")
    kernel = Product(theta[k] ** (alpha[k] + counts[k] - 1), (k, 1, K))
    c = d.calc(p(D))
    c.by(unfold(), because="the sum and product rules")
    c.equals(
        1 / B(alpha) * SimplexIntegral(kernel, theta, K), using=cite(categorical_joint), gap=True
    )
    c.equals(B(alpha.vector + counts.vector) / B(alpha), because="the Dirichlet integral")
