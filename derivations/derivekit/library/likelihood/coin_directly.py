"""The stationary point of a coin's likelihood, by the product rule."""

from derivekit import Derivative, Eq, Writer, derivation
from derivekit.library.likelihood.coin import L, h, likelihood, t, theta


@derivation("A coin's estimate, from the likelihood itself")
def coin_directly(d: Writer) -> None:
    d.assume(likelihood)
    c = d.calc(Derivative(L(theta), theta, partial=False))
    c.equals(
        h * theta ** (h - 1) * (1 - theta) ** t - t * theta**h * (1 - theta) ** (t - 1),
        because="the product rule",
    )
    c.equals(
        theta ** (h - 1) * (1 - theta) ** (t - 1) * (h - (h + t) * theta),
        because="take out the common factors",
        gap=True,
    )
    d.say(r"For $0 < \theta < 1$ the two powers are positive, so the last factor decides the sign.")
    e = d.suppose(Eq(c.line, 0), because="a stationary point")
    e.gives(Eq(theta, h / (h + t)), because="the last factor must vanish")
