"""The score has mean zero."""

from derivekit import (
    Derivative,
    E,
    Integral,
    Writer,
    as_integral,
    cancel,
    derivation,
    differentiate,
    unfold,
)
from derivekit.library.fisher.model import REGULAR, S, density, score, theta, x


@derivation("The score has mean zero")
def mean_score(d: Writer) -> None:
    d.assume(REGULAR, score)
    d.say("The derivative of the logarithm divides by the density, and the mean multiplies by it.")
    c = d.calc(E[S])
    c.by(unfold(), as_integral(), because="the mean as an integral")
    c.by(differentiate(), because="the chain rule", gap=True)
    c.by(cancel())
    c.equals(Derivative(Integral(density, x), theta), because="the derivative comes outside")
    c.equals(0, because=r"the integral is $1$ at every $\theta$")
