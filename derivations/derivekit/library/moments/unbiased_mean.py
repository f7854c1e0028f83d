"""The sample mean has mean μ."""

from derivekit import E, Writer, cancel, derivation, known_moments, linearity, pull_out, unfold
from derivekit.library.moments.sample import SAMPLE, X_bar, sample_mean


@derivation("The sample mean is unbiased")
def unbiased_mean(d: Writer) -> None:
    d.assume(SAMPLE, sample_mean)
    d.say("The mean needs only linearity.")
    c = d.calc(E[X_bar])
    c.by(unfold(), linearity())
    c.by(known_moments())
    c.by(pull_out(), cancel(), because="$N$ equal terms")
