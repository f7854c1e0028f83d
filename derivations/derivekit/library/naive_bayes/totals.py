"""The counts of the classes add up to m, and those of one feature's values to N_c."""

from derivekit import Eq, Sum, Writer, derivation, indicator
from derivekit.library.naive_bayes.model import COUNTS, N, c, i, j, k, m, s, x, y


@derivation("The counts add up")
def counts_add_up(d: Writer) -> object:
    d.assume(*COUNTS)
    d.say("Each example has exactly one label, and each of its features exactly one value.")
    labels = d.calc(N[0] + N[1])
    labels.equals(
        Sum(indicator(Eq(y[i], 0)) + indicator(Eq(y[i], 1)), (i, 1, m)),
        because="definition of the counts",
    )
    labels.equals(m, because="every term is $1$")
    values = d.calc(Sum(N[c, j, k], (k, 1, s)))
    values.equals(
        Sum(indicator(Eq(y[i], c)) * Sum(indicator(Eq(x[i, j], k)), (k, 1, s)), (i, 1, m)),
        because="swap the sums",
        gap=True,
    )
    values.equals(N[c], because="the inner sum is $1$")
    return labels, values
