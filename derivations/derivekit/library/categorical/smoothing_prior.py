"""Laplace smoothing is the posterior mean under a symmetric Dirichlet prior."""

from derivekit import Dirichlet, SimplexIntegral, Sum, Writer, cite, derivation, integer, sequence
from derivekit.library.categorical.counts import K, N, i, n, theta, total
from derivekit.library.categorical.dirichlet_mean import dirichlet_mean
from derivekit.library.categorical.smoothing import k, smoothed, smoothing

j = integer("j", between=(1, K))
updated = sequence("alpha")


@derivation("Smoothing as a Dirichlet prior")
def smoothing_is_posterior_mean(d: Writer) -> None:
    d.assume(total, smoothing)
    d.say(
        r"A Dirichlet prior with all its parameters equal to $k$ is proportional to "
        r"$\prod_i \theta_i^{k - 1}$. Multiplying by the likelihood adds $n_i$ to each exponent, "
        "so the posterior is the Dirichlet distribution with the parameters"
    )
    d.define(updated[i], n[i] + k)
    d.say(r"Its mean, over the simplex $\Delta_K$, is the smoothed estimate.")
    c = d.calc(SimplexIntegral(theta[j] * Dirichlet(theta, given=updated), theta, K))
    c.equals(updated[j] / Sum(updated[i], (i, 1, K)), using=cite(dirichlet_mean, alpha=updated))
    c.equals((n[j] + k) / (N + k * K), because="put in the parameters", gap=True)
    c.equals(smoothed[j], because=r"definition of $\tilde{\theta}_j$")
