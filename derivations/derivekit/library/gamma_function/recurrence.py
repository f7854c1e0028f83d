"""Γ(x + 1) = x Γ(x) for x > 0, by parts."""

from derivekit import Writer, by_parts, derivation, exp, fold, gamma, positive, take_limit, unfold

x, u = positive("x u")


@derivation("The Gamma recurrence")
def gamma_recurrence(d: Writer) -> None:
    d.say("For $x > 0$, integrating by parts lowers the power of $u$ by one.")
    c = d.calc(gamma(x + 1))
    c.by(unfold(gamma))
    c.by(by_parts(u=u**x, dv=exp(-u)), gap=True)
    c.by(take_limit(), because="$u^x e^{-u}$ tends to $0$ at both ends, since $x > 0$")
    c.by(fold(gamma))
