"""Data x, a hidden z with K values, and a second law q of z."""

from derivekit import Sum, definition, function, integer, log, model, random_variable, real

K = integer("K", at_least=1)
x = random_variable("x")
z = random_variable("z", integer=True, between=(1, K))
p, q = function("p q")
F = real(r"\mathcal{F}")

POSITIVE = model(p(x, z) > 0, q(z) > 0)
lower_bound = definition(F, Sum(q(z) * log(p(x, z) / q(z)), (z, 1, K)))
