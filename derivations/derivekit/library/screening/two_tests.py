"""The probability of the condition after two positive tests."""

from derivekit import (
    P,
    Writer,
    bayes,
    cite,
    combine_powers,
    derivation,
    factorise,
    known_moments,
    marginalise,
)
from derivekit.library.screening.model import T_1, T_2, D, accuracy, prevalence, separate_errors


@derivation("Two positive tests")
def two_tests(d: Writer) -> None:
    d.assume(prevalence, accuracy(T_1), accuracy(T_2), separate_errors)
    d.say("To use the independence, first split on whether $D$ holds.")
    both = d.calc(P(T_1, T_2))
    both.by(marginalise(D))
    both.by(factorise(), gap=True)
    both.by(known_moments(), combine_powers(), because="the given values")
    c = d.calc(P(D, given=(T_1, T_2)))
    c.by(bayes())
    c.by(
        cite(both),
        factorise(),
        known_moments(),
        combine_powers(),
        because="the first term, over the total",
    )
