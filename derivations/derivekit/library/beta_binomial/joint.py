"""Likelihood times prior has the shape of a Beta density."""

from derivekit import Writer, cite, combine_powers, densities, derivation, factorise, fold, split
from derivekit.library.beta_binomial.model import MODEL, N_1, N_2, D, p, theta


@derivation("Bernoulli likelihood times Beta prior")
def beta_binomial_joint(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("The likelihood depends on the tokens only through their counts.")
    likelihood = d.calc(p(D, given=theta))
    likelihood.by(factorise())
    likelihood.by(densities(), because="the probability of one token")
    likelihood.by(split(), combine_powers(), because="add the exponents")
    likelihood.by(split(), fold(N_1, N_2), because="count the tokens", gap=True)

    d.say(r"Like the prior, it is a power of $\theta$ times a power of $1 - \theta$.")
    c = d.calc(p(D, given=theta) * p(theta))
    c.by(cite(likelihood), densities(), because="the prior, and the likelihood")
    c.by(combine_powers())
