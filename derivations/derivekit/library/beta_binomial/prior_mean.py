"""The prior's mean is n_1, whatever its concentration."""

from derivekit import (
    Beta,
    E,
    Writer,
    as_integral,
    cancel,
    cite,
    combine_powers,
    densities,
    derivation,
    pull_out,
    recognise,
)
from derivekit.library.beta_binomial.beta_recurrence import beta_recurrence
from derivekit.library.beta_binomial.model import MODEL, n_1, theta


@derivation("The mean of the prior")
def prior_mean(d: Writer) -> None:
    d.assume(*MODEL)
    d.say(r"Multiplying the density by $\theta$ raises one exponent by one.")
    c = d.calc(E[theta])
    c.by(as_integral())
    c.by(densities(), pull_out(), combine_powers(), because="the prior")
    c.by(recognise(Beta), because="a Beta integral")
    c.by(cite(beta_recurrence), cancel(), because="the recurrence", gap=True)
    c.equals(n_1, because="$n_1 + n_2 = 1$")
