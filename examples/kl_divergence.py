"""The Kullback–Leibler divergence is never negative."""

from derivekit import *

K = integer("K", at_least=1)
k = indices("k")
p, q = simplex("p q", K)


@derivation("Gibbs’ inequality")
def kl_is_nonnegative(d):
    d.say("Let $p$ and $q$ give positive probabilities to the same $K$ outcomes.")
    divergence = d.define("D", Sum(p[k] * log(p[k] / q[k]), (k, 1, K)))
    d.say("The logarithm lies below its tangent at one, which bounds each term.")
    c = d.calc(divergence)
    c.equals(-Sum(p[k] * log(q[k] / p[k]), (k, 1, K)), because="turn the fraction over")
    c.at_least(-Sum(p[k] * (q[k] / p[k] - 1), (k, 1, K)), because=r"$\log t \le t - 1$")
    c.by(expand())
    c.by(split())
    c.equals(0, because="both distributions add up to one")
