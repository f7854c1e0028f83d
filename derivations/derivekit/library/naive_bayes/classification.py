"""The posterior probability of class 0 for a new example z."""

from derivekit import Eq, Product, Writer, definition, derivation, real, sequence, unfold
from derivekit.library.naive_bayes.model import j, n, p, theta_0

y, z = real("y z")
u, v = sequence("u v", at_least=0, at_most=1)
zero, one = p(z, Eq(y, 0)), p(z, Eq(y, 1))


@derivation("Classifying with naive Bayes")
def classification(d: Writer) -> None:
    d.say(
        r"Let $u_j = \phi_{0jk}$ and $v_j = \phi_{1jk}$ at the value $k = z_j$ of the new example. "
        "Together with each label, it has the probabilities"
    )
    d.define(zero, theta_0 * Product(u[j], (j, 1, n)))
    d.define(one, (1 - theta_0) * Product(v[j], (j, 1, n)))
    d.assume(definition(p(z), zero + one), p(z) > 0, definition(p(Eq(y, 0), given=z), zero / p(z)))
    d.say(
        "Provided that $p(z) > 0$, where $p(z) = p(z, y = 0) + p(z, y = 1)$, class $0$ has the "
        "posterior probability"
    )
    posterior = d.calc(p(Eq(y, 0), given=z))
    posterior.by(unfold(), because="Bayes’ rule", gap=True)
    posterior.by(unfold(p(z)), because="the sum rule")
