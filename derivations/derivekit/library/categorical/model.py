"""N draws x_n from the outcomes 1, …, K, which have probabilities θ_k and a Dirichlet prior."""

from derivekit import (
    Eq,
    Product,
    SimplexIntegral,
    Sum,
    definition,
    function,
    gamma,
    indicator,
    indices,
    integer,
    real,
    sequence,
    simplex,
)

K, N = integer("K N", at_least=1)
k, n = indices("k n")
j = integer("j", between=(1, K))
x = sequence("x", integer=True, between=(1, K))
theta = simplex("theta", K)
alpha = sequence("alpha", above=0)
alpha_0 = real("alpha_0")
counts = sequence("N")
D = real(r"\mathcal{D}")
p, B = function("p B")
Dir = function("Dir")

one_draw = definition(p(x[n], given=theta), Product(theta[k] ** indicator(Eq(x[n], k)), (k, 1, K)))
independence = definition(p(D, given=theta), Product(p(x[n], given=theta), (n, 1, N)))
counting = definition(counts[k], Sum(indicator(Eq(x[n], k)), (n, 1, N)))

multivariate_beta = definition(
    B(alpha), Product(gamma(alpha[k]), (k, 1, K)) / gamma(Sum(alpha[k], (k, 1, K)))
)
dirichlet = definition(
    Dir(theta, given=alpha), 1 / B(alpha) * Product(theta[k] ** (alpha[k] - 1), (k, 1, K))
)
prior = definition(p(theta), Dir(theta, given=alpha))
strength = definition(alpha_0, Sum(alpha[k], (k, 1, K)))

marginal = definition(p(D), SimplexIntegral(p(D, given=theta) * p(theta), theta, K))
bayes_rule = definition(p(theta, given=D), p(D, given=theta) * p(theta) / p(D))

DATA = (one_draw, independence, counting)
BAYES = (*DATA, multivariate_beta, dirichlet, prior, strength, marginal, bayes_rule)
