"""Variables that the assumptions connect, under derivatives, limits and integrals."""

import pytest

from derivekit import check

LAST = [r"\theta_K = 1 - \sum_{k=1}^{K-1} \theta_k", r"K \ge 2", r"j \in \{1, \dots, K-1\}"]

# A left side, its right value, a wrong one, and the assumptions.
DERIVATIVES = [
    (r"\frac{\partial L}{\partial w}", r"\frac{\partial L}{\partial z} x", "0", ["L=z^2", "z=wx"]),
    (r"\frac{dx}{dy}", r"\frac{1}{y}", "0", ["y = e^x"]),
    (r"\frac{d^2 x}{dy^2}", r"-\frac{1}{y^2}", "0", ["y = e^x"]),
    (r"\frac{dp}{d\eta}", "p (1 - p)", "0", [r"\eta = \log \frac{p}{1-p}"]),
    (r"\frac{dy}{dx}", r"-\frac{x}{y}", "0", ["x^2 + y^2 = 1"]),
    (r"\frac{d}{d\lambda} (\log \lambda - \lambda x)", "0", "x", [r"\lambda = 1/x", "x > 0"]),
    (r"\frac{\partial}{\partial \theta_1} \theta_2", "-1", "0", [r"\theta_2 = 1 - \theta_1"]),
    (r"\frac{\partial}{\partial \theta_j} \theta_K^2", r"-2 \theta_K", "0", LAST),
    (r"\frac{\partial}{\partial p} (p q)", "q", "q - p", ["p + q = 1"]),
]


@pytest.mark.parametrize(("left", "right", "wrong", "assume"), DERIVATIVES)
def test_a_derivative_follows_the_connections(left, right, wrong, assume):
    assert check(f"{left} = {right}", assume)
    assert check(f"{left} = {wrong}", assume).status == "refuted"


def test_a_letter_that_is_differentiated_is_a_function():
    assert check(r"\frac{d}{dx} (u v) = \frac{du}{dx} v + u \frac{dv}{dx}")
    assert not check(r"\frac{d}{dx} (u v) = \frac{du}{dx} \frac{dv}{dx}")
    assert check(r"\frac{d}{dx} (x u) = \frac{du}{dx}").status == "refuted"
    assert check(r"\frac{dc}{dx} = 0").status == "undecided"


@pytest.mark.parametrize(
    ("step", "tie"),
    [
        (r"\int_{-a}^{a} x f(x) \, dx = 0", "f(-x) = f(x)"),
        (r"f(y) \ge 0", r"f(x) \ge 0"),
    ],
)
def test_an_assumption_at_one_point_is_no_ground_for_refuting(step, tie):
    assert check(step, tie).status == "undecided"


def test_a_product_as_a_limit_does_not_make_its_factors_whole():
    assert check(r"\sum_{k=1}^{N p} p = N p", [r"0 \le p \le 1", r"N \ge 1"]).status == "refuted"
