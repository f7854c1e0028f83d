"""The next token is "no" with probability (N_1 + β n_1) / (N + β)."""

from derivekit import (
    Beta,
    Writer,
    cancel,
    cite,
    combine_powers,
    densities,
    derivation,
    factorise,
    marginalise,
    pull_out,
    recognise,
)
from derivekit.library.beta_binomial.beta_recurrence import beta_recurrence
from derivekit.library.beta_binomial.model import MODEL, N, all_no, concentration, next_is_no, theta
from derivekit.library.beta_binomial.posterior import beta_binomial_posterior


@derivation("The beta-binomial predictive")
def predictive(d: Writer) -> None:
    d.assume(*MODEL)
    d.say(r"Given $\theta$, “no” has probability $\theta$, which we average over the posterior.")
    c = d.calc(next_is_no)
    c.by(marginalise(theta))
    c.by(factorise(), densities(), because=r"given $\theta$, the tokens are independent")
    c.by(cite(beta_binomial_posterior))
    c.by(densities(), pull_out(), combine_powers(), because="the Beta density")
    c.by(recognise(Beta), because="a Beta integral", gap=True)
    c.by(cite(beta_recurrence), cancel(), because="the recurrence")
    c.equals(all_no / (N + concentration), because="$N_1 + N_2 = N$ and $n_1 + n_2 = 1$")
