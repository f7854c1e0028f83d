"""Laplace smoothing adds k to every count, and still gives a distribution."""

from derivekit import (
    Sum,
    Term,
    Writer,
    cancel,
    definition,
    derivation,
    positive,
    pull_out,
    sequence,
    split,
    unfold,
    use_totals,
)
from derivekit.library.categorical.counts import K, N, i, n, total

k = positive("k")
smoothed = sequence("theta_tilde")
smoothing = definition(smoothed[i], (n[i] + k) / (N + k * K))


@derivation("Laplace smoothing")
def laplace_smoothing(d: Writer) -> Term:
    d.assume(total)
    d.say("Smoothing of strength $k > 0$ pretends that each outcome was seen $k$ more times.")
    estimate = d.define(smoothing)
    d.say("The denominator is the new total, so these are again probabilities.")
    c = d.calc(Sum(smoothed[i], (i, 1, K)))
    c.by(unfold())
    c.by(pull_out(), split(), because="add up the $K$ numerators", gap=True)
    c.by(use_totals(), cancel(), because="the counts add up to $N$")
    return estimate
