"""The evidence as a ratio of six Gamma functions, by integration."""

from derivekit import Integral, Writer, beta, cite, derivation, gamma, unfold
from derivekit.library.beta_binomial.model import (
    MODEL,
    D,
    N,
    all_no,
    all_yes,
    concentration,
    kernel,
    likelihood,
    p,
    prior_no,
    prior_yes,
    theta,
)
from derivekit.library.gamma_function.beta_gamma import beta_gamma


@derivation("The beta-binomial evidence")
def beta_binomial_evidence(d: Writer) -> None:
    d.assume(*MODEL)
    d.say(f"Average the likelihood ${likelihood}$ over the prior.")
    normaliser = beta(prior_no, prior_yes)
    c = d.calc(p(D))
    c.by(unfold(), because="the sum and product rules")
    c.equals(
        1 / normaliser * Integral(kernel(all_no, all_yes), (theta, 0, 1)),
        because="put in both factors and add the exponents",
        gap=True,
    )
    c.equals(beta(all_no, all_yes) / normaliser, because="a Beta integral")
    before = gamma(concentration) / (gamma(prior_no) * gamma(prior_yes))
    after = gamma(all_no) * gamma(all_yes) / gamma(concentration + N)
    c.equals(before * after, because="both Beta functions", using=cite(beta_gamma))
