"""The probability that the next draw is j is the posterior mean of θ_j."""

from derivekit import (
    E,
    Eq,
    P,
    Writer,
    cite,
    densities,
    derivation,
    factorise,
    marginalise,
)
from derivekit.library.categorical.model import MODEL, D, N, j, theta, x
from derivekit.library.categorical.posterior_mean import posterior_mean


@derivation("The predictive probability")
def categorical_predictive(d: Writer) -> None:
    d.assume(*MODEL)
    d.say(r"Average over the posterior. Given $\boldsymbol{\theta}$, the data say nothing more.")
    c = d.calc(P(Eq(x[N + 1], j), given=D))
    c.by(marginalise(theta), gap=True)
    c.by(factorise())
    c.by(densities())
    c.equals(E(theta[j], given=D), because="definition of the mean")
    c.by(cite(posterior_mean))
