"""The posterior is a Beta density, with the counts added to the prior's parameters."""

from derivekit import (
    Beta,
    Writer,
    bayes,
    beta,
    cancel,
    cite,
    derivation,
    fold,
    marginalise,
    pull_out,
    recognise,
)
from derivekit.library.beta_binomial.joint import beta_binomial_joint
from derivekit.library.beta_binomial.model import MODEL, D, p, theta


@derivation("The beta-binomial posterior")
def beta_binomial_posterior(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("The posterior is likelihood times prior, normalised.")
    c = d.calc(p(theta, given=D))
    c.by(bayes())
    c.by(marginalise(theta), on=p(D))
    c.by(cite(beta_binomial_joint), pull_out(), cancel(), because="the constant cancels", gap=True)
    c.by(fold(beta), because="a Beta integral")
    c.by(recognise(Beta, theta))
