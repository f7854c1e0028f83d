"""The M step for the weights: each is its component's share of the responsibility."""

from derivekit import (
    Eq,
    Sum,
    Writer,
    cite,
    clear_denominators,
    derivation,
    pull_out,
    put_into,
    solve_for,
    sum_both_sides,
    swap,
    unfold,
    use_totals,
)
from derivekit.library.mixture.model import K, k, pi
from derivekit.library.mixture.objective import M_STEP, Q, objective, size


@derivation("The M step for the weights")
def new_weights(d: Writer) -> None:
    d.assume(M_STEP)
    d.say("Each vector hands out one unit of responsibility.")
    total = d.calc(Sum(size[k], (k, 1, K)))
    total.by(unfold(), swap())
    total.by(use_totals(), pull_out(), because=r"$\sum_k r_{nk} = 1$")
    d.say(r"The weights must add up to one, so use a multiplier $\nu$.")
    constraint = Eq(Sum(pi[k], (k, 1, K)), 1)
    e = d.stationary(
        Q, pi[k], (k, 1, K), subject_to=constraint, multiplier="nu", using=objective, gap=True
    )
    cleared = e.by(clear_denominators())
    e.by(sum_both_sides(), pull_out(), because="sum over $k$")
    e.by(use_totals(), cite(total))
    e.by(put_into(cleared), solve_for(pi[k]), because=r"put $\nu = N$ back")
