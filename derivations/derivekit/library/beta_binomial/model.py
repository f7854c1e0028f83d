"""Of N tokens, N_1 are "no", each with probability θ. The prior has mean n_1, concentration β."""

from derivekit import (
    Integral,
    Product,
    Term,
    beta,
    definition,
    function,
    indices,
    integer,
    positive,
    real,
    term,
)

N = integer("N", at_least=0)
N_1 = integer("N_1", between=(0, N))
concentration = positive("beta")
theta, n_1 = real("theta n_1", between=(0, 1))
n_2, N_2, no, D = real(r"n_2 N_2 no \mathcal{D}")
i = indices("i")
p = function("p")

prior_no, prior_yes = concentration * n_1, concentration * n_2
all_no, all_yes = prior_no + N_1, prior_yes + N_2


def kernel(a: Term, b: Term) -> Term:
    """The integrand of B(a, b)."""
    return term(theta ** (a - 1) * (1 - theta) ** (b - 1))


def rising(start: Term, count: Term) -> Term:
    """`count` factors that go up in ones from `start`."""
    return Product(start + i, (i, 0, count - 1))


COMPLEMENTS = (definition(n_2, 1 - n_1), definition(N_2, N - N_1))
prior = definition(p(theta), kernel(prior_no, prior_yes) / beta(prior_no, prior_yes))
likelihood = definition(p(D, given=theta), theta**N_1 * (1 - theta) ** N_2)
marginal = definition(p(D), Integral(p(D, given=theta) * p(theta), (theta, 0, 1)))

MODEL = (*COMPLEMENTS, prior, likelihood, marginal)
