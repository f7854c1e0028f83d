"""The probability of the counts, which is proportional to that of the sequence."""

from derivekit import Product, Writer, cite, derivation, factorial, unfold
from derivekit.library.categorical.likelihood import categorical_likelihood
from derivekit.library.categorical.model import DATA, D, K, N, counts, k, p, theta


@derivation("The multinomial likelihood")
def multinomial_likelihood(d: Writer) -> object:
    d.assume(*DATA)
    orderings = factorial(N) / Product(factorial(counts[k]), (k, 1, K))
    d.say(
        r"All sequences with the counts $\mathbf{N} = (N_1, \dots, N_K)$ are equally probable, so "
        "we multiply by how many there are: the $N!$ orderings of the draws, divided by the "
        "$N_k!$ orderings within each outcome."
    )
    of_counts = d.define(p(counts, given=theta), orderings * p(D, given=theta))
    d.say("Putting in the probability of the sequence gives the multinomial distribution.")
    c = d.calc(of_counts)
    result = c.by(
        unfold(of_counts),
        cite(categorical_likelihood),
        because="the probability of the sequence",
        gap=True,
    )
    c.proportional_to(
        Product(theta[k] ** counts[k], (k, 1, K)),
        theta,
        because=r"the coefficient is free of $\boldsymbol{\theta}$",
    )
    return result
