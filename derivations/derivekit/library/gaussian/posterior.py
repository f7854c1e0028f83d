"""With two classes, the posterior is the logistic function of the difference of the scores."""

from derivekit import Eq, Writer, as_ratio, derivation, exp, marginalise
from derivekit.library.gaussian.score import TWO_CLASSES, c, g, p, score, x, y


@derivation("The posterior from two scores")
def posterior_from_scores(d: Writer) -> None:
    d.assume(TWO_CLASSES, score)
    posterior = d.calc(p(Eq(y, 1), given=x))
    posterior.by(as_ratio(), marginalise(y, c, joint=True), because="Bayes’ rule", gap=True)
    posterior.equals(exp(g[1]) / (exp(g[1]) + exp(g[2])), because="definition of the scores")
    posterior.equals(1 / (1 + exp(g[2] - g[1])), because="divide above and below by $e^{g_1}$")
