"""A coin with probability θ of heads shows h heads and t tails."""

from derivekit import definition, function, integer, log, real

h, t = integer("h t", at_least=1)
theta = real("theta", between=(0, 1))
L, ell = function("L ell")

likelihood = definition(L(theta), theta**h * (1 - theta) ** t)
log_likelihood = definition(ell(theta), log(L(theta)))
