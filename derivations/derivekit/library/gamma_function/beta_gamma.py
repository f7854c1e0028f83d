"""B(x, y) = Γ(x) Γ(y) / Γ(x + y) for x, y > 0, by a change of variables in the plane."""

from derivekit import (
    Derivative,
    Integral,
    Writer,
    beta,
    change_variables,
    derivation,
    differentiate,
    exp,
    expand,
    fold,
    gamma,
    merge_integrals,
    oo,
    positive,
    real,
    unfold,
)

x, y, u, v, z = positive("x y u v z")
t = real("t", between=(0, 1))


@derivation("The Beta–Gamma identity")
def beta_gamma(d: Writer) -> None:
    d.say(
        "We shall substitute $u = zt$ and $v = z(1 - t)$, so that $z = u + v$ is the total and $t$ "
        "is the share of $u$. This maps the strip $z > 0$, $0 < t < 1$ one-to-one onto the "
        "quadrant $u, v > 0$. Its Jacobian determinant $J$ is"
    )
    first, second = z * t, z * (1 - t)
    jacobian = d.calc(
        Derivative(first, z) * Derivative(second, t) - Derivative(first, t) * Derivative(second, z)
    )
    jacobian.by(differentiate())
    jacobian.by(expand())

    d.say("Now write the product of two Gamma functions, for $x, y > 0$, as one integral.")
    c = d.calc(gamma(x) * gamma(y))
    c.by(unfold(gamma, variables=(u, v)))
    c.by(merge_integrals())
    c.by(change_variables({u: first, v: second}, over=[(z, 0, oo), (t, 0, 1)]), gap=True)
    c.equals(
        Integral(exp(-z) * z ** (x + y - 1), (z, 0, oo))
        * Integral(t ** (x - 1) * (1 - t) ** (y - 1), (t, 0, 1)),
        because="the integrand separates",
    )
    c.by(fold(gamma, beta))
    d.solve(c, beta(x, y), because=r"divide by $\Gamma(x + y)$")
