"""The prior's mean is n_1, whatever its concentration."""

from derivekit import Integral, Writer, beta, cite, definition, derivation, function, unfold
from derivekit.library.beta_binomial.beta_recurrence import beta_recurrence
from derivekit.library.beta_binomial.model import MODEL, n_1, p, prior_no, prior_yes, theta

E = function(r"\mathbb{E}", brackets="[]")
first_moment = definition(E(theta), Integral(theta * p(theta), (theta, 0, 1)))


@derivation("The mean of the prior")
def prior_mean(d: Writer) -> None:
    d.assume(*MODEL, first_moment)
    d.say(r"Multiplying the density by $\theta$ raises one exponent by one.")
    c = d.calc(E(theta))
    c.by(unfold(), because="definition of the mean")
    c.equals(
        beta(prior_no + 1, prior_yes) / beta(prior_no, prior_yes),
        because="a Beta integral",
    )
    c.equals(prior_no / (prior_no + prior_yes), using=cite(beta_recurrence), gap=True)
    c.equals(n_1, because="$n_1 + n_2 = 1$")
