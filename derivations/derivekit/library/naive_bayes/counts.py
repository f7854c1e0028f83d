"""The notation for maximising, in which the counts are any positive numbers."""

from derivekit import Sum, definition, log, positive, real, sequence
from derivekit.library.naive_bayes.model import c, j, l, s, theta_0

N_0, N_1 = positive("N_0 N_1")
N = sequence("N", above=0)
m = real("m")

all_examples = definition(m, N_0 + N_1)
class_size = definition(N[c], Sum(N[c, j, l], (l, 1, s)))
label_terms = N_0 * log(theta_0) + N_1 * log(1 - theta_0)
