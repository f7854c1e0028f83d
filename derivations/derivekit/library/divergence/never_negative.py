"""The Kullback–Leibler divergence is never negative."""

from derivekit import KL, Sum, Writer, as_integral, cancel, derivation, jensen, log
from derivekit.library.divergence.model import p, q, z


@derivation("The divergence is never negative")
def never_negative(d: Writer) -> None:
    d.assume(p(z) > 0, q(z) > 0)
    d.say("The divergence is a mean of logarithms under $q$, and the logarithm is concave.")
    c = d.calc(KL(q(z), p(z)))
    c.by(as_integral(), because="definition")
    c.equals(-Sum(q(z) * log(p(z) / q(z)), z), because="turn the fraction over")
    c.by(jensen(), gap=True)
    c.by(cancel())
    c.equals(0, because="the probabilities add up to one")
