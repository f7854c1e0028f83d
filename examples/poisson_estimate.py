"""The maximum likelihood estimate of a Poisson rate."""

from derivekit import *

N = integer("N", at_least=1)
n = indices("n")
x = sequence("x", integer=True, at_least=0)
rate = positive("lambda")
total = Sum(x[n], (n, 1, N))


@derivation("The Poisson estimate")
def poisson_estimate(d):
    d.assume(total > 0)
    d.say(r"For independent Poisson counts $x_1, \dots, x_N$, not all zero, the log-likelihood is")
    likelihood = Product(rate ** x[n] * exp(-rate) / factorial(x[n]), (n, 1, N))
    ell = d.define(r"\ell(\lambda)", log(likelihood))
    d.say("Take the logarithm inside the product, and set the derivative to zero.")
    c = d.calc(ell)
    c.by(unfold(), expand_log())
    e = d.stationary(ell, rate, using=c, partial=False)
    e.by(split())
    e.by(solve_for(rate))
    return d.maximum(ell, at={rate: total / N}, because="the derivative changes sign only here")
