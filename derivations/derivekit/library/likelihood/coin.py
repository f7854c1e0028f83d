"""A coin with probability θ of heads shows N_1 heads and N_0 tails."""

from derivekit import definition, function, log, real

N_1, N_0 = real("N_1 N_0", at_least=1)
theta = real("theta", between=(0, 1))
L, ell = function("L ell")

likelihood = definition(L(theta), theta**N_1 * (1 - theta) ** N_0)
log_likelihood = definition(ell(theta), log(L(theta)))
