"""The E step: the posterior probability that component k produced x_n."""

from derivekit import (
    Eq,
    P,
    Writer,
    bayes,
    definition,
    densities,
    derivation,
    factorise,
    indices,
    integer,
    marginalise,
    sequence,
    unfold,
)
from derivekit.library.mixture.model import MIXTURE, K, N, p, x, z

n = integer("n", between=(1, N))
k = integer("k", between=(1, K))
j = indices("j")
r = sequence("r")


@derivation("The responsibilities")
def responsibility(d: Writer) -> None:
    d.assume(MIXTURE, definition(r[n, k], P(Eq(z[n], k), given=x[n])))
    d.say("The model gives the vector from the component, so turn the conditional round.")
    c = d.calc(r[n, k])
    c.by(unfold(), bayes(), because="Bayes’ rule")
    c.by(marginalise(z[n], j), on=p(x[n]), gap=True)
    c.by(factorise(), densities())
