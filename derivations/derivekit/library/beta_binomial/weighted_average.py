"""The predictive is a weighted average of the relative frequency and the prior mean."""

from derivekit import Writer, cite, derivation
from derivekit.library.beta_binomial.model import (
    MODEL,
    N_1,
    D,
    N,
    concentration,
    n_1,
    no,
    p,
    prior_no,
)
from derivekit.library.beta_binomial.posterior import bayes_rule
from derivekit.library.beta_binomial.predictive import next_token, predictive


@derivation("The predictive as a weighted average")
def weighted_average(d: Writer) -> None:
    d.assume(*MODEL, bayes_rule, next_token, N >= 1)
    d.say(r"For $N \ge 1$, separate what comes from the data and what comes from the prior.")
    total = N + concentration
    c = d.calc(p(no, given=D))
    c.equals(N_1 / total + prior_no / total, because="split the fraction", using=cite(predictive))
    c.equals(
        N / total * (N_1 / N) + concentration / total * n_1,
        because="multiply and divide by $N$",
        gap=True,
    )
