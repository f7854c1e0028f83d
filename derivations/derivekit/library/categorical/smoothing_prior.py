"""Laplace smoothing is the posterior mean under a symmetric Dirichlet prior."""

from derivekit import (
    Categorical,
    Dirichlet,
    E,
    Sum,
    Writer,
    as_integral,
    bayes,
    cite,
    count_indicators,
    densities,
    derivation,
    dots,
    factorise,
    follows,
    integer,
    model,
    recognise,
    simplex,
    swap,
)
from derivekit.library.categorical.counts import K, N, counting, i, n, p, r, x
from derivekit.library.categorical.smoothing import k, smoothed, smoothing

j = integer("j", between=(1, K))
theta = simplex("theta", K)
WITH_PRIOR = model(
    follows(theta, Dirichlet(dots(k, (i, 1, K)))),
    follows(x[r], Categorical(dots(theta[i], (i, 1, K))), (r, 1, N), given=theta),
)


@derivation("Smoothing as a Dirichlet prior")
def smoothing_is_posterior_mean(d: Writer) -> None:
    d.assume(WITH_PRIOR, counting, smoothing)
    d.say(
        rf"Take every $\theta_i > 0$, under a symmetric Dirichlet prior: $${WITH_PRIOR}.$$ "
        "The likelihood adds $n_i$ to each exponent of the prior."
    )
    posterior = d.calc(p(theta, given=x[1:N]))
    posterior.by(bayes())
    posterior.by(
        factorise(),
        densities(),
        swap(),
        count_indicators(),
        on=p(x[1:N], given=theta) * p(theta),
        because="the likelihood and the prior",
    )
    posterior.by(recognise(Dirichlet, theta))

    d.say(
        r"For $j = 1, \dots, K$, the posterior mean over the simplex $\Delta_K$ is "
        "the smoothed estimate."
    )
    c = d.calc(E(theta[j], given=x[1:N]))
    c.by(as_integral(), cite(posterior))
    c.equals((n[j] + k) / Sum(n[i] + k, (i, 1, K)), because="the Dirichlet mean", gap=True)
    c.equals(smoothed[j], because="the counts add up to $N$")
