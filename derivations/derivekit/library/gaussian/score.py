"""The log of prior times Gaussian density, by which a classifier ranks the classes."""

from derivekit import (
    Rational,
    Writer,
    definition,
    derivation,
    exp,
    integer,
    log,
    pi,
    real,
    sequence,
    sqrt,
    unfold,
)

c = integer("c", between=(1, 2))
x = real("x")
mu, g = sequence("mu g")
variance, P = sequence("sigma^2 P", above=0)

distance = (x - mu[c]) ** 2 / (2 * variance[c])
score = definition(g[c], log(P[c] / sqrt(2 * pi * variance[c]) * exp(-distance)))


@derivation("The score of a Gaussian class")
def gaussian_score(d: Writer) -> None:
    d.assume(score)
    d.say(
        r"By Bayes’ rule each posterior is the prior $P_c > 0$ times the density with variance "
        r"$\sigma^2_c > 0$, divided by the same $p(x)$. So it is enough to compare the "
        "logarithms $g_c$ of those products."
    )
    s = d.calc(g[c])
    s.by(unfold(), because="log of prior times density", gap=True)
    s.equals(
        log(P[c]) - Rational(1, 2) * log(2 * pi * variance[c]) - distance,
        because="laws of logarithms",
    )
