"""The likelihood of independent observations is a product, and its logarithm a sum."""

from derivekit import (
    Writer,
    cite,
    definition,
    derivation,
    dots,
    expand_log,
    factorise,
    function,
    independent,
    indices,
    integer,
    log,
    random_sequence,
    real,
    unfold,
)

N = integer("N", at_least=1)
n = indices("n")
x = random_sequence("x")
theta = real("theta")
p, L, ell = function("p L ell")

likelihood = definition(L(theta), p(dots(x[n], (n, 1, N)), given=theta))
log_likelihood = definition(ell(theta), log(L(theta)))


@derivation("The likelihood is a product")
def likelihood_as_product(d: Writer) -> None:
    d.assume(independent(x[n]), likelihood)
    d.calc(L(theta)).by(unfold(), factorise(), because="independence", gap=True)


@derivation("The log-likelihood is a sum")
def log_of_product(d: Writer) -> None:
    d.assume(independent(x[n]), likelihood, log_likelihood)
    c = d.calc(ell(theta))
    c.by(unfold(ell), cite(likelihood_as_product), because="the likelihood is a product")
    c.by(expand_log(), because="the log of a product is the sum of the logs", gap=True)
