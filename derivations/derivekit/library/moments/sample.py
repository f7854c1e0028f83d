"""N independent copies X_n, of which only the mean μ and the variance σ² are known."""

from derivekit import (
    E,
    Eq,
    Sum,
    Var,
    definition,
    iid,
    indices,
    integer,
    model,
    positive,
    random_sequence,
    real,
)

N = integer("N", at_least=1)
n = indices("n")
X = random_sequence("X")
mu, X_bar, variance_hat = real("mu X_bar sigma_hat^2")
variance = positive("sigma^2")

SAMPLE = model(iid(X[n]), Eq(E[X[n]], mu), Eq(Var(X[n]), variance))
sample_mean = definition(X_bar, 1 / N * Sum(X[n], (n, 1, N)))
sample_variance = definition(variance_hat, 1 / N * Sum((X[n] - X_bar) ** 2, (n, 1, N)))
