"""Likelihood times prior has the shape of a Dirichlet density."""

from derivekit import Writer, cite, combine_powers, densities, derivation, merge
from derivekit.library.categorical.likelihood import categorical_likelihood
from derivekit.library.categorical.model import MODEL, D, p, theta


@derivation("Categorical likelihood times Dirichlet prior")
def categorical_joint(d: Writer) -> None:
    d.assume(*MODEL)
    d.say(r"The likelihood and the prior are both products of powers of the $\theta_k$.")
    c = d.calc(p(D, given=theta) * p(theta))
    c.by(
        cite(categorical_likelihood), densities(), because="the prior, and the likelihood", gap=True
    )
    c.by(merge(), combine_powers())
