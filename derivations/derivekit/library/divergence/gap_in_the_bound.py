"""The lower bound falls short of the log evidence by the divergence of q from the posterior."""

from derivekit import (
    KL,
    Sum,
    Writer,
    as_integral,
    cancel,
    derivation,
    log,
    product_rule,
    unfold,
)
from derivekit.library.divergence.model import POSITIVE, F, lower_bound, p, q, x, z


@derivation("The gap in the lower bound")
def gap_in_the_bound(d: Writer) -> None:
    d.assume(POSITIVE, lower_bound)
    d.say("Both terms are means under $q$, so we can add their logarithms.")
    c = d.calc(F + KL(q(z), p(z, given=x)))
    c.by(unfold(), as_integral(), because="write both out")
    c.equals(Sum(q(z) * log(p(x, z) / p(z, given=x)), z), because="laws of logarithms")
    c.by(product_rule(given=x), cancel(), gap=True)
    c.equals(log(p(x)), because="$q$ adds up to one")
