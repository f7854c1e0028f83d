"""m examples, each with n features x_ij in 1, …, s and a label y_i that is 0 or 1.

The label is 0 with probability θ_0, and φ_cjk is the probability that feature j has the value k
in class c. N_c and N_cjk count the examples of class c, and those among them with that value.
"""

from derivekit import (
    Eq,
    Sum,
    definition,
    function,
    indicator,
    indices,
    integer,
    log,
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
N = sequence("N")
ell = sequence("ell")
D = real(r"\mathcal{D}")
p = function("p")

in_class, has_value = indicator(Eq(y[i], c)), indicator(Eq(x[i, j], k))
class_count = definition(N[c], Sum(in_class, (i, 1, m)))
value_count = definition(N[c, j, k], Sum(in_class * has_value, (i, 1, m)))
COUNTS = (class_count, value_count)

last_probability = 1 - Sum(phi[c, j, l], (l, 1, s - 1))
feature_terms = definition(
    ell[c, j],
    Sum(N[c, j, l] * log(phi[c, j, l]), (l, 1, s - 1)) + N[c, j, s] * log(last_probability),
)
