"""What the M step maximises: the log joint, averaged with responsibilities that are held fixed."""

from derivekit import (
    Eq,
    Sum,
    Term,
    Writer,
    definition,
    densities,
    derivation,
    expand_log,
    factorise,
    log,
    model,
    real,
    sequence,
    simplex,
    term,
    unfold,
)
from derivekit.library.mixture.model import MIXTURE, K, M, N, k, m, mu, n, p, pi, x, z

r = simplex("r", K)
Q = real("Q")
size, ones = sequence("N S")

expected_joint = definition(Q, Sum(r[n, k] * log(p(x[n], Eq(z[n], k))), (k, 1, K), (n, 1, N)))
total_size = definition(size[k], Sum(r[n, k], (n, 1, N)))
total_ones = definition(ones[k, m], Sum(r[n, k] * x[n, m], (n, 1, N)))
M_STEP = model(MIXTURE, expected_joint, total_size, total_ones)


def over_components(of: Term) -> Term:
    return Sum(size[k] * of, (k, 1, K))


def for_one_feature(on: Term, off: Term) -> Term:
    return term(ones[k, m] * on + (size[k] - ones[k, m]) * off)


def over_features(on: Term, off: Term) -> Term:
    return Sum(for_one_feature(on, off), (m, 1, M), (k, 1, K))


@derivation("The objective of the M step")
def objective(d: Writer) -> None:
    d.assume(M_STEP)
    d.say("With the component given, the logarithm meets a product, and the parameters separate.")
    c = d.calc(Q)
    c.by(unfold(), factorise(), densities(), because="the product rule; the model")
    c.by(expand_log(), gap=True)
    c.equals(
        over_components(log(pi[k])) + over_features(log(mu[k, m]), log(1 - mu[k, m])),
        because="do the sums over $n$",
    )
