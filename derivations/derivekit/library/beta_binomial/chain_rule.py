"""The product of the predictives is the evidence, whatever the order of the tokens."""

from derivekit import (
    Eq,
    Product,
    Sum,
    Writer,
    cite,
    derivation,
    indices,
    integer,
    peel,
    positive,
    sequence,
)
from derivekit.library.beta_binomial.gamma_free import rising

a, b = positive("a b")
N = integer("N", at_least=0)
m, t = indices("m t")
x = sequence("x", integer=True, between=(0, 1))
c, q = sequence("c q")


@derivation("The evidence by the chain rule")
def evidence_by_chain_rule(d: Writer) -> None:
    d.say(
        r"Write $a = \beta n_1$ and $b = \beta (1 - n_1)$, and let $x_t$ be $1$ if token $t$ is "
        "“no” and $0$ if it is “yes”. By the chain rule the evidence is the product of the $q_t$."
    )
    d.define(c[t], Sum(x[m], (m, 1, t)), because="how many of the first $t$ tokens are “no”")
    d.define(
        q[t],
        (a + c[t - 1]) ** x[t] * (b + t - 1 - c[t - 1]) ** (1 - x[t]) / (a + b + t - 1),
        because="the predictive probability of token $t$",
    )
    so_far = rising(a, c[N]) * rising(b, N - c[N]) / rising(a + b, N)
    proof = d.induct(Eq(Product(q[t], (t, 1, N)), so_far), on=N)

    d.say("We find the product by induction on $N$. With no tokens,")
    proof.base().equals(1, because="an empty product, as are all those in the result")

    d.say("One more token adds one factor below the line, and one to its own product above.")
    step = proof.step()
    step.by(peel("last"))
    step.by(cite(proof.hypothesis), because="the induction hypothesis")
    step.equals(
        rising(a, c[N + 1]) * rising(b, N + 1 - c[N + 1]) / rising(a + b, N + 1),
        because="for $x_{N+1} = 1$, and for $x_{N+1} = 0$",
        gap=True,
    )
    d.say("Only the count $c_N = N_1$ remains, so the order of the tokens does not matter.")
    proof.conclude()
