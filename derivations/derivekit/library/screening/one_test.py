"""The probability of the condition after one positive test."""

from derivekit import P, Writer, bayes, derivation, known_moments, marginalise
from derivekit.library.screening.model import T_1, D, accuracy, prevalence


@derivation("One positive test")
def one_test(d: Writer) -> None:
    d.assume(prevalence, accuracy(T_1))
    d.say("Turn the conditional round, and split the positive results into true and false.")
    c = d.calc(P(D, given=T_1))
    c.by(bayes())
    c.by(marginalise(D), on=P(T_1), gap=True)
    c.by(known_moments())
