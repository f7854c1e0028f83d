"""The probability of the counts, which is proportional to that of the sequence."""

from derivekit import Writer, densities, derivation
from derivekit.library.categorical.likelihood import categorical_likelihood
from derivekit.library.categorical.model import MODEL, D, counts, p, theta


@derivation("The multinomial likelihood")
def multinomial_likelihood(d: Writer) -> object:
    d.assume(*MODEL)
    d.say(
        r"All sequences with the counts $\mathbf{N} = (N_1, \dots, N_K)$ are equally probable, so "
        "we multiply by how many there are: the $N!$ orderings of the draws, divided by the "
        "$N_k!$ orderings within each outcome. This is the multinomial distribution."
    )
    c = d.calc(p(counts, given=theta))
    result = c.by(densities(), because="add up the sequences with these counts", gap=True)
    c.proportional_to(
        p(D, given=theta),
        theta,
        because=r"the coefficient is free of $\boldsymbol{\theta}$",
        using=categorical_likelihood,
    )
    return result
