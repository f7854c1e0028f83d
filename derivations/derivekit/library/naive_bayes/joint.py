"""The probability of the whole data set, with indicators to pick out each example's factors."""

from derivekit import Eq, Product, Writer, definition, derivation, indicator, unfold
from derivekit.library.naive_bayes.model import (
    D,
    c,
    has_value,
    i,
    in_class,
    j,
    k,
    m,
    n,
    p,
    phi,
    s,
    theta_0,
    x,
    y,
)

one_label = theta_0 ** indicator(Eq(y[i], 0)) * (1 - theta_0) ** indicator(Eq(y[i], 1))
one_feature = Product(phi[c, j, k] ** (in_class * has_value), (k, 1, s), (c, 0, 1))

NAIVE_BAYES = (
    definition(p(y[i]), one_label),
    definition(p(x[i, j], given=y[i]), one_feature),
    definition(p(D), Product(p(y[i]) * Product(p(x[i, j], given=y[i]), (j, 1, n)), (i, 1, m))),
)


@derivation("The naive Bayes joint probability")
def naive_bayes_joint(d: Writer) -> None:
    label, feature, data = NAIVE_BAYES
    d.say(
        "An indicator in the exponent keeps a factor when it is $1$, and turns it into $1$ when it "
        "is $0$. So one label, and one feature given its label, have the probabilities"
    )
    d.define(label)
    d.define(feature)
    d.say(
        "The examples are independent, and the naive Bayes assumption makes the features of one "
        "example independent given its label. So we multiply over both."
    )
    d.assume(data)
    joint = d.calc(p(D))
    joint.by(unfold(), because="independence", gap=True)
    joint.by(unfold(), because="put in both probabilities")
