"""The probability of the whole data set, with indicators to pick out each example's factors."""

from derivekit import Eq, Product, Writer, densities, derivation, factorise, indicator
from derivekit.library.naive_bayes.model import (
    EXAMPLES,
    D,
    c,
    data,
    every_probability,
    has_value,
    i,
    in_class,
    j,
    k,
    m,
    p,
    phi,
    theta_0,
    y,
)

labels = Product(
    theta_0 ** indicator(Eq(y[i], 0)) * (1 - theta_0) ** indicator(Eq(y[i], 1)), (i, 1, m)
)
one_factor = phi[c, j, k] ** (in_class * has_value)


@derivation("The naive Bayes joint probability")
def naive_bayes_joint(d: Writer) -> None:
    d.assume(EXAMPLES, data)
    d.say(
        "The examples are independent, and the naive Bayes assumption makes the features of one "
        "example independent given its label, so we multiply over both. An indicator in the "
        "exponent keeps a factor when it is $1$, and turns it into $1$ when it is $0$."
    )
    joint = d.calc(p(D))
    joint.by(factorise(), gap=True)
    joint.by(densities())
    joint.equals(
        labels * Product(one_factor, *every_probability, (i, 1, m)),
        because="indicators for the label too",
    )
