"""N binary vectors x_n of length M, each from one of K components, whose number z_n is hidden."""

from derivekit import (
    Bernoulli,
    Categorical,
    Sum,
    definition,
    follows,
    function,
    indices,
    integer,
    log,
    model,
    real,
    sequence,
    simplex,
)

N, K, M = integer("N K M", at_least=1)
n, k, m = indices("n k m")
x, z, mu = sequence("x z mu")
pi = simplex("pi", K)
p = function("p")

MIXTURE = model(
    follows(z[n], Categorical(pi), (n, 1, N)),
    follows(x[n, m], Bernoulli(mu[z[n], m]), (m, 1, M), (n, 1, N), given=z[n]),
)

ell = real("ell")
log_likelihood = definition(ell, Sum(log(p(x[n])), (n, 1, N)))
