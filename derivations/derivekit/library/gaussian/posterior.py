"""With two classes, the posterior is the logistic function of the difference of the scores."""

from derivekit import Eq, Writer, definition, derivation, exp, function, real, unfold
from derivekit.library.gaussian.score import g, x

y = real("y")
P = function("p")
bayes_rule = definition(P(Eq(y, 1), given=x), exp(g[1]) / (exp(g[1]) + exp(g[2])))


@derivation("The posterior from two scores")
def posterior_from_scores(d: Writer) -> None:
    d.assume(bayes_rule)
    c = d.calc(P(Eq(y, 1), given=x))
    c.by(unfold(), because="Bayes’ rule", gap=True)
    c.equals(1 / (1 + exp(g[2] - g[1])), because="divide above and below by $e^{g_1}$")
