"""The probability of new tokens given old ones is the product of the new tokens' predictives."""

from derivekit import Product, Writer, cite, definition, derivation, integer, product_rule, real
from derivekit.library.beta_binomial.model import MODEL, D, N, p, t, x
from derivekit.library.beta_binomial.tallies import TALLIES
from derivekit.library.beta_binomial.token_predictive import token_predictive

M = integer("M", at_least=1)
new = real(r"\mathcal{D}'")


@derivation("New data given old")
def new_given_old(d: Writer) -> None:
    d.assume(*MODEL, *TALLIES)
    d.say("Number the new tokens so that they continue the old corpus.")
    d.define(definition(new, x[N + 1 : N + M]))
    c = d.calc(p(new, given=D))
    c.by(product_rule(), because="the chain rule", gap=True)
    c.equals(Product(p(x[t], given=x[1 : t - 1]), (t, N + 1, N + M)), because="join the two lists")
    c.by(cite(token_predictive))
