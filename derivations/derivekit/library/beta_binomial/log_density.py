"""The logarithm of the prior density, which stays small when the density's parts overflow."""

from derivekit import Writer, cite, densities, derivation, expand_log, gamma, log
from derivekit.library.beta_binomial.model import (
    MODEL,
    concentration,
    p,
    prior_no,
    prior_yes,
    theta,
)
from derivekit.library.gamma_function.beta_gamma import beta_gamma


@derivation("The log of the Beta density")
def log_density(d: Writer) -> None:
    d.assume(*MODEL)
    c = d.calc(log(p(theta)))
    c.by(densities(), expand_log(), gap=True)
    c.equals(
        log(gamma(concentration))
        - log(gamma(prior_no))
        - log(gamma(prior_yes))
        + (prior_no - 1) * log(theta)
        + (prior_yes - 1) * log(1 - theta),
        because="$n_1 + n_2 = 1$",
        using=cite(beta_gamma),
    )
