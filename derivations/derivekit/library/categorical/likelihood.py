"""The probability of a sequence of draws depends only on its counts."""

from derivekit import Writer, combine_powers, densities, derivation, factorise, fold, swap
from derivekit.library.categorical.model import MODEL, D, counts, p, theta


@derivation("The categorical likelihood")
def categorical_likelihood(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("Multiply the probabilities of the draws, and then gather the factors of each outcome.")
    c = d.calc(p(D, given=theta))
    c.by(factorise())
    c.by(densities(), because="the probability of one draw")
    c.by(swap(), gap=True)
    c.by(combine_powers())
    c.by(fold(counts))
