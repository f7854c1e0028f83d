"""The evidence as products, from the Gamma recurrence."""

from derivekit import Product, Term, Writer, cite, derivation, gamma, indices
from derivekit.library.beta_binomial.evidence import beta_binomial_evidence, no, yes
from derivekit.library.beta_binomial.model import (
    MODEL,
    N_1,
    D,
    N,
    concentration,
    p,
    prior_no,
    prior_yes,
)
from derivekit.library.gamma_function.rising_product import rising_product

i = indices("i")


def rising(start: Term, count: Term) -> Term:
    return Product(start + i, (i, 0, count - 1))


@derivation("The evidence without Gamma functions")
def evidence_as_products(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("Pair each Gamma function with the one whose argument is a whole number smaller.")
    ratios = gamma(no) / gamma(prior_no) * (gamma(yes) / gamma(prior_yes))
    c = d.calc(p(D))
    c.equals(
        ratios * (gamma(concentration + N) / gamma(concentration)) ** -1,
        because="regroup",
        using=cite(beta_binomial_evidence),
    )
    c.equals(
        rising(prior_no, N_1) * rising(prior_yes, N - N_1) / rising(concentration, N),
        because="three times",
        using=[
            cite(rising_product, a=prior_no, n=N_1),
            cite(rising_product, a=prior_yes, n=N - N_1),
            cite(rising_product, a=concentration, n=N),
        ],
        gap=True,
    )
