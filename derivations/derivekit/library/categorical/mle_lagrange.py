"""The stationary point of the log-likelihood on the simplex, by a Lagrange multiplier."""

from derivekit import (
    Writer,
    clear_denominators,
    derivation,
    pull_out,
    put_into,
    solve_for,
    sum_both_sides,
    use_totals,
)
from derivekit.library.categorical.counts import MODEL, K, adds_to_one, ell, i, inside, theta
from derivekit.library.categorical.log_likelihood import categorical_log_likelihood, trials_counted


@derivation("The estimate by a Lagrange multiplier")
def mle_by_lagrange(d: Writer) -> None:
    d.assume(*MODEL, inside)
    d.say(
        r"Attach the constraint to the log-likelihood with a multiplier $\lambda$, and set all $K$ "
        r"derivatives to zero. Only one term of each sum contains $\theta_i$."
    )
    e = d.stationary(
        ell(theta),
        theta[i],
        (i, 1, K),
        subject_to=adds_to_one,
        multiplier="lambda",
        using=categorical_log_likelihood,
    )
    cleared = e.by(clear_denominators())
    d.say(r"Add up these equations, and let the constraint fix $\lambda$.")
    e.by(sum_both_sides(), pull_out(), because="sum over $i$")
    e.by(use_totals(trials_counted), because="the probabilities add up to one", gap=True)
    e.by(put_into(cleared))
    e.by(solve_for(theta[i]))
