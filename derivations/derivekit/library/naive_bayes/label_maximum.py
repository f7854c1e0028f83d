"""No θ_0 gives a larger likelihood than the share of class 0 does."""

from derivekit import Writer, definition, derivation, log, real
from derivekit.library.naive_bayes.counts import N_0, N_1, all_examples, label_terms, m
from derivekit.library.naive_bayes.model import theta_0

best = real("theta_hat_0")


@derivation("The class share is the maximum")
def label_maximum(d: Writer) -> None:
    d.assume(all_examples, definition(best, N_0 / m))
    d.say(
        r"Call the stationary values $\hat{\theta}_0 = N_0 / m$ and "
        r"$\hat{\phi}_{cjk} = N_{cjk} / N_c$. Moving from "
        r"$\hat{\theta}_0$ to any other $\theta_0$ changes the log-likelihood by"
    )
    zero, one = theta_0 / best, (1 - theta_0) / (1 - best)
    change = d.calc(N_0 * log(zero) + N_1 * log(one))
    change.at_most(N_0 * (zero - 1) + N_1 * (one - 1), because=r"$\log t \le t - 1$", gap=True)
    change.equals(
        m * theta_0 - N_0 + m * (1 - theta_0) - N_1,
        because=r"$\hat{\theta}_0 = N_0 / m$",
    )
    change.equals(0, because="$N_0 + N_1 = m$")
    d.maximum(label_terms, at={theta_0: best}, using=change)
