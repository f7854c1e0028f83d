"""The posterior is a Beta density, with the counts added to the prior's parameters."""

from derivekit import Integral, Writer, beta, definition, derivation, unfold
from derivekit.library.beta_binomial.model import (
    MODEL,
    D,
    all_no,
    all_yes,
    kernel,
    marginal,
    p,
    theta,
)

bayes_rule = definition(p(theta, given=D), p(D, given=theta) * p(theta) / marginal.body)


@derivation("The beta-binomial posterior")
def beta_binomial_posterior(d: Writer) -> None:
    d.assume(*MODEL, bayes_rule)
    d.say(r"The likelihood and the prior are both powers of $\theta$ and of $1 - \theta$.")
    shape = kernel(all_no, all_yes)
    c = d.calc(p(theta, given=D))
    c.by(unfold(), because="Bayes' rule")
    c.equals(
        shape / Integral(shape, (theta, 0, 1)),
        because="add the exponents; the prior's constant cancels",
    )
    c.equals(shape / beta(all_no, all_yes), because="a Beta integral")
