"""The evidence as products, from the Gamma recurrence."""

from derivekit import Writer, cancel, cite, derivation
from derivekit.library.beta_binomial.evidence import beta_binomial_evidence
from derivekit.library.beta_binomial.model import (
    MODEL,
    N_1,
    N_2,
    D,
    N,
    concentration,
    p,
    prior_no,
    prior_yes,
)
from derivekit.library.gamma_function.rising_product import rising_product


@derivation("The evidence without Gamma functions")
def evidence_as_products(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("Lower three of the arguments by whole numbers, until they equal the other three.")
    c = d.calc(p(D))
    c.by(cite(beta_binomial_evidence))
    c.by(
        cite(rising_product, a=prior_no, n=N_1),
        cite(rising_product, a=prior_yes, n=N_2),
        cite(rising_product, a=concentration, n=N),
        gap=True,
    )
    c.by(cancel())
