"""The prior's variance is n_1 (1 − n_1) / (β + 1)."""

from derivekit import Integral, Writer, beta, cite, definition, derivation, function, unfold
from derivekit.library.beta_binomial.beta_recurrence import beta_recurrence
from derivekit.library.beta_binomial.model import (
    MODEL,
    concentration,
    n_1,
    p,
    prior_no,
    prior_yes,
    theta,
)
from derivekit.library.beta_binomial.prior_mean import E, first_moment, prior_mean

Var = function("Var", brackets="[]")
second_moment = definition(E(theta**2), Integral(theta**2 * p(theta), (theta, 0, 1)))
variance = definition(Var(theta), E(theta**2) - E(theta) ** 2)


@derivation("The variance of the prior")
def prior_variance(d: Writer) -> None:
    d.assume(*MODEL, first_moment, second_moment, variance)
    d.say(r"Multiplying it by $\theta^2$ raises that exponent by two.")
    normaliser = beta(prior_no, prior_yes)
    factor = (prior_no + 1) / (concentration + 1)
    square = d.calc(E(theta**2))
    square.by(unfold())
    square.equals(beta(prior_no + 2, prior_yes) / normaliser, because="a Beta integral")
    square.equals(
        factor * (beta(prior_no + 1, prior_yes) / normaliser),
        using=cite(beta_recurrence, x=prior_no + 1, y=prior_yes),
    )
    square.equals(factor * n_1, using=cite(beta_recurrence))

    d.say("The variance is this, less the square of the mean.")
    c = d.calc(Var(theta))
    c.by(unfold(), because="definition of the variance")
    c.equals(factor * n_1 - n_1**2, using=[square, prior_mean])
    c.equals(
        (concentration * n_1**2 + n_1 - concentration * n_1**2 - n_1**2) / (concentration + 1),
        because="common denominator",
        gap=True,
    )
    c.equals(n_1 * (1 - n_1) / (concentration + 1), because="cancel and factorise")
