"""The probability of the sequence with θ integrated out: B(N + α) / B(α)."""

from derivekit import Dirichlet, Writer, cite, derivation, marginalise, pull_out, recognise
from derivekit.library.categorical.joint import categorical_joint
from derivekit.library.categorical.model import MODEL, D, p, theta


@derivation("The Dirichlet–categorical evidence")
def categorical_evidence(d: Writer) -> None:
    d.assume(*MODEL)
    d.say(r"Integrate $\boldsymbol{\theta}$ out over the simplex.")
    c = d.calc(p(D))
    c.by(marginalise(theta))
    c.by(cite(categorical_joint), pull_out(), because="likelihood times prior", gap=True)
    c.by(recognise(Dirichlet), because="the Dirichlet integral")
