"""A uniform point below the total weight falls in stretch k with probability w_k / Σ w."""

from derivekit import (
    Integral,
    P,
    Sum,
    Uniform,
    Writer,
    all_of,
    definition,
    derivation,
    follows,
    indices,
    integer,
    real,
    sequence,
)

K = integer("K", at_least=1)
k = integer("k", between=(1, K))
j, l = indices("j l")
u = real("u")
w = sequence("w", at_least=0)
C = sequence("C")

running_total = definition(C[l], Sum(w[j], (j, 1, l)))
uniform_draw = follows(u, Uniform(0, C[K]))


@derivation("Inverse-transform sampling")
def inverse_transform(d: Writer) -> None:
    d.assume(running_total, uniform_draw, C[K] > 0)
    d.say(
        r"Form the running totals $C_k = w_1 + \dots + w_k$, with $C_0 = 0$ and $C_K > 0$. "
        rf"Draw ${uniform_draw}$, "
        r"and return the $k$ with $C_{k-1} \le u < C_k$. That has probability"
    )
    c = d.calc(P(all_of(C[k - 1] <= u, u < C[k])))
    c.equals(Integral(1 / C[K], (u, C[k - 1], C[k])), because="the density of $u$ is $1 / C_K$")
    c.equals((C[k] - C[k - 1]) / C[K], because="the integrand is constant", gap=True)
    c.equals(w[k] / Sum(w[j], (j, 1, K)), because="the two totals differ in one term")
