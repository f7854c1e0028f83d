"""The relative frequencies are the maximum even if some counts or probabilities are zero."""

from derivekit import Eq, Product, Sum, Writer, definition, derivation, exp, sequence, unfold
from derivekit.library.categorical.counts import K, L, N, estimate, i, n, theta_hat, total

theta = sequence("theta", at_least=0)


@derivation("The maximum likelihood estimate")
def categorical_mle(d: Writer) -> None:
    d.assume(Eq(Sum(theta[i], (i, 1, K)), 1), total, estimate)
    d.assume(definition(L(theta), Product(theta[i] ** n[i], (i, 1, K))))
    d.say(
        r"A count of zero puts $\hat{\theta}_i = n_i / N$ on the edge of the simplex, where logs "
        r"fail, so we bound each factor of the likelihood itself, with $0^0 = 1$. If $n_i > 0$, "
        r"raise $t \le e^{t - 1}$ to the power $n_i$ at $t = \theta_i / \hat{\theta}_i$. If "
        r"$n_i = 0$, the factor is $1 \le e^{N \theta_i}$. One bound covers both cases."
    )
    c = d.calc(L(theta))
    c.by(unfold(), because="the likelihood")
    c.at_most(
        Product(theta_hat[i] ** n[i] * exp(N * theta[i] - n[i]), (i, 1, K)),
        because="bound each factor",
    )
    c.equals(
        L(theta_hat) * exp(Sum(N * theta[i] - n[i], (i, 1, K))),
        because="split the product",
        gap=True,
    )
    c.equals(L(theta_hat), because="the exponent is $N - N = 0$")
    d.maximum(L(theta), at={theta[i]: theta_hat[i]}, using=c)
