"""B(x, y) = Γ(x) Γ(y) / Γ(x + y) for x, y > 0, by a change of variables in the plane."""

from derivekit import (
    Writer,
    beta,
    change_variables,
    combine_powers,
    derivation,
    expand,
    expand_powers,
    fold,
    gamma,
    merge_integrals,
    oo,
    positive,
    pull_out,
    real,
    unfold,
)

x, y, u, v, z = positive("x y u v z")
t = real("t", between=(0, 1))


@derivation("The Beta–Gamma identity")
def beta_gamma(d: Writer) -> None:
    d.say("Write the product of two Gamma functions, for $x, y > 0$, as one integral.")
    c = d.calc(gamma(x) * gamma(y))
    c.by(unfold(gamma, variables=(u, v)))
    c.by(merge_integrals())
    c.by(change_variables({u: z * t, v: z * (1 - t)}, over=[(z, 0, oo), (t, 0, 1)]), gap=True)
    c.by(expand(), on=-(z * t) - z * (1 - t), because="$u + v = z$")
    c.by(expand_powers(), combine_powers(), because="gather the powers of $z$")
    c.by(pull_out(), because="the integrand separates")
    c.by(fold(gamma, beta))
    d.solve(c, beta(x, y), because=r"divide by $\Gamma(x + y)$")
