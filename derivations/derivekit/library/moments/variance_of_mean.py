"""The sample mean has variance σ²/N."""

from derivekit import (
    Var,
    Writer,
    cancel,
    derivation,
    factorise,
    known_moments,
    linearity,
    pull_out,
    unfold,
)
from derivekit.library.moments.sample import SAMPLE, X_bar, sample_mean


@derivation("The variance of the sample mean")
def variance_of_mean(d: Writer) -> None:
    d.assume(SAMPLE, sample_mean)
    d.say("The variance needs independence too.")
    c = d.calc(Var(X_bar))
    c.by(unfold(), linearity(), because="a constant comes out squared")
    c.by(factorise(), gap=True)
    c.by(known_moments())
    c.by(pull_out(), cancel(), because="$N$ equal terms")
