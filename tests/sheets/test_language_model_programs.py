"""The functions that the beta-binomial sheet lists, against the exact distributions."""

import math
from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from derivekit.library.beta_binomial.density_grid import CONCENTRATIONS, MEANS
from derivekit.library.beta_binomial.gamma_free import evidence_as_products
from derivekit.library.beta_binomial.new_data import new_given_old
from derivekit.sheets.beta_binomial import (
    beta_pdf,
    generate_corpus,
    sample,
    token_predictives,
)

TOKENS = st.lists(st.sampled_from(["no", "yes"]), max_size=6)


@pytest.mark.parametrize("beta", CONCENTRATIONS)
def test_the_density_is_scipys_on_the_whole_grid(beta):
    for n_1, theta in product(MEANS, (-1, 0, 1e-9, 0.05, 0.5, 0.93, 1, 2)):
        expected = stats.beta.pdf(theta, beta * n_1, beta * (1 - n_1))
        assert beta_pdf(theta, beta, n_1) == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("beta", [200, 10**4, 10**6, 10**8])
def test_the_density_does_not_overflow(beta):
    with pytest.raises(OverflowError):
        math.gamma(beta)
    with mpmath.workdps(40):
        a, b, theta = mpmath.mpf(beta) / 4, mpmath.mpf(beta) * 3 / 4, mpmath.mpf(1) / 4
        expected = float(theta ** (a - 1) * (1 - theta) ** (b - 1) / mpmath.beta(a, b))
    assert beta_pdf(0.25, beta, 0.25) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("beta", "n_1"), [(0, 0.5), (-1, 0.5), (1, 0), (1, 1), (math.nan, 0.5)])
def test_an_impossible_prior_is_refused(beta, n_1):
    with pytest.raises(ValueError, match="beta must be positive"):
        beta_pdf(0.5, beta, n_1)
    with pytest.raises(ValueError, match="beta must be positive"):
        generate_corpus(beta, n_1, 3)
    with pytest.raises(ValueError, match="beta must be positive"):
        token_predictives(["no"], [], beta, n_1)


def fits(observed, probabilities):
    size = sum(observed)
    return stats.chisquare(observed, [size * float(each) for each in probabilities]).pvalue > 0.001


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200, Fraction(1, 7)])
def test_sample_follows_the_weights_and_not_others(scale):
    counts = Counter(sample([scale * each for each in (0, 1, 0, 3, 6, 0)], 20_000, seed=5))
    assert set(counts) == {1, 3, 4}
    observed = [counts[k] for k in (1, 3, 4)]
    assert fits(observed, [0.1, 0.3, 0.6])
    assert not fits(observed, [0.12, 0.28, 0.6])


@pytest.mark.parametrize("weights", [[], [0, 0], [2, -1], [1, math.nan], [1, math.inf]])
def test_sample_refuses_weights_that_are_no_distribution(weights):
    with pytest.raises(ValueError, match="weights"):
        sample(weights, 1)


@pytest.mark.parametrize(
    "draw", [lambda seed: sample([1, 2], 60, seed), lambda seed: generate_corpus(50, 0.5, 60, seed)]
)
def test_the_seed_fixes_the_draws(draw):
    assert draw(1) == draw(1) != draw(2)
    assert len(draw(None)) == 60


@pytest.mark.parametrize(("beta", "n_1"), [(2, Fraction(1, 4)), (Fraction(1, 10), Fraction(1, 20))])
def test_corpora_occur_as_often_as_their_evidence_says(beta, n_1):
    seen = Counter(tuple(generate_corpus(float(beta), float(n_1), 3, seed)) for seed in range(6000))
    corpora = list(product(["no", "yes"], repeat=3))
    noes = [corpus.count("no") for corpus in corpora]
    observed = [seen[corpus] for corpus in corpora]
    assert fits(
        observed, [evidence_as_products.at(N=3, N_1=k, beta=beta, n_1=n_1).value for k in noes]
    )
    # A fresh θ for every token would make the tokens independent.
    assert not fits(observed, [n_1**k * (1 - n_1) ** (3 - k) for k in noes])


def test_a_tiny_concentration_keeps_its_mean():
    firsts = Counter(generate_corpus(1e-4, 0.75, 1, seed)[0] for seed in range(2000))
    assert fits([firsts["no"], firsts["yes"]], [0.75, 0.25])


@settings(max_examples=25)
@given(
    TOKENS,
    TOKENS.filter(bool),
    st.fractions("1/10", 20, max_denominator=10),
    st.fractions("1/8", "7/8", max_denominator=8),
)
def test_the_predictives_multiply_to_a_ratio_of_evidences(old, new, beta, n_1):
    def evidence(tokens):
        return evidence_as_products.at(
            N=len(tokens), N_1=tokens.count("no"), beta=beta, n_1=n_1
        ).value

    together = math.prod(token_predictives(new, old, beta, n_1))
    assert together == evidence(old + new) / evidence(old)
    x = [int(token == "no") for token in old + new]
    assert together == new_given_old.at(x=x, N=len(old), M=len(new), beta=beta, n_1=n_1).value


def test_the_order_changes_the_factors_but_not_their_product():
    orders = set(permutations(["no", "no", "yes", "yes", "yes"]))
    factors = {tuple(token_predictives(list(order), [], 3, Fraction(1, 3))) for order in orders}
    assert len(factors) > 1
    assert {math.prod(each) for each in factors} == {Fraction(1 * 2 * 2 * 3 * 4, 3 * 4 * 5 * 6 * 7)}


def test_an_unknown_word_is_named():
    with pytest.raises(ValueError, match="'maybe' is neither"):
        token_predictives(["no"], ["maybe"], 2, 0.5)
