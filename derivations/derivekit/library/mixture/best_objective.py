"""No parameters give a larger Q than those of the M step."""

from derivekit import Sum, Writer, derivation, log
from derivekit.library.mixture.model import K, M, N, k, m, mu, pi
from derivekit.library.mixture.objective import (
    M_STEP,
    Q,
    objective,
    over_components,
    over_features,
    size,
)
from derivekit.library.mixture.updates import means, mu_hat, pi_hat, weights


@derivation("The M step is the maximum")
def best_objective(d: Writer) -> None:
    d.assume(M_STEP, weights, means, mu_hat[k, m] > 0, mu_hat[k, m] < 1)
    share, on, off = pi[k] / pi_hat[k], mu[k, m] / mu_hat[k, m], (1 - mu[k, m]) / (1 - mu_hat[k, m])
    d.say("Compare any other parameters with the stationary point, the weights first.")
    A = d.define("A", over_components(log(share)))
    a = d.calc(A)
    a.at_most(over_components(share - 1), because=r"$\log t \le t - 1$", gap=True)
    a.equals(Sum(N * pi[k] - size[k], (k, 1, K)), because=r"$N_k / \hat{\pi}_k = N$")
    a.equals(0, because="both parts add up to $N$")

    d.say("The means go the same way.")
    B = d.define("B", over_features(log(on), log(off)))
    b = d.calc(B)
    b.at_most(over_features(on - 1, off - 1), because=r"$\log t \le t - 1$")
    each = size[k] * mu[k, m] + size[k] * (1 - mu[k, m]) - size[k]
    b.equals(Sum(each, (m, 1, M), (k, 1, K)), because=r"$\hat{\mu}_{km} = S_{km} / N_k$")
    b.equals(0, because="every term is zero")

    d.say(r"Let $\hat{Q}$ be the value of $Q$ at the stationary point.")
    logs = log(mu_hat[k, m]), log(1 - mu_hat[k, m])
    best = d.define("Q_hat", over_components(log(pi_hat[k])) + over_features(*logs))
    c = d.calc(Q - best)
    c.equals(A + B, because="laws of logarithms", using=objective)
    c.at_most(0, using=[a, b])
