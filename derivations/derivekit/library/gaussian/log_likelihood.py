"""The Gaussian log-likelihood is a constant in μ, less a multiple of the sum of squares."""

from derivekit import Writer, densities, derivation, expand_log, factorise, split, unfold
from derivekit.library.gaussian.model import OBSERVATIONS, ell, log_likelihood, mu, variance


@derivation("The Gaussian log-likelihood")
def gaussian_log_likelihood(d: Writer) -> None:
    d.assume(OBSERVATIONS, log_likelihood)
    d.say("The logarithm turns the product into a sum, and undoes each exponential.")
    c = d.calc(ell(mu, variance))
    c.by(unfold(), factorise(), because="the observations are independent")
    c.by(densities())
    c.by(expand_log(), gap=True)
    c.by(split(), because="the first term is the same for every $n$")
