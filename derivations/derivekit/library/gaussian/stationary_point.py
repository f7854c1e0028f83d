"""The only stationary point: the sample mean, and the mean squared distance from it."""

from derivekit import Writer, clear_denominators, derivation, solve_for, split
from derivekit.library.gaussian.log_likelihood import gaussian_log_likelihood
from derivekit.library.gaussian.model import OBSERVATIONS, ell, log_likelihood, mu, variance


@derivation("The stationary point of the Gaussian log-likelihood")
def gaussian_stationary_point(d: Writer) -> object:
    d.assume(OBSERVATIONS, log_likelihood)
    d.say(r"Start with $\mu$, which appears only in the sum of squares.")
    e = d.stationary(ell(mu, variance), mu, using=gaussian_log_likelihood, gap=True)
    e.by(clear_denominators(), split(), because=r"$\mu$ occurs $N$ times")
    mean = e.by(solve_for(mu))

    d.say(r"Now treat $\sigma^2$ as a single variable.")
    e = d.stationary(ell(mu, variance), variance, using=gaussian_log_likelihood)
    e.by(clear_denominators())
    return mean, e.by(solve_for(variance))
