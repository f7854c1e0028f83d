"""The evidence as a ratio of six Gamma functions, by integration."""

from derivekit import (
    Beta,
    Writer,
    cancel,
    cite,
    derivation,
    gamma,
    marginalise,
    pull_out,
    recognise,
)
from derivekit.library.beta_binomial.joint import beta_binomial_joint
from derivekit.library.beta_binomial.model import (
    MODEL,
    D,
    N,
    all_no,
    all_yes,
    concentration,
    p,
    prior_no,
    prior_yes,
    theta,
)
from derivekit.library.gamma_function.beta_gamma import beta_gamma


@derivation("The beta-binomial evidence")
def beta_binomial_evidence(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("Average the likelihood over the prior.")
    c = d.calc(p(D))
    c.by(marginalise(theta))
    c.by(cite(beta_binomial_joint), pull_out(), because="likelihood times prior", gap=True)
    c.by(recognise(Beta), because="a Beta integral")
    c.by(cite(beta_gamma), cancel(), because="both Beta functions")
    before = gamma(concentration) / (gamma(prior_no) * gamma(prior_yes))
    after = gamma(all_no) * gamma(all_yes) / gamma(N + concentration)
    c.equals(before * after, because="$N_1 + N_2 = N$ and $n_1 + n_2 = 1$")
