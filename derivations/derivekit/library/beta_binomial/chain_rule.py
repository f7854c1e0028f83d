"""The product of the predictives is the evidence, whatever the order of the tokens."""

from derivekit import Writer, cite, derivation, fold, product_rule, split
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
    rising,
    x,
)
from derivekit.library.beta_binomial.rising_counts import rising_counts
from derivekit.library.beta_binomial.tallies import TALLIES, noes, yeses
from derivekit.library.beta_binomial.token_predictive import token_predictive


@derivation("The evidence by the chain rule")
def evidence_by_chain_rule(d: Writer) -> None:
    d.assume(*MODEL, *TALLIES)
    d.say("Now multiply the predictives, and gather the factors of each word.")
    c = d.calc(p(D))
    c.by(product_rule(), because="the chain rule")
    c.by(cite(token_predictive), gap=True)
    c.by(split())
    c.by(
        cite(rising_counts, s=prior_no, y=x),
        cite(rising_counts, s=prior_yes, y=1 - x.vector),
        fold(noes, yeses),
        because="for each word",
    )
    c.equals(
        rising(prior_no, N_1) * rising(prior_yes, N_2) / rising(concentration, N),
        because="$a_N = N_1$, $b_N = N_2$, and $i = t - 1$",
    )
