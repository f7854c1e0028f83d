"""The product of the predictives depends on the tokens only through their counts."""

from derivekit import (
    Eq,
    Product,
    Sum,
    Writer,
    cite,
    definition,
    derivation,
    indices,
    integer,
    peel,
    sequence,
)
from derivekit.library.beta_binomial.model import (
    COMPLEMENTS,
    concentration,
    prior_no,
    prior_yes,
    rising,
)

N = integer("N", at_least=0)
m, t = indices("m t")
x = sequence("x", integer=True, between=(0, 1))
c, q = sequence("c q")

count_so_far = definition(c[t], Sum(x[m], (m, 1, t)))
one_token = definition(
    q[t],
    (prior_no + c[t - 1]) ** x[t]
    * (prior_yes + t - 1 - c[t - 1]) ** (1 - x[t])
    / (concentration + t - 1),
)
TOKENS = (count_so_far, one_token)


@derivation("The evidence by the chain rule")
def evidence_by_chain_rule(d: Writer) -> None:
    d.assume(*COMPLEMENTS)
    d.say(
        r"Let $x_t \in \{0, 1\}$ be $1$ for a “no” and $0$ for a “yes”. By the chain rule, the "
        "evidence is the product of the probabilities $q_t$ of each token given those before it."
    )
    d.define(count_so_far, because="how many of the first $t$ tokens are “no”")
    d.define(one_token, because="the predictive, after $t - 1$ tokens")
    after_N = rising(prior_no, c[N]) * rising(prior_yes, N - c[N]) / rising(concentration, N)
    claim = Eq(Product(q[t], (t, 1, N)), after_N)
    proof = d.induct(claim, on=N)

    d.say(
        r"Wherever the “no” tokens stand, their numerators run through $\beta n_1$, "
        r"$\beta n_1 + 1$, and so on, and likewise for “yes”. So we claim that "
        f"$${claim}.$$ We prove it by induction, starting from $N = 0$."
    )
    proof.base().equals(1, because="all four products are empty")

    d.say(
        r"Token $N + 1$ brings the factor $\beta + N$ below the line. Above it, a “no” brings "
        r"$\beta n_1 + c_N$ and raises the count by one; a “yes” brings $\beta n_2 + N - c_N$."
    )
    step = proof.step()
    step.by(peel("last"), because="separate the last factor")
    step.by(cite(proof.hypothesis), because="the induction hypothesis")
    step.equals(
        rising(prior_no, c[N + 1])
        * rising(prior_yes, N + 1 - c[N + 1])
        / rising(concentration, N + 1),
        because="in either case, the new factors extend their products",
        gap=True,
    )
    d.say("So the claim holds for every $N$:")
    proof.conclude()
