"""The prior's variance is n_1 (1 − n_1) / (β + 1)."""

from derivekit import (
    Beta,
    E,
    Var,
    Writer,
    as_integral,
    as_means,
    cancel,
    cite,
    densities,
    derivation,
    pull_out,
    recognise,
    together,
)
from derivekit.library.beta_binomial.beta_recurrence import beta_recurrence
from derivekit.library.beta_binomial.model import (
    MODEL,
    concentration,
    n_1,
    prior_no,
    prior_yes,
    theta,
)
from derivekit.library.beta_binomial.prior_mean import prior_mean


@derivation("The variance of the prior")
def prior_variance(d: Writer) -> None:
    d.assume(*MODEL)
    d.say(r"Multiplying it by $\theta^2$ raises that exponent by two.")
    square = d.calc(E[theta**2])
    square.by(as_integral())
    square.by(densities(), pull_out(), recognise(Beta), because="a Beta integral")
    square.by(cite(beta_recurrence, x=prior_no + 1, y=prior_yes), because="the recurrence")
    square.by(cite(beta_recurrence), cancel(), because="and again")
    square.equals(n_1 * (prior_no + 1) / (concentration + 1), because="$n_1 + n_2 = 1$")

    d.say("The variance is this, less the square of the mean.")
    c = d.calc(Var(theta))
    c.by(as_means())
    c.by(cite(square), cite(prior_mean))
    c.by(together(), gap=True)
    c.equals(n_1 * (1 - n_1) / (concentration + 1), because=r"the terms in $\beta n_1$ cancel")
