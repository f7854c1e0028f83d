"""N Poisson counts carry the information N/λ about their rate."""

from derivekit import (
    Derivative,
    Var,
    Writer,
    cancel,
    densities,
    derivation,
    differentiate,
    expand_log,
    factorise,
    known_moments,
    linearity,
    log,
    pull_out,
    split,
    unfold,
)
from derivekit.library.fisher.poisson import COUNTS, N, information, p, rate, x


@derivation("The information in Poisson counts")
def poisson_information(d: Writer) -> None:
    d.assume(COUNTS)
    d.say("Work out the score from the model.")
    slope = d.calc(Derivative(log(p(x[1:N], given=rate)), rate))
    slope.by(factorise(), densities(), because="independent Poisson counts")
    slope.by(expand_log())
    slope.by(differentiate(), split(), because="differentiate", gap=True)
    d.say("The information is its variance.")
    c = d.calc(d.define(information(rate), Var(slope.line)))
    c.by(unfold(), linearity(), because="a factor comes out squared")
    c.by(factorise(), gap=True)
    c.by(known_moments(), because=r"a Poisson count has variance $\lambda$")
    c.by(pull_out(), cancel(), because="$N$ equal terms")
