"""No unbiased estimator has a variance below the reciprocal of the Fisher information."""

from derivekit import (
    Cov,
    Derivative,
    E,
    Eq,
    Integral,
    Var,
    Writer,
    as_integral,
    as_means,
    cancel,
    cite,
    derivation,
    differentiate,
    divide,
    function,
    unfold,
)
from derivekit.library.fisher.mean_score import mean_score
from derivekit.library.fisher.model import (
    REGULAR,
    S,
    density,
    fisher_information,
    information,
    score,
    theta,
    x,
)

t = function("t")


@derivation("The Cramér–Rao bound")
def cramer_rao(d: Writer) -> None:
    d.assume(REGULAR, score, fisher_information, information(theta) > 0)
    d.say("First find the covariance of any estimator with the score.")
    slope = Derivative(E[t(x)], theta)
    c = d.calc(Cov(t(x), S))
    c.by(as_means())
    c.by(cite(mean_score))
    c.by(unfold(), as_integral(), because="the mean as an integral")
    c.by(differentiate(), cancel(), because="the chain rule, and cancel", gap=True)
    c.equals(Derivative(Integral(t(x) * density, x), theta), because="the derivative comes outside")
    c.equals(slope, because="the integral is a mean")

    d.assume(Eq(slope, 1))
    d.say(rf"An unbiased estimator has the mean $\theta$ at every $\theta$. So take ${slope} = 1$.")
    e = d.show(Cov(t(x), S) ** 2 <= Var(t(x)) * Var(S), because="the Cauchy–Schwarz inequality")
    e.gives(Var(t(x)) * information(theta) >= 1, because="the covariance is $1$", using=c, gap=True)
    e.by(divide(information(theta)))
