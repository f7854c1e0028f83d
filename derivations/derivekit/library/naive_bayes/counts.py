"""For maximising, the counts may be any positive numbers that have the right totals."""

from derivekit import Eq, ForAll, Sum, oo, sequence
from derivekit.library.naive_bayes.model import c, j, l, m, s

N = sequence("N", above=0)
class_size = Eq(Sum(N[c, j, l], (l, 1, s)), N[c])
TOTALS = (Eq(N[0] + N[1], m), ForAll(class_size, (j, -oo, oo), (c, -oo, oo)))
