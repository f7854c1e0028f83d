"""The notation for estimating θ from K counts n_i, with no prior."""

from derivekit import Product, Sum, definition, function, indices, integer, log, sequence, simplex

K = integer("K", at_least=2)
N = integer("N", at_least=1)
i = indices("i")
n = sequence("n", integer=True, at_least=0)
theta = simplex("theta", K)
theta_hat = sequence("theta_hat")
L, ell = function("L ell")

total = definition(N, Sum(n[i], (i, 1, K)))
likelihood = definition(L(theta), Product(theta[i] ** n[i], (i, 1, K)))
log_likelihood = definition(ell(theta), log(L(theta)))
estimate = definition(theta_hat[i], n[i] / N)

MODEL = (total, likelihood, log_likelihood)
