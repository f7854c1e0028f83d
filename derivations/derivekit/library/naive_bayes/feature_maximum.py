"""No probabilities for one class and feature do better than the shares within the class."""

from derivekit import Sum, Writer, definition, derivation, log, sequence
from derivekit.library.naive_bayes.counts import N, class_size
from derivekit.library.naive_bayes.model import c, j, k, phi, s

best = sequence("phi_hat")


@derivation("The shares within a class are the maximum")
def feature_maximum(d: Writer) -> None:
    d.assume(class_size, definition(best[c, j, k], N[c, j, k] / N[c]))
    d.say(r"In the same way, moving the probabilities of one class and feature changes it by")
    ratio = phi[c, j, k] / best[c, j, k]
    change = d.calc(Sum(N[c, j, k] * log(ratio), (k, 1, s)))
    change.at_most(
        Sum(N[c, j, k] * (ratio - 1), (k, 1, s)), because=r"$\log t \le t - 1$", gap=True
    )
    change.equals(
        Sum(N[c] * phi[c, j, k] - N[c, j, k], (k, 1, s)),
        because=r"$\hat{\phi}_{cjk} = N_{cjk} / N_c$",
    )
    change.equals(0, because="both parts add up to $N_c$")
    piece, at_best = (Sum(N[c, j, k] * log(each[c, j, k]), (k, 1, s)) for each in (phi, best))
    d.show(piece <= at_best, using=change)
