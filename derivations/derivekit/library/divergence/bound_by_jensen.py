"""The evidence lower bound, from Jensen's inequality."""

from derivekit import Sum, Writer, derivation, fold, jensen, log, marginalise
from derivekit.library.divergence.model import POSITIVE, lower_bound, p, q, x, z


@derivation("The evidence lower bound")
def bound_by_jensen(d: Writer) -> None:
    d.assume(POSITIVE, lower_bound)
    d.say("Make the evidence a mean under $q$, and take the logarithm inside.")
    c = d.calc(log(p(x)))
    c.by(marginalise(z, joint=True))
    c.equals(
        log(Sum(q(z) * (p(x, z) / q(z)), z)), because="multiply and divide by $q(z)$", gap=True
    )
    c.by(jensen())
    c.by(fold())
