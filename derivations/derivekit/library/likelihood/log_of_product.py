"""The log-likelihood of independent observations is a sum."""

from derivekit import (
    Product,
    Writer,
    definition,
    derivation,
    expand_log,
    indices,
    integer,
    log,
    real,
    sequence,
    unfold,
)

N = integer("N", at_least=1)
n = indices("n")
p = sequence("p", above=0)
ell = real("ell")

log_likelihood = definition(ell, log(Product(p[n], (n, 1, N))))


@derivation("The log-likelihood is a sum")
def log_of_product(d: Writer) -> None:
    d.assume(log_likelihood)
    d.say(r"With independent observations, and $p_n > 0$ short for $p(x_n \mid \theta)$,")
    c = d.calc(ell)
    c.by(unfold(), because="the likelihood is a product")
    c.by(expand_log(), because="the log of a product is the sum of the logs", gap=True)
