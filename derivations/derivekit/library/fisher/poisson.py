"""N independent counts x_n from a Poisson law with rate λ."""

from derivekit import (
    Poisson,
    Sum,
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

N = integer("N", at_least=1)
n = indices("n")
x = sequence("x")
rate = positive("lambda")
x_bar = real("x_bar")
p, information = function(r"p \mathcal{I}")

COUNTS = model(follows(x[n], Poisson(rate), (n, 1, N)))
mean_count = definition(x_bar, 1 / N * Sum(x[n], (n, 1, N)))
