"""N trials x_r of an experiment with K outcomes, of which outcome i occurs n_i times. No prior."""

from derivekit import (
    Categorical,
    Eq,
    ForAll,
    Sum,
    definition,
    dots,
    follows,
    function,
    indicator,
    indices,
    integer,
    log,
    model,
    sequence,
)

K = integer("K", at_least=2)
N = integer("N", at_least=1)
i, r = indices("i r")
x, theta_hat = sequence("x theta_hat")
n = sequence("n", integer=True, at_least=0)
theta = sequence("theta", at_least=0)
p, L, ell = function("p L ell")

TRIALS = model(follows(x[r], Categorical(dots(theta[i], (i, 1, K))), (r, 1, N)))
adds_to_one = Eq(Sum(theta[i], (i, 1, K)), 1)
counting = definition(n[i], Sum(indicator(Eq(x[r], i)), (r, 1, N)))
likelihood = definition(L(theta), p(x[1:N], given=theta))
log_likelihood = definition(ell(theta), log(L(theta)))
MODEL = (TRIALS, adds_to_one, counting, likelihood, log_likelihood)
inside = ForAll(theta[i] > 0, (i, 1, K))

estimate = definition(theta_hat[i], n[i] / N)
# For results that start from the counts, whatever the trials were.
total = definition(N, Sum(n[i], (i, 1, K)))
