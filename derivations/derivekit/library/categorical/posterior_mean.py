"""The posterior mean of θ_j is (N_j + α_j) / (N + α_0)."""

from derivekit import E, Writer, as_integral, cite, derivation, fold, split
from derivekit.library.categorical.conjugacy import dirichlet_conjugacy
from derivekit.library.categorical.dirichlet_mean import dirichlet_mean
from derivekit.library.categorical.model import MODEL, D, alpha, alpha_0, counts, j, theta
from derivekit.library.categorical.total_count import total_count


@derivation("The posterior mean")
def posterior_mean(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("The posterior is a Dirichlet distribution, so its mean has the same form.")
    c = d.calc(E(theta[j], given=D))
    c.by(as_integral())
    c.by(cite(dirichlet_conjugacy))
    c.by(cite(dirichlet_mean, alpha=counts.vector + alpha.vector), gap=True)
    c.by(split(), cite(total_count), fold(alpha_0), because="the counts add up to $N$")
