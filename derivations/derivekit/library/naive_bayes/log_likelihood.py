"""The log-likelihood splits into one part for the label and one for each class and feature."""

from derivekit import (
    Sum,
    Writer,
    cite,
    definition,
    derivation,
    eliminate,
    expand_log,
    fold,
    log,
    sequence,
    unfold,
)
from derivekit.library.naive_bayes.likelihood import naive_bayes_likelihood
from derivekit.library.naive_bayes.model import MODEL, D, N, c, ell, j, k, l, p, phi, s

log_likelihood = definition(ell, log(p(D)))
piece = sequence("ell")[c, j]
last_probability = 1 - Sum(phi[c, j, l], (l, 1, s - 1))
feature_terms = definition(
    piece, Sum(N[c, j, k] * log(phi[c, j, k]), (k, 1, s - 1)) + N[c, j, s] * log(last_probability)
)


@derivation("The naive Bayes log-likelihood")
def naive_bayes_log_likelihood(d: Writer) -> None:
    d.assume(*MODEL, log_likelihood)
    d.say(r"Here $p(\mathcal{D}) > 0$, and the logarithm turns its products into sums.")
    total = d.calc(ell)
    total.by(unfold(ell), cite(naive_bayes_likelihood), gap=True)
    total.by(expand_log())


@derivation("The log-likelihood in the free parameters")
def in_free_parameters(d: Writer) -> None:
    d.assume(*MODEL, log_likelihood)
    d.say(
        "With its last probability written as one minus the others, feature $j$ of class $c$ gives"
    )
    d.define(feature_terms)
    d.calc(ell).by(
        cite(naive_bayes_log_likelihood),
        eliminate(phi[c, j, s], l),
        fold(piece),
        because=r"eliminate $\phi_{cjs}$",
    )
