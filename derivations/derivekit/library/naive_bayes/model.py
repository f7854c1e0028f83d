"""m examples, each with n features x_ij in 1, …, s and a label y_i that is 0 or 1.

The label is 0 with probability θ_0, and φ_cjk is the probability that feature j has the value k
in class c. N_c and N_cjk count the examples of class c, and those among them with that value.
"""

from derivekit import (
    Bernoulli,
    Categorical,
    Eq,
    Sum,
    definition,
    dots,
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

m, n = integer("m n", at_least=1)
s = integer("s", at_least=2)
c = integer("c", between=(0, 1))
j = integer("j", between=(1, n))
k = integer("k", between=(1, s))
i, l = indices("i l")
x = sequence("x", integer=True, between=(1, s))
y = sequence("y", integer=True, between=(0, 1))
theta_0 = real("theta_0", between=(0, 1))
phi = simplex("phi", s)
N, phi_hat = sequence("N phi_hat")
D, ell, theta_hat = real(r"\mathcal{D} ell theta_hat_0")
p = function("p")

EXAMPLES = model(
    follows(y[i], Bernoulli(1 - theta_0), (i, 1, m)),
    follows(
        x[i, j], Categorical(dots(phi[y[i], j, k], (k, 1, s))), (i, 1, m), (j, 1, n), given=y[i]
    ),
)
data = definition(D, (y[1:m], x[1:m, 1:n]))

in_class, has_value = indicator(Eq(y[i], c)), indicator(Eq(x[i, j], k))
class_count = definition(N[c], Sum(in_class, (i, 1, m)))
value_count = definition(N[c, j, k], Sum(in_class * has_value, (i, 1, m)))
COUNTS = (class_count, value_count)
MODEL = (EXAMPLES, data, *COUNTS)
every_probability = ((k, 1, s), (c, 0, 1), (j, 1, n))

class_share = definition(theta_hat, N[0] / m)
value_share = definition(phi_hat[c, j, k], N[c, j, k] / N[c])
