"""The posterior mean of θ_j is (α_j + N_j) / (α_0 + N)."""

from derivekit import SimplexIntegral, Writer, cite, definition, derivation, function, unfold
from derivekit.library.categorical.conjugacy import dirichlet_conjugacy
from derivekit.library.categorical.dirichlet_mean import dirichlet_mean
from derivekit.library.categorical.model import BAYES, D, K, N, alpha, alpha_0, counts, j, p, theta

E = function(r"\mathbb{E}", brackets="[]")
expectation = definition(
    E(theta[j], given=D), SimplexIntegral(theta[j] * p(theta, given=D), theta, K)
)


@derivation("The posterior mean")
def posterior_mean(d: Writer) -> None:
    d.assume(*BAYES, expectation)
    d.say("The posterior is a Dirichlet distribution, so its mean has the same form.")
    c = d.calc(E(theta[j], given=D))
    c.by(unfold(), because="definition of the mean")
    c.by(cite(dirichlet_conjugacy))
    c.by(cite(dirichlet_mean, alpha=alpha.vector + counts.vector), gap=True)
    c.equals((alpha[j] + counts[j]) / (alpha_0 + N), because="the counts add up to $N$")
