"""A Dirichlet prior gives a Dirichlet posterior, with the counts added to its parameters."""

from derivekit import Product, Writer, cite, derivation, unfold
from derivekit.library.categorical.evidence import categorical_evidence
from derivekit.library.categorical.joint import categorical_joint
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


@derivation("Dirichlet conjugacy")
def dirichlet_conjugacy(d: Writer) -> None:
    d.assume(*BAYES)
    d.say("Divide likelihood times prior by the evidence, and recognise the density.")
    updated = alpha.vector + counts.vector
    kernel = Product(theta[k] ** (alpha[k] + counts[k] - 1), (k, 1, K))
    c = d.calc(p(theta, given=D))
    c.by(unfold(), because="Bayes’ rule")
    c.by(cite(categorical_joint), cite(categorical_evidence))
    c.equals(1 / B(updated) * kernel, because=r"$B(\boldsymbol{\alpha})$ cancels", gap=True)
    c.equals(Dir(theta, given=updated), because="definition of the Dirichlet density")
