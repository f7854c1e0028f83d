"""B(x + 1, y) = x / (x + y) · B(x, y), which gives every moment of a Beta distribution."""

from derivekit import Writer, beta, cite, derivation, positive
from derivekit.library.gamma_function.beta_gamma import beta_gamma
from derivekit.library.gamma_function.recurrence import gamma_recurrence

x, y = positive("x y")


@derivation("The Beta recurrence")
def beta_recurrence(d: Writer) -> None:
    d.say("Pass to Gamma functions, lower two of their arguments by one, and pass back.")
    c = d.calc(beta(x + 1, y))
    c.by(cite(beta_gamma))
    c.by(cite(gamma_recurrence), because="above and below the line", gap=True)
    c.equals(x / (x + y) * beta(x, y), using=cite(beta_gamma, x=x, y=y))
