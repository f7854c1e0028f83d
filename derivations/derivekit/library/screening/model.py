"""A condition D of prevalence r, and a test with sensitivity s and false positive rate f."""

from derivekit import Eq, P, Term, complement, event, independent, model, real

D, T_1, T_2 = event("D T_1 T_2")
r, s, f = real("r s f", between=(0, 1))


def accuracy(test: Term) -> Term:
    return model(Eq(P(test, given=D), s), Eq(P(test, given=complement(D)), f))


prevalence = Eq(P(D), r)
separate_errors = model(independent(T_1, T_2, given=D), independent(T_1, T_2, given=complement(D)))
