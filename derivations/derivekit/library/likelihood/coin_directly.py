"""The stationary point of a coin's likelihood, by the product rule."""

from derivekit import Derivative, Eq, Writer, derivation
from derivekit.library.likelihood.coin import N_0, N_1, L, likelihood, theta


@derivation("A coin's estimate, from the likelihood itself")
def coin_directly(d: Writer) -> None:
    d.assume(likelihood)
    c = d.calc(Derivative(L(theta), theta, partial=False))
    c.equals(
        N_1 * theta ** (N_1 - 1) * (1 - theta) ** N_0 - N_0 * theta**N_1 * (1 - theta) ** (N_0 - 1),
        because="the product rule",
        gap=True,
    )
    c.equals(
        theta ** (N_1 - 1) * (1 - theta) ** (N_0 - 1) * (N_1 - (N_1 + N_0) * theta),
        because="take out the common factors",
    )
    d.say(r"The two powers are positive, so the last factor decides the sign.")
    e = d.suppose(Eq(c.line, 0), because="a stationary point")
    e.gives(Eq(theta, N_1 / (N_1 + N_0)), because="the last factor must vanish")
