"""The mean of Poisson counts is unbiased, and its variance is the Cramér–Rao bound."""

from derivekit import (
    E,
    Var,
    Writer,
    cancel,
    cite,
    derivation,
    factorise,
    known_moments,
    linearity,
    pull_out,
    unfold,
)
from derivekit.library.fisher.poisson import COUNTS, N, information, mean_count, rate, x_bar
from derivekit.library.fisher.poisson_information import poisson_information


@derivation("The mean count attains the bound")
def poisson_efficiency(d: Writer) -> object:
    d.assume(COUNTS, mean_count)
    d.say("Find its mean and its variance, and compare that with the information.")
    mean = d.calc(E[x_bar])
    mean.by(unfold(), linearity())
    mean.by(known_moments(), pull_out(), cancel(), because=r"each count has mean $\lambda$")
    spread = d.calc(Var(x_bar))
    spread.by(unfold(), linearity(), factorise(), because="linearity; independence")
    spread.by(
        known_moments(), pull_out(), cancel(), because=r"each has variance $\lambda$", gap=True
    )
    spread.equals(1 / information(rate), using=cite(poisson_information, N=N))
    return mean, spread
