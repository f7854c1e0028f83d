"""The log-likelihood is stationary in θ_0 at the share of class 0."""

from derivekit import Derivative, Eq, Writer, derivation
from derivekit.library.naive_bayes.counts import N_0, N_1, all_examples, label_terms, m
from derivekit.library.naive_bayes.model import theta_0


@derivation("The estimate of the class probability")
def label_estimate(d: Writer) -> None:
    d.assume(all_examples)
    d.say(r"Only the first two terms of the log-likelihood contain $\theta_0$.")
    slope = d.calc(Derivative(label_terms, theta_0))
    slope.equals(N_0 / theta_0 - N_1 / (1 - theta_0), because="differentiate")
    d.say("Set the derivative to zero.")
    e = d.suppose(Eq(slope.line, 0), because="a stationary point")
    e.gives(Eq(N_0 * (1 - theta_0), N_1 * theta_0), because="clear the denominators", gap=True)
    e.gives(Eq(N_0, (N_0 + N_1) * theta_0), because=r"collect the terms in $\theta_0$")
    e.gives(Eq(theta_0, N_0 / m), because="$N_0 + N_1 = m$")
