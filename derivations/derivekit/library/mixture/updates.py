"""The parameters that the M step chooses, written out in responsibilities."""

from derivekit import Writer, definition, derivation, sequence, unfold
from derivekit.library.mixture.model import N, k, m
from derivekit.library.mixture.objective import ones, size, total_ones, total_size

pi_hat, mu_hat = sequence("pi_hat mu_hat")
weights = definition(pi_hat[k], size[k] / N)
means = definition(mu_hat[k, m], ones[k, m] / size[k])


@derivation("The updates of the M step")
def updates(d: Writer) -> object:
    d.assume(total_size, total_ones, weights, means)
    d.say("In terms of the responsibilities,")
    return (
        d.calc(pi_hat[k]).by(unfold(), unfold(), because="their average"),
        d.calc(mu_hat[k, m]).by(unfold(), unfold(), because="a weighted share of ones"),
    )
