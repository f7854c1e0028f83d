"""The relative frequencies are the maximum even if some counts or probabilities are zero."""

from derivekit import Product, Sum, Writer, derivation, exp
from derivekit.library.categorical.counts import (
    K,
    N,
    adds_to_one,
    estimate,
    i,
    n,
    theta,
    theta_hat,
    total,
)
from derivekit.library.categorical.log_likelihood import likelihood_in_counts


@derivation("The maximum likelihood estimate")
def categorical_mle(d: Writer) -> None:
    d.assume(adds_to_one, total, estimate)
    d.say(
        r"A count of zero puts $\hat{\theta}_i = n_i / N$ on the edge of the simplex, where logs "
        r"fail, so we bound each factor of the likelihood itself, with $0^0 = 1$. If $n_i > 0$, "
        r"raise $t \le e^{t - 1}$ to the power $n_i$ at $t = \theta_i / \hat{\theta}_i$. If "
        r"$n_i = 0$, the factor is $1 \le e^{N \theta_i}$. One bound covers both cases."
    )
    likelihood = likelihood_in_counts.statement.children[1]
    best = Product(theta_hat[i] ** n[i], (i, 1, K))
    c = d.calc(likelihood)
    c.at_most(
        Product(theta_hat[i] ** n[i] * exp(N * theta[i] - n[i]), (i, 1, K)),
        because="bound each factor",
    )
    c.equals(
        best * exp(Sum(N * theta[i] - n[i], (i, 1, K))),
        because="split the product",
        gap=True,
    )
    c.equals(best, because="the exponent is $N - N = 0$")
    d.maximum(likelihood, at={theta[i]: theta_hat[i]}, using=c)
