"""The posterior probability of class 0 for a new example z."""

from derivekit import (
    Bernoulli,
    Categorical,
    Eq,
    P,
    Product,
    Writer,
    bayes,
    derivation,
    dots,
    factorise,
    follows,
    marginalise,
    model,
    real,
    sequence,
)
from derivekit.library.naive_bayes.model import c, j, k, n, p, s, theta_0

y = real("y")
z, u, v = sequence("z u v")
phi = sequence("phi", at_least=0)
NEW_EXAMPLE = model(
    follows(y, Bernoulli(1 - theta_0)),
    follows(z[j], Categorical(dots(phi[y, j, k], (k, 1, s))), (j, 1, n), given=y),
)


@derivation("Classifying with naive Bayes")
def classification(d: Writer) -> None:
    d.assume(NEW_EXAMPLE)
    d.say(
        rf"With $\phi_{{cjk}} \ge 0$, the new example and its label follow the same model: "
        f"$${NEW_EXAMPLE}.$$ In the two classes, its values have the probabilities"
    )
    d.define(u[j], phi[0, j, z[j]])
    d.define(v[j], phi[1, j, z[j]])
    new = z[1:n]
    posterior = d.calc(P(Eq(y, 0), given=new))
    posterior.by(bayes(), gap=True)
    posterior.by(marginalise(y, c), on=p(new))
    posterior.by(factorise())
    zero, one = theta_0 * Product(u[j], (j, 1, n)), (1 - theta_0) * Product(v[j], (j, 1, n))
    posterior.equals(zero / (zero + one), because="the model")
