"""The posterior density is largest at (N_k + α_k − 1) / (N + α_0 − K)."""

from derivekit import Dirichlet, ForAll, Sum, Writer, definition, derivation, log, sequence
from derivekit.library.categorical.conjugacy import dirichlet_conjugacy
from derivekit.library.categorical.model import MODEL, D, K, N, alpha, alpha_0, counts, k, p, theta

mode = sequence("theta_hat")
power, all_powers = counts[k] + alpha[k] - 1, N + alpha_0 - K
candidate = definition(mode[k], power / all_powers)


@derivation("The posterior mode")
def posterior_mode(d: Writer) -> None:
    d.assume(*MODEL, ForAll(counts[k] + alpha[k] > 1, (k, 1, K)))
    updated = counts.vector + alpha.vector
    d.say(
        r"Suppose that every $N_k + \alpha_k > 1$, which makes $N + \alpha_0 - K > 0$. The "
        "candidate shares out the exponents:"
    )
    d.define(candidate)
    d.say(r"Compare the posterior density at any $\boldsymbol{\theta}$ with that at the candidate.")
    c = d.calc(log(Dirichlet(theta, given=updated) / Dirichlet(mode, given=updated)))
    c.equals(Sum(power * log(theta[k] / mode[k]), (k, 1, K)), because="the normaliser cancels")
    c.at_most(
        Sum(power * (theta[k] / mode[k] - 1), (k, 1, K)), because=r"$\log t \le t - 1$", gap=True
    )
    c.equals(
        all_powers * Sum(theta[k] - mode[k], (k, 1, K)), because=r"definition of $\hat{\theta}_k$"
    )
    c.equals(0, because="both points add up to one")
    d.maximum(p(theta, given=D), at={theta[k]: mode[k]}, using=[c, dirichlet_conjugacy])
