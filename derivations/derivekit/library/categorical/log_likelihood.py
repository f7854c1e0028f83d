"""The log-likelihood of the counts is Σ n_i log θ_i."""

from derivekit import Writer, derivation, expand_log, unfold
from derivekit.library.categorical.counts import MODEL, L, ell, theta


@derivation("The categorical log-likelihood")
def categorical_log_likelihood(d: Writer) -> None:
    d.assume(*MODEL)
    d.say(
        "The logarithm is increasing, so it moves no maximum, and it turns the product into a sum."
    )
    c = d.calc(ell(theta))
    c.by(unfold(ell), unfold(L), because="the log of the likelihood")
    c.by(expand_log(), gap=True)
