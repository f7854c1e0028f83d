"""The joint probability depends on the data only through counts."""

from derivekit import Product, Writer, count_indicators, derivation
from derivekit.library.naive_bayes.joint import labels, naive_bayes_joint, one_factor
from derivekit.library.naive_bayes.model import MODEL, D, every_probability, i, m, p


@derivation("The naive Bayes likelihood, in counts")
def naive_bayes_likelihood(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("Move the product over the examples inside the others.")
    joint = d.calc(p(D))
    joint.equals(
        labels * Product(one_factor, (i, 1, m), *every_probability),
        because="reorder the factors",
        using=naive_bayes_joint,
        gap=True,
    )
    joint.by(count_indicators(), because="add the exponents over $i$")
