"""A step with two reasonable readings passes, or is refuted, only if both agree."""

from fractions import Fraction

import pytest

from derivekit import check
from derivekit_verify import numeric
from derivekit_verify.latex import ReadError, read

N = r"n \in \mathbb{N}"
SIMPLEX = [r"\theta_k > 0", r"\sum_{k=1}^K \theta_k = 1"]
WEIGHTS = [r"p_k \ge 0", r"\sum_{k=1}^K p_k = 1"]
POISSON = r"\lim_{n \to \infty} \binom{n}{k} p^k (1-p)^{n-k} = \frac{\lambda^k e^{-\lambda}}{k!}"
LAGRANGIAN = r"\frac{\partial}{\partial x} (x y - \lambda (x^2 - y)) = y - 2 \lambda x"

STEPS = {
    "proved": [
        (r"\prod_{k=1}^K 2 \theta_k^{a_k} \propto_\theta \prod_{k=1}^K \theta_k^{a_k}", SIMPLEX),
        (r"\frac{d}{dx} \sum_{i=1}^n (x - x_i) = n", [N]),
        (r"\frac{d}{d\mu} (\mu - \mu_0)^2 = 2 (\mu - \mu_0)", []),
        (r"\frac{\partial}{\partial p} (p q) = q", ["p + q = 1"]),
        (LAGRANGIAN, ["x^2 = y"]),
        (r"\frac{d}{dt} (n \log t - s t) = 0", ["s t = n", "t > 0"]),
        (r"\frac{d}{dx} (x^2 + y^2) = 2 x + 2 y \frac{dy}{dx}", ["x^2 + y^2 = 1"]),
        (r"\frac{\partial N}{\partial N_1} = 1", [r"\sum_{k=1}^K N_k = N", r"K \ge 1"]),
        (r"\int_0^1 q \, dp = \frac{1}{2}", ["p + q = 1"]),
        (POISSON, [r"\lambda = n p", r"\lambda > 0", r"k \in \mathbb{N}"]),
        (r"\lim_{n \to \infty} (1 - \lambda/n)^n = e^{-\lambda}", [r"\lambda = n p"]),
        (r"\sum_{k=1}^{n/2} 1 = \lfloor n/2 \rfloor", [N]),
        (r"\sum_{k=1}^{n/2} 1 = n/2", ["n = 2 m", r"m \in \mathbb{N}"]),
        (r"-\sum_{k=1}^K p_k \log p_k \le \log K", WEIGHTS),
        (r"-1 \log 1 - 0 \log 0 = 0", []),
        (r"\frac{\partial}{\partial a} (\log a - a x) = 0", ["a = 1/x", "x > 0"]),
        (r"\frac{d}{d\theta} (\theta - \mu_\theta)^2 = 2 (\theta - \mu_\theta)", []),
        (r"-x e^{-x} \Big|_0^1 = -e^{-1}", []),
        (r"\frac{d}{dt} t e^{a t} \Big|_{t=0} = 1", []),
        (r"\frac{\partial^2}{\partial s \partial t} s^2 t^2 \Big|_{t=1} = 4 s", []),
        (r"(x - a) \frac{d}{dx} x^2 \Big|_{x=a} = 2 a (x - a)", []),
        (r"\frac{d}{dx} x^2 \Big|_{x=a} (x - a) = 2 a (x - a)", []),
        (r"\sum_{k=1}^n x \Big|_{x=k} = n (n + 1)/2", [N]),
        (r"\sum_{0 \le k < 5/2} 1 = 3", []),
    ],
    "refuted": [
        (r"\prod_{k=1}^K \theta_k^{a_k} \propto_\theta \prod_{k=1}^K \theta_k", SIMPLEX),
        (r"\prod_{j=1}^K w_{1j} \propto_W 1", ["w_{ij} > 0"]),
        (r"\prod_{i=1}^n x^{(i)} \propto_x 1", ["x^{(i)} > 0"]),
        (r"\frac{d}{dp} (p q) = 7", ["p + q = 1"]),
        (r"\frac{\partial}{\partial a} \log b = 7", ["a b = 1", "b > 0"]),
        (r"\lim_{n \to \infty} (1 - p)^n = e^{\lambda}", [r"n p = \lambda", r"\lambda > 0"]),
        (r"\sum_{k=1}^{n/2} 1 = n", [N]),
        (r"-\sum_{k=1}^K p_k \log p_k > 0", [*WEIGHTS, r"K \ge 2"]),
        (r"p \log q = \log(q^p) + p", [r"p \ge 0", r"q \ge 0"]),
        (r"-x^2 \propto_x x^2", []),
        (r"c x \propto_x x", [r"c \ne 0"]),
    ],
    "undecided": [
        (r"\frac{\partial}{\partial w} \sum_{i=1}^n w_i x_i = 0", []),
        (r"\frac{\partial}{\partial w} \sum_{i=1}^n w_i x_i = x", []),
        (r"\frac{\partial}{\partial w_1} f(w) = 0", []),
        (r"\int_0^1 \theta_1 \, d\theta = \theta_1", []),
        (r"\frac{d}{dp} (p + q) = 1", ["p + q = 1"]),
        (r"\frac{d}{dp} (p + q) = 0", ["p + q = 1"]),
        (r"\frac{d}{dp} (p + q) = 1", ["p = 1 - q"]),
        (r"\frac{d}{dx} (x z) = z", ["x + y = 1", "y + z = 2"]),
        (r"\frac{d}{d\theta_1} \sum_{k=1}^K \theta_k = 1", [*SIMPLEX, r"K \ge 2"]),
        (r"\frac{\partial}{\partial x} (x r) = r", ["r^2 = x^2 + y^2"]),
        (r"\frac{d}{dt} y^2 = 2 y \dot y", []),
        (r"\int_0^p q \, dp = p q", ["p + q = 1"]),
        (r"\lim_{n \to \infty} (1 - p)^n = 0", [r"\lambda = n p", "0 < p < 1"]),
        (r"\sum_{k=0}^n j = (n + 1) j", ["j + k = n", N]),
        (r"\arg\max_p p q = \frac{1}{2}", ["p + q = 1"]),
        (r"\sum_{k=1}^{n/2} 1 = n/2", [N]),
        (r"p \log q = \log(q^p)", [r"p \ge 0", r"q \ge 0"]),
        (r"\frac{\partial}{\partial v} (v + \sigma) = 1", [r"v = \sigma^2", r"\sigma > 0"]),
        (r"\int_0^T r_t \, dt = T r_t", []),
    ],
}


@pytest.mark.parametrize(
    ("step", "assume", "status"),
    [(*step, status) for status, steps in STEPS.items() for step in steps],
)
def test_the_verdict(step, assume, status):
    assert check(step, assume).status == status


def test_the_reason_names_both_readings_and_the_way_out():
    reason = check(r"\frac{d}{dp} (p q) = q", "p + q = 1").reason
    assert all(
        part in reason for part in ("holds if q is held fixed", "fails if it moves", "q = …")
    )
    assert check(r"\frac{d}{dp} (p q) = q - p", "q = 1 - p").status == "proved"


def test_a_derivative_in_a_defined_element():
    given = [r"a_n = \sum_{i=1}^D w_i x_{ni}", "y_n = e^{a_n}", r"j \in \{1, \dots, D\}"]
    left = r"\frac{\partial y_n}{\partial w_j} = \frac{\partial y_n}{\partial a_n}"
    assert check(left + r"\cdot \frac{\partial a_n}{\partial w_j}", given).status == "proved"
    assert check(left, given).status == "refuted"


def test_brackets_above_a_function_are_never_a_power():
    assert read(r"\psi^{(100)}(x)").name == read(r"\psi^{(n+1)}(x)").name == "polygamma"
    with pytest.raises(ReadError, match="higher derivative"):
        read("f^{(n+1)}(x)")


def test_an_entropy_has_a_value_where_a_probability_is_zero():
    entropy = read(r"-\sum_{k=1}^3 p_k \log_2 p_k")
    half = Fraction(1, 2)
    assert numeric.evaluate(entropy, {"p": [half, 0, half]}) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\max_{0 \le p \le 1} p (1 - p)", "over real numbers"),
        (r"1 + x^2 + \dots + x^{10}", "pattern"),
        (r"x^2 + \dots + x^{2n}", "pattern"),
        (r"x + x^2 \Big|_0^1", "how far back"),
    ],
)
def test_notation_with_two_readings_is_refused(text, cause):
    with pytest.raises(ReadError, match=cause):
        read(text)


def test_a_bar_in_another_variable_comes_before_the_derivative():
    assert check(r"\frac{d}{dx} t^2 \Big|_{t=0}^{x} = 2 x")


def test_a_maximum_over_integers_is_printed_as_one():
    term = read(r"\max_{x \in \{0, \dots, 3\}} x (3 - x)")
    assert r"\in" in str(term)
    assert read(str(term)) == term
