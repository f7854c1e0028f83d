"""The stationary point of a coin's likelihood, by the product rule."""

from derivekit import Eq, Writer, derivation, divide, solve_for
from derivekit.library.likelihood.coin import N_0, N_1, L, likelihood, theta


@derivation("A coin's estimate, from the likelihood itself")
def coin_directly(d: Writer) -> object:
    d.assume(likelihood)
    e = d.stationary(L(theta), theta, partial=False, gap=True)
    powers = theta ** (N_1 - 1) * (1 - theta) ** (N_0 - 1)
    e.gives(Eq(powers * (N_1 - (N_1 + N_0) * theta), 0), because="take out the common factors")
    point = e.by(divide(powers), solve_for(theta), because="the two powers are positive")
    d.say("The last factor, and so the slope, is positive before this point and negative after it.")
    d.maximum(L(theta), at={theta: N_1 / (N_1 + N_0)})
    return point
