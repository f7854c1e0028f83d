"""Data x with a density p(x | θ) that is positive, and smooth in θ."""

from derivekit import (
    Derivative,
    Var,
    definition,
    function,
    log,
    model,
    random_variable,
    real,
    regular,
)

x = random_variable("x")
theta, S = real("theta S")
p, information = function(r"p \mathcal{I}")

density = p(x, given=theta)
REGULAR = model(density > 0, regular)
score = definition(S, Derivative(log(density), theta))
fisher_information = definition(information(theta), Var(S))
