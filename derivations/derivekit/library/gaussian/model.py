"""N independent observations x_n from a Gaussian with mean μ and variance σ²."""

from derivekit import (
    Normal,
    Sum,
    Term,
    definition,
    follows,
    function,
    indices,
    integer,
    log,
    model,
    positive,
    real,
    sequence,
)

N = integer("N", at_least=1)
n = indices("n")
x = sequence("x")
mu, mu_hat = real("mu mu_hat")
variance = positive("sigma^2")
variance_hat = real("sigma_hat^2")
p, ell = function("p ell")


def squares_about(centre: Term) -> Term:
    return Sum((x[n] - centre) ** 2, (n, 1, N))


OBSERVATIONS = model(follows(x[n], Normal(mu, variance), (n, 1, N)))
log_likelihood = definition(ell(mu, variance), log(p(x[1:N], given=(mu, variance))))
sample_mean = definition(mu_hat, 1 / N * Sum(x[n], (n, 1, N)))
sample_variance = definition(variance_hat, 1 / N * squares_about(mu_hat))
