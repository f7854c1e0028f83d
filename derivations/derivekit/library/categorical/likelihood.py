"""The probability of a sequence of draws depends only on its counts."""

from derivekit import Writer, count_indicators, derivation, swap, unfold
from derivekit.library.categorical.model import DATA, D, p, theta


@derivation("The categorical likelihood")
def categorical_likelihood(d: Writer) -> None:
    d.assume(*DATA)
    d.say("Multiply the probabilities of the draws, and then gather the factors of each outcome.")
    c = d.calc(p(D, given=theta))
    c.by(unfold(), because="the draws are independent")
    c.by(unfold(), because="the probability of one draw")
    c.by(swap(), gap=True)
    c.by(count_indicators(), because="the exponents add up to the count $N_k$")
