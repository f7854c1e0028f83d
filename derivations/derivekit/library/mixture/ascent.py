"""The log-likelihood gains at least as much as Q does, so a round of EM cannot lower it."""

from derivekit import Eq, P, Sum, Term, Writer, derivation, log, sequence, simplex
from derivekit.library.mixture.model import MIXTURE, K, N, ell, k, log_likelihood, m, n, p, x, z

r, r_new, mu_new = sequence(r"r r' \mu'")
pi_new = simplex(r"\pi'", K)
new = (pi_new, mu_new)


def total(each: Term) -> Term:
    return Sum(each, (k, 1, K), (n, 1, N))


@derivation("The likelihood cannot fall")
def ascent(d: Writer) -> None:
    component = Eq(z[n], k)
    joint, new_joint = p(x[n], component), p(x[n], component, given=new)
    d.assume(MIXTURE, log_likelihood, mu_new[k, m] > 0, mu_new[k, m] < 1)
    d.say(r"A prime marks the new parameters. Both $Q$ and $Q'$ use the old responsibilities.")
    ell_new = d.define(r"\ell'", Sum(log(p(x[n], given=new)), (n, 1, N)))
    d.define(r[n, k], P(component, given=x[n]))
    d.define(r_new[n, k], P(component, given=(x[n], *new)))
    Q = d.define("Q", total(r[n, k] * log(joint)))
    Q_new = d.define("Q'", total(r[n, k] * log(new_joint)))

    d.say("For each vector, the next sum is minus a divergence, so it is at most zero.")
    shift = total(r[n, k] * log(r_new[n, k] / r[n, k]))
    bound = d.calc(shift)
    bound.at_most(total(r_new[n, k] - r[n, k]), because=r"$\log t \le t - 1$")
    bound.equals(0, because="both add up to one over $k$")

    d.say(r"The M step makes $Q' \ge Q$, since it maximises $Q$. Now compare the two gains.")
    c = d.calc(ell_new - ell)
    c.equals(total(r[n, k] * log(p(x[n], given=new) / p(x[n]))), because=r"$\sum_k r_{nk} = 1$")
    c.equals(
        total(r[n, k] * log(new_joint * r[n, k] / (joint * r_new[n, k]))),
        because=r"$p(\mathbf{x}_n) = p(\mathbf{x}_n, z_n = k) / r_{nk}$",
        gap=True,
    )
    c.equals(Q_new - Q - shift, because="laws of logarithms")
    c.at_least(Q_new - Q, using=bound)
    d.assume(Q_new >= Q)
    c.at_least(0, because="the M step")
