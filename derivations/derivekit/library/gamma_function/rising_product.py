"""Γ(a + n) = Γ(a) · a (a + 1) … (a + n − 1), by induction from the recurrence."""

from derivekit import Eq, Product, Writer, cite, derivation, gamma, indices, integer, positive
from derivekit.library.gamma_function.recurrence import gamma_recurrence

a = positive("a")
n = integer("n", at_least=0)
i = indices("i")


@derivation("The Gamma recurrence, repeated")
def rising_product(d: Writer) -> None:
    claim = Eq(gamma(a + n), gamma(a) * Product(a + i, (i, 0, n - 1)))
    proof = d.induct(claim, on=n)

    d.say(rf"For $a > 0$ and $n \ge 0$ we show by induction that $${claim}.$$ For $n = 0$,")
    proof.base().equals(gamma(a) * Product(a + i, (i, 0, -1)), because="an empty product is $1$")

    d.say("Suppose that the formula holds for $n$. For $n + 1$,")
    c = proof.step()
    c.by(cite(gamma_recurrence, x=a + n))
    c.by(cite(proof.hypothesis))
    c.equals(
        gamma(a) * Product(a + i, (i, 0, n)), because="take the factor into the product", gap=True
    )
    proof.conclude()
