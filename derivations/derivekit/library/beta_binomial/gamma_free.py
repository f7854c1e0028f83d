"""The evidence as products, from the Gamma recurrence."""

from derivekit import Writer, cite, derivation, gamma
from derivekit.library.beta_binomial.evidence import beta_binomial_evidence
from derivekit.library.beta_binomial.model import (
    MODEL,
    N_1,
    N_2,
    D,
    N,
    all_no,
    all_yes,
    concentration,
    p,
    prior_no,
    prior_yes,
    rising,
)
from derivekit.library.gamma_function.rising_product import rising_product

products = rising(prior_no, N_1) * rising(prior_yes, N_2) / rising(concentration, N)


@derivation("The evidence without Gamma functions")
def evidence_as_products(d: Writer) -> None:
    d.assume(*MODEL)
    d.say("Pair each Gamma function with the one whose argument is a whole number smaller.")
    ratios = gamma(all_no) / gamma(prior_no) * (gamma(all_yes) / gamma(prior_yes))
    c = d.calc(p(D))
    c.equals(
        ratios * (gamma(concentration + N) / gamma(concentration)) ** -1,
        because="regroup",
        using=cite(beta_binomial_evidence),
        gap=True,
    )
    c.equals(
        products,
        because="each of the three ratios",
        using=[
            cite(rising_product, a=prior_no, n=N_1),
            cite(rising_product, a=prior_yes, n=N_2),
            cite(rising_product, a=concentration, n=N),
        ],
    )
