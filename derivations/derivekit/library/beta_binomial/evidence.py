"""The evidence as a ratio of six Gamma functions, by integration."""

from derivekit import Integral, Writer, beta, cite, derivation, gamma, unfold
from derivekit.library.beta_binomial.model import (
    MODEL,
    N_1,
    D,
    N,
    concentration,
    normaliser,
    p,
    prior_no,
    prior_yes,
    theta,
)
from derivekit.library.gamma_function.beta_gamma import beta_gamma

no, yes = prior_no + N_1, prior_yes + N - N_1


@derivation("The beta-binomial evidence")
def beta_binomial_evidence(d: Writer) -> None:
    d.assume(*MODEL)
    d.say(r"Average the likelihood over the prior. The powers of $\theta$ form a Beta integral.")
    c = d.calc(p(D))
    c.by(unfold(), because="the sum and product rules")
    c.equals(
        normaliser * Integral(theta ** (no - 1) * (1 - theta) ** (yes - 1), (theta, 0, 1)),
        because="put in both factors and add the exponents",
    )
    c.equals(normaliser * beta(no, yes), because="definition of the Beta function", gap=True)
    c.equals(
        normaliser * (gamma(no) * gamma(yes) / gamma(concentration + N)), using=cite(beta_gamma)
    )
