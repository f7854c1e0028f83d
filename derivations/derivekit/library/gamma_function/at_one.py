"""Γ(1) = 1."""

from derivekit import Writer, derivation, gamma, integrate, take_limit, unfold


@derivation("The Gamma function at one")
def gamma_at_one(d: Writer) -> None:
    d.say("At $x = 1$ the power of $u$ disappears, and an exponential is all that is left.")
    c = d.calc(gamma(1))
    c.by(unfold(gamma))
    c.by(integrate(), gap=True)
    c.by(take_limit(), because="$e^{-u}$ tends to $0$ at infinity and is $1$ at $u = 0$")
