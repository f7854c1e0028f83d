"""The mean of a gamma distribution with shape a and rate b."""

from derivekit import *
from derivekit.library.gamma_function.recurrence import gamma_recurrence

a, b, x, u = positive("a b x u")


@derivation("The mean of a gamma distribution")
def gamma_mean(d):
    d.say("With shape $a > 0$ and rate $b > 0$, the density on $x > 0$ is")
    density = d.define("f(x)", b**a / gamma(a) * x ** (a - 1) * exp(-b * x))
    d.say("Rescaling $x$ turns the mean into a Gamma function.")
    c = d.calc(Integral(x * density, (x, 0, oo)))
    c.by(unfold(), combine_powers())
    c.by(change_variables({x: u / b}, over=[(u, 0, oo)]))
    c.equals(1 / (b * gamma(a)) * Integral(u**a * exp(-u), (u, 0, oo)), because="collect constants")
    c.by(fold(gamma))
    c.by(cite(gamma_recurrence))
    c.by(cancel())
