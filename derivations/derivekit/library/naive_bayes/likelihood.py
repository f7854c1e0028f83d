"""The joint probability depends on the data only through counts."""

from derivekit import Product, Writer, cite, derivation
from derivekit.library.naive_bayes.joint import NAIVE_BAYES, naive_bayes_joint, one_label
from derivekit.library.naive_bayes.model import (
    D,
    N,
    c,
    class_count,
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
    value_count,
)

every_probability = ((k, 1, s), (c, 0, 1), (j, 1, n))


@derivation("The naive Bayes likelihood, in counts")
def naive_bayes_likelihood(d: Writer) -> None:
    d.assume(*NAIVE_BAYES)
    d.say("Gather the factors that have the same base. Their exponents add up to the counts")
    d.define(class_count, because="the examples of class $c$")
    d.define(value_count, because="those of them whose feature $j$ is $k$")
    d.say("Move the product over the examples inside the others.")
    factor = phi[c, j, k] ** (in_class * has_value)
    joint = d.calc(p(D))
    joint.equals(
        Product(one_label, (i, 1, m)) * Product(factor, (i, 1, m), *every_probability),
        because="reorder the factors",
        using=cite(naive_bayes_joint),
        gap=True,
    )
    joint.equals(
        theta_0 ** N[0]
        * (1 - theta_0) ** N[1]
        * Product(phi[c, j, k] ** N[c, j, k], *every_probability),
        because="add the exponents over $i$",
    )
