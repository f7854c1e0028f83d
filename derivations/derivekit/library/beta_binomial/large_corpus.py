"""In a long corpus the predictive tends to the relative frequency."""

from derivekit import Limit, Writer, derivation, oo, positive, real
from derivekit.library.beta_binomial.model import concentration, prior_no

N = positive("N")
f = real("f", at_least=0, at_most=1)


@derivation("The predictive for a long corpus")
def large_corpus(d: Writer) -> None:
    d.say("Let the corpus grow while a share $f$ of its tokens are “no”, so that $N_1 = fN$.")
    c = d.calc(Limit((f * N + prior_no) / (N + concentration), N, oo))
    c.equals(
        Limit((f + prior_no / N) / (1 + concentration / N), N, oo),
        because="divide above and below by $N$",
        gap=True,
    )
    c.equals(f, because="the terms in $1 / N$ vanish")
