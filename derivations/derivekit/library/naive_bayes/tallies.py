"""The counts, and the share of class 0, as results that a data set can be put into."""

from derivekit import Eq, Sum, Writer, all_of, derivation, indicator
from derivekit.library.naive_bayes.model import (
    N,
    c,
    class_count,
    class_share,
    i,
    j,
    k,
    m,
    value_count,
    x,
    y,
)


@derivation("The counts")
def value_counts(d: Writer) -> None:
    d.define(class_count, because="the examples of class $c$")
    count = d.calc(d.define(value_count, because="those of them whose feature $j$ is $k$"))
    both = indicator(all_of(Eq(y[i], c), Eq(x[i, j], k)))
    count.equals(Sum(both, (i, 1, m)), because="both indicators must be $1$")


@derivation("The share of class 0")
def share_of_class(d: Writer) -> None:
    d.assume(class_count)
    d.say(f"Count the examples of each class, ${class_count}$, and take the share of class $0$.")
    d.calc(d.define(class_share)).equals(N[0] / (N[0] + N[1]), because="$N_0 + N_1 = m$")
