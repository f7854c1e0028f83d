"""The posterior is a Beta density, with the counts added to the prior's parameters."""

from derivekit import Integral, Writer, beta, definition, derivation, unfold
from derivekit.library.beta_binomial.model import (
    MODEL,
    D,
    all_no,
    all_yes,
    kernel,
    likelihood,
    marginal,
    p,
    theta,
)

bayes_rule = definition(p(theta, given=D), p(D, given=theta) * p(theta) / marginal.body)


@derivation("The beta-binomial posterior")
def beta_binomial_posterior(d: Writer) -> None:
    d.say(r"Given $\theta$, the tokens are independent, so the likelihood is")
    d.define(likelihood)
    d.assume(*MODEL, bayes_rule)
    d.say(r"Like the prior, it is a power of $\theta$ times a power of $1 - \theta$.")
    shape = kernel(all_no, all_yes)
    c = d.calc(p(theta, given=D))
    c.by(unfold(), because="Bayes’ rule")
    c.equals(
        shape / Integral(shape, (theta, 0, 1)),
        because="add the exponents; the prior’s constant cancels",
        gap=True,
    )
    c.equals(shape / beta(all_no, all_yes), because="a Beta integral")
