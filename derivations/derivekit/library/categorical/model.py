"""N draws x_n from the outcomes 1, …, K, which have probabilities θ_k and a Dirichlet prior."""

from derivekit import (
    Categorical,
    Dirichlet,
    Eq,
    Sum,
    definition,
    follows,
    function,
    indicator,
    indices,
    integer,
    model,
    real,
    sequence,
    simplex,
)

K, N = integer("K N", at_least=1)
k, n = indices("k n")
j = integer("j", between=(1, K))
x, counts = sequence("x N")
theta = simplex("theta", K)
alpha = sequence("alpha", above=0)
alpha_0, D = real(r"alpha_0 \mathcal{D}")
p = function("p")

DRAWS = model(follows(theta, Dirichlet(alpha)), follows(x[n], Categorical(theta), given=theta))
data = definition(D, x[1:N])
is_k = indicator(Eq(x[n], k))
counting = definition(counts[k], Sum(is_k, (n, 1, N)))
strength = definition(alpha_0, Sum(alpha[k], (k, 1, K)))

MODEL = (DRAWS, data, counting, strength)
