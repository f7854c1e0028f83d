"""The probability of new tokens given old ones is the product of the new tokens' predictives."""

from derivekit import Product, Writer, definition, derivation, integer, real, unfold
from derivekit.library.beta_binomial.chain_rule import TOKENS, q, t
from derivekit.library.beta_binomial.model import COMPLEMENTS, D, N, p

M = integer("M", at_least=1)
new = real(r"\mathcal{D}'")

CHAIN_RULE = (
    definition(p(D), Product(q[t], (t, 1, N))),
    definition(p(D, new), Product(q[t], (t, 1, N + M))),
    definition(p(new, given=D), p(D, new) / p(D)),
)


@derivation("New data given old")
def new_given_old(d: Writer) -> None:
    d.assume(*COMPLEMENTS, *TOKENS, *CHAIN_RULE)
    d.say(r"Number the new tokens $N + 1, \dots, N + M$, so that they continue the old corpus.")
    c = d.calc(p(new, given=D))
    c.by(unfold(), because="conditional probability")
    c.by(unfold(), because="the chain rule, twice", gap=True)
    c.equals(Product(q[t], (t, N + 1, N + M)), because="the first $N$ factors cancel")
