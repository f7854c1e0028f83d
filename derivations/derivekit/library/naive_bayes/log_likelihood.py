"""The log-likelihood splits into one part for the label and one for each class and feature."""

from derivekit import Sum, Writer, cite, derivation, log
from derivekit.library.naive_bayes.joint import NAIVE_BAYES
from derivekit.library.naive_bayes.likelihood import every_probability, naive_bayes_likelihood
from derivekit.library.naive_bayes.model import (
    COUNTS,
    D,
    N,
    c,
    ell,
    feature_terms,
    j,
    k,
    n,
    p,
    phi,
    theta_0,
)


@derivation("The naive Bayes log-likelihood")
def naive_bayes_log_likelihood(d: Writer) -> None:
    d.assume(*NAIVE_BAYES, *COUNTS)
    d.say(
        "With its last probability written as one minus the others, feature $j$ of class $c$ gives"
    )
    d.define(feature_terms)
    d.say("The logarithm turns the products into sums of such terms.")
    label_terms = N[0] * log(theta_0) + N[1] * log(1 - theta_0)
    total = d.calc(log(p(D)))
    total.equals(
        label_terms + Sum(N[c, j, k] * log(phi[c, j, k]), *every_probability),
        because="laws of logarithms",
        using=cite(naive_bayes_likelihood),
        gap=True,
    )
    total.equals(
        label_terms + Sum(ell[c, j], (c, 0, 1), (j, 1, n)), because="separate the term $k = s$"
    )
