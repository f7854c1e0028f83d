"""The chain rule and the integral give the same evidence, whatever the order of the tokens."""

from derivekit import Eq, Product, Writer, cite, derivation
from derivekit.library.beta_binomial.chain_rule import TOKENS, c, evidence_by_chain_rule, q, t
from derivekit.library.beta_binomial.gamma_free import evidence_as_products, products
from derivekit.library.beta_binomial.model import MODEL, N_1, D, N, p


@derivation("The two routes to the evidence agree")
def routes_agree(d: Writer) -> None:
    d.assume(*MODEL, *TOKENS, Eq(N_1, c[N]))
    d.say("The right side sees the tokens only through their count, with $N_1 = c_N$ in any order.")
    chain = d.calc(Product(q[t], (t, 1, N)))
    chain.equals(products, because="$c_N = N_1$", using=cite(evidence_by_chain_rule), gap=True)
    chain.equals(p(D), using=cite(evidence_as_products))
