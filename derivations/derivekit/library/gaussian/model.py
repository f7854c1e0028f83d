"""N independent observations x_n from a Gaussian with mean μ and variance σ²."""

from derivekit import (
    Product,
    Sum,
    Term,
    definition,
    exp,
    function,
    indices,
    integer,
    log,
    pi,
    positive,
    real,
    sequence,
    sqrt,
)

N = integer("N", at_least=1)
n = indices("n")
x = sequence("x")
mu, mu_hat = real("mu mu_hat")
variance = positive("sigma^2")
variance_hat = real("sigma_hat^2")
ell = function("ell")


def squares_about(centre: Term) -> Term:
    return Sum((x[n] - centre) ** 2, (n, 1, N))


density = 1 / sqrt(2 * pi * variance) * exp(-((x[n] - mu) ** 2 / (2 * variance)))
log_likelihood = definition(ell(mu, variance), log(Product(density, (n, 1, N))))
sample_mean = definition(mu_hat, 1 / N * Sum(x[n], (n, 1, N)))
sample_variance = definition(variance_hat, 1 / N * squares_about(mu_hat))
