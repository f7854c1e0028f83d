"""The log-likelihood of the mixture has a sum inside each logarithm."""

from derivekit import Writer, densities, derivation, factorise, marginalise, unfold
from derivekit.library.mixture.model import MIXTURE, ell, k, log_likelihood, n, z


@derivation("The log-likelihood of the mixture")
def mixture_likelihood(d: Writer) -> None:
    d.assume(MIXTURE, log_likelihood)
    d.say("We do not see the component, so we sum over it.")
    c = d.calc(ell)
    c.by(unfold(), marginalise(z[n], k), because="the sum and product rules")
    c.by(factorise(), gap=True)
    c.by(densities())
