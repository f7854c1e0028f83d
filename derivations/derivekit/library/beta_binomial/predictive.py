"""The next token is "no" with probability (N_1 + β n_1) / (N + β)."""

from derivekit import Integral, Writer, beta, cite, definition, derivation, unfold
from derivekit.library.beta_binomial.beta_recurrence import beta_recurrence
from derivekit.library.beta_binomial.model import (
    MODEL,
    N_1,
    N_2,
    D,
    N,
    all_no,
    all_yes,
    concentration,
    no,
    p,
    prior_no,
    prior_yes,
    theta,
)
from derivekit.library.beta_binomial.posterior import bayes_rule, beta_binomial_posterior

next_token = definition(p(no, given=D), Integral(theta * p(theta, given=D), (theta, 0, 1)))


@derivation("The beta-binomial predictive")
def predictive(d: Writer) -> None:
    d.assume(*MODEL, bayes_rule, next_token)
    d.say(r"Given $\theta$, “no” has probability $\theta$, which we average over the posterior.")
    c = d.calc(p(no, given=D))
    c.by(unfold(), because="the sum and product rules")
    c.equals(
        beta(all_no + 1, all_yes) / beta(all_no, all_yes),
        because="a Beta integral",
        using=beta_binomial_posterior,
        gap=True,
    )
    c.equals(all_no / (all_no + prior_yes + N_2), using=cite(beta_recurrence))
    c.equals((N_1 + prior_no) / (N + concentration), because="$N_1 + N_2 = N$ and $n_1 + n_2 = 1$")
