"""The Jacobian of the substitution behind the Beta–Gamma identity."""

from derivekit import (
    Derivative,
    Writer,
    derivation,
    differentiate,
    expand,
    positive,
    real,
    unfold,
)

z = positive("z")
t = real("t", between=(0, 1))
u, v, J = real("u v J")


@derivation("The Jacobian of total and share")
def total_and_share(d: Writer) -> None:
    d.say(
        "We shall describe a point $u, v > 0$ by its total $z = u + v$ and the share $t$ of $u$ in "
        "that. This maps the strip $z > 0$, $0 < t < 1$ one-to-one onto the quadrant."
    )
    d.define(u, z * t)
    d.define(v, z * (1 - t))
    determinant = Derivative(u, z) * Derivative(v, t) - Derivative(u, t) * Derivative(v, z)
    c = d.calc(d.define(J, determinant, because="the Jacobian determinant"))
    c.by(unfold(J), differentiate(), because="the four partial derivatives", gap=True)
    c.by(expand())
