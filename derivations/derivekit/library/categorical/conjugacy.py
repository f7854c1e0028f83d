"""A Dirichlet prior gives a Dirichlet posterior, with the counts added to its parameters."""

from derivekit import Dirichlet, Writer, bayes, cancel, cite, derivation, recognise
from derivekit.library.categorical.evidence import categorical_evidence
from derivekit.library.categorical.joint import categorical_joint
from derivekit.library.categorical.model import MODEL, D, p, theta


@derivation("Dirichlet conjugacy")
def dirichlet_conjugacy(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("Divide likelihood times prior by the evidence, and recognise the density.")
    c = d.calc(p(theta, given=D))
    c.by(bayes())
    c.by(cite(categorical_joint), cite(categorical_evidence))
    c.by(cancel(), because=r"$B(\boldsymbol{\alpha})$ cancels", gap=True)
    c.by(recognise(Dirichlet, theta))
