"""The posterior density is largest at (α_k + N_k − 1) / (α_0 + N − K)."""

from derivekit import ForAll, Sum, Writer, definition, derivation, log, sequence
from derivekit.library.categorical.model import BAYES, Dir, K, N, alpha, alpha_0, counts, k, theta

mode = sequence("theta_hat")
power, all_powers = alpha[k] + counts[k] - 1, alpha_0 + N - K
candidate = definition(mode[k], power / all_powers)


@derivation("The posterior mode")
def posterior_mode(d: Writer) -> None:
    d.assume(*BAYES, ForAll(alpha[k] + counts[k] > 1, (k, 1, K)))
    updated = alpha.vector + counts.vector
    d.say(
        r"Suppose that every $\alpha_k + N_k > 1$, which makes $\alpha_0 + N - K > 0$. The "
        "candidate shares out the exponents:"
    )
    d.define(candidate)
    d.say(r"Compare the posterior density at any $\boldsymbol{\theta}$ with that at the candidate.")
    c = d.calc(log(Dir(theta, given=updated) / Dir(mode, given=updated)))
    c.equals(Sum(power * log(theta[k] / mode[k]), (k, 1, K)), because="the normaliser cancels")
    c.at_most(
        Sum(power * (theta[k] / mode[k] - 1), (k, 1, K)), because=r"$\log t \le t - 1$", gap=True
    )
    c.equals(
        all_powers * Sum(theta[k] - mode[k], (k, 1, K)), because=r"definition of $\hat{\theta}_k$"
    )
    c.equals(0, because="both points add up to one")
    d.maximum(Dir(theta, given=updated), at={theta[k]: mode[k]}, using=c)
