"""Token x_t is 1 for "no", which has probability θ. The prior has mean n_1 and concentration β."""

from derivekit import (
    Bernoulli,
    Beta,
    Eq,
    P,
    Product,
    Sum,
    Term,
    definition,
    follows,
    function,
    indices,
    integer,
    model,
    positive,
    real,
    sequence,
)

N = integer("N", at_least=0)
concentration = positive("beta")
n_1 = real("n_1", between=(0, 1))
theta, n_2, N_1, N_2, D = real(r"theta n_2 N_1 N_2 \mathcal{D}")
i, t = indices("i t")
x = sequence("x")
p = function("p")

prior_no, prior_yes = concentration * n_1, concentration * n_2
TOKENS = model(
    follows(theta, Beta(prior_no, prior_yes)), follows(x[t], Bernoulli(theta), given=theta)
)
MODEL = (
    definition(n_2, 1 - n_1),
    TOKENS,
    definition(D, x[1:N]),
    definition(N_1, Sum(x[t], (t, 1, N))),
    definition(N_2, N - N_1),
)

all_no, all_yes = N_1 + prior_no, N_2 + prior_yes
next_is_no = P(Eq(x[N + 1], 1), given=D)


def rising(start: Term, count: Term) -> Term:
    """`count` factors that go up in ones from `start`."""
    return Product(start + i, (i, 0, count - 1))
