"""Adding α to every count gives (N_cjk + α) / (N_c + s α). At α = 0 that is the plain estimate."""

from derivekit import Sum, Writer, definition, derivation, nonnegative, sequence, unfold
from derivekit.library.naive_bayes.model import c, j, k, l, s

N = sequence("N", at_least=0)
alpha = nonnegative("alpha")
smoothed = sequence("phi_tilde")

class_size = definition(N[c], Sum(N[c, j, l], (l, 1, s)))
raised = definition(smoothed[c, j, k], (N[c, j, k] + alpha) / Sum(N[c, j, l] + alpha, (l, 1, s)))


@derivation("Smoothed class-conditional probabilities")
def smoothing(d: Writer) -> None:
    d.assume(class_size, N[c] > 0, raised)
    d.say(
        r"Take the shares of $N_c = \sum_{l=1}^{s} N_{cjl} > 0$ as before, as if each value had "
        r"been seen $N_{cjk} \ge 0$ times and then $\alpha$ more."
    )
    share = d.calc(smoothed[c, j, k])
    share.by(unfold(), because="the share of the raised counts", gap=True)
    share.equals((N[c, j, k] + alpha) / (N[c] + s * alpha), because="the counts add up to $N_c$")
