"""The places where mpmath's own routines give a wrong number without a word."""

import math
from fractions import Fraction

import mpmath
import pytest

from derivekit_verify.latex import read
from derivekit_verify.numeric import NoValue, evaluate
from derivekit_verify.verdicts import Counterexample, Unknown


def value(latex):
    return float(evaluate(read(latex)))


@pytest.mark.parametrize(("a", "b"), [("0.005", "0.095"), ("0.095", "0.005")])
def test_beta_kernel_with_singular_ends(a, b):
    found = value(rf"\int_0^1 t^{{{a} - 1}} (1 - t)^{{{b} - 1}} dt")
    assert found == pytest.approx(float(mpmath.beta(0.005, 0.095)), rel=1e-9)


def test_tiny_integral_is_relatively_accurate():
    exact = Fraction(math.factorial(99) ** 2, math.factorial(199))
    assert value(r"\int_0^1 t^{99} (1 - t)^{99} dt") / exact == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize(("mean", "spread"), [(100, 1), (120000, 4000), (1000000, 0.001)])
def test_distant_peak(mean, spread):
    kernel = rf"\int_{{-\infty}}^\infty e^{{-(x - {mean})^2 / (2 \cdot {spread}^2)}} dx"
    assert value(kernel) == pytest.approx(spread * math.sqrt(2 * math.pi), rel=1e-8)


@pytest.mark.parametrize(
    "latex",
    [r"\int_0^1 \frac{1}{t} dt", r"\sum_{k=0}^\infty 2^k", r"\sum_{k=1}^\infty \frac{1}{k}"],
)
def test_divergence_has_no_value(latex):
    with pytest.raises(NoValue, match="diverges to ∞"):
        value(latex)


def test_series_that_peaks_late():
    assert value(r"\sum_{k=0}^\infty \frac{200^k e^{-200}}{k!}") == pytest.approx(1, rel=1e-9)


def test_limit_that_arrives_late():
    assert value(r"\lim_{n \to \infty} \frac{3 + 1000 n}{10000 + n}") == pytest.approx(1000)


def test_tiny_numbers_are_compared_relatively(sampled):
    assert isinstance(sampled(r"e^{-140} = 2 e^{-140}"), Counterexample)


@pytest.mark.parametrize(
    "step",
    [
        r"\int_1^\infty x^{-1.000001} dx = 1000000",
        r"\int_2^\infty \frac{1}{x (\ln x)^{1.01}} dx = 100 (\ln 2)^{-0.01}",
        r"\lim_{x \to 0^+} x^{0.0000001} = 0",
    ],
)
def test_slow_convergence_is_never_taken_for_divergence(sampled, step):
    assert not isinstance(sampled(step), Counterexample)


@pytest.mark.parametrize(
    "step", [r"9^{9^{9^9}} = 1", r"\sum_{k=1}^{10^{12}} \frac{1}{k} = 1", r"(10^{400}!)! = 2"]
)
def test_huge_work_is_refused(sampled, step):
    assert isinstance(sampled(step), Unknown)


def test_the_precision_of_mpmath_is_neither_used_nor_changed():
    with mpmath.workdps(3):
        found = evaluate(read(r"\psi(1) + \zeta(2)"))
        assert mpmath.mp.dps == 3
    assert float(found) == pytest.approx(math.pi**2 / 6 - 0.5772156649015329, rel=1e-14)
