"""Claims that are built as terms, and what a counterexample shows."""

from fractions import Fraction

import pytest

from derivekit_verify import numeric
from derivekit_verify.core.claims import Maximum, Proportional
from derivekit_verify.core.terms import (
    ONE,
    OO,
    And,
    Defined,
    ForAll,
    IntegerIn,
    Or,
    Relation,
    SimplexIntegral,
    Symbol,
    Vector,
)
from derivekit_verify.latex import read, read_assumptions
from derivekit_verify.numeric.judging import sampling
from derivekit_verify.problem import pose
from derivekit_verify.verdicts import Counterexample, Held, Unknown

k, x, K = map(Symbol, "kxK")
SIMPLEX = (r"K \ge 2", r"\theta_k > 0", r"\sum_{k=1}^K \theta_k = 1")
COUNTS = (*SIMPLEX, r"N_k \in \mathbb{Z}", r"N_k \ge 1")


def answer(claim, *assume):
    return numeric.sample(pose(claim, read_assumptions(assume)))


def holds(claim, *assume):
    found = answer(claim, *assume)
    assert not isinstance(found, Unknown), found
    return isinstance(found, Held)


@pytest.mark.parametrize(
    ("value", "right"),
    [
        (r"N_k / \sum_{j=1}^K N_j", True),
        (r"(N_k + 10^{-9}) / \sum_{j=1}^K (N_j + 10^{-9})", False),
        (r"N_k / (1 + \sum_{j=1}^K N_j)", False),
        (r"1 / K", False),
    ],
)
def test_maximum_on_a_simplex(value, right):
    claim = Maximum(read(r"\sum_{k=1}^K N_k \log \theta_k"), (read(r"\theta_k"),), (read(value),))
    assert holds(claim, *COUNTS) == right


@pytest.mark.parametrize(
    ("objective", "value", "assume", "right"),
    [
        ("-(x - a)^2", "a", (), True),
        ("(x - a)^2", "a", (), False),
        ("-(x - a)^2", "a + 10^{-12}", (), False),
        ("x^3 - 3x", "-1", (), False),
        ("x^3 - 3x", "-1", ("x < 2",), True),
        (r"x e^{-x^2}", r"1/\sqrt{2}", (), True),
        ("x^{-N}", r"\max_{1 \le n \le N} y_n", (r"N \ge 1", r"0 < y_n \le x"), True),
        ("x^{-N}", r"\min_{1 \le n \le N} y_n", (r"N \ge 1", r"0 < y_n \le x"), False),
        ("x", "1", ("x < 1",), False),
        ("e^{-x^2} + 2 e^{-(x - 50)^2}", "0", (), False),
        ("x (7 - x)", "2", (r"x \in \mathbb{Z}",), False),
    ],
)
def test_maximum_of_one_variable(objective, value, assume, right):
    assert holds(Maximum(read(objective), (x,), (read(value),)), *assume) == right


@pytest.mark.parametrize(("shift", "right"), [("", True), ("- 1", False)])
def test_proportional_in_a_whole_sequence(shift, right):
    left = read(r"\prod_{k=1}^K N_k! \, \theta_k^{N_k}")
    claim = Proportional(
        left, read(rf"\prod_{{k=1}}^K \theta_k^{{N_k {shift}}}"), (Vector(r"\theta"),)
    )
    assert holds(claim, *COUNTS) == right


def test_a_factor_of_zero_is_no_proportionality():
    assert not holds(Proportional(read("a x"), x, (x,)))
    assert holds(Proportional(read("a x"), x, (x,)), "a > 0")


@pytest.mark.parametrize(("shift", "right"), [("", True), ("+ [K = 3]", False)])
def test_simplex_integral(shift, right):
    integral = SimplexIntegral(read(r"\prod_{k=1}^K \theta_k^{a_k - 1}"), r"\theta", K)
    beta = read(rf"\frac{{\prod_{{k=1}}^K \Gamma(a_k)}}{{\Gamma(\sum_{{k=1}}^K a_k)}} {shift}")
    assert holds(Relation("=", integral, beta), r"K \ge 1", "a_k > 0") == right


def test_for_all_names_the_failing_index():
    found = answer(ForAll(read("k^2 < 10"), k, ONE, K), r"K \ge 1")
    assert found.values == (("K", "4"), ("k", "4"))
    assert not holds(ForAll(read(r"k^2 \ne 49"), k, ONE, OO))
    assert holds(ForAll(read(r"k^2 \ge k"), k, ONE, OO))


def test_connectives_and_domains():
    positive, negative = read("x > 0"), read("x < 0")
    assert not holds(Or((positive, negative)))
    assert holds(Or((positive, negative)), r"x \ne 0")
    assert not holds(And((read(r"x^2 \ge 0"), positive)))
    assert not holds(Defined(read(r"\frac{1}{3x - 1}")))
    assert holds(Defined(read(r"\int_0^1 t^{x - 1} dt")), "x > 0")
    assert not holds(Defined(read(r"\int_0^1 t^{x - 1} dt")), r"x \ge 0")
    assert holds(IntegerIn(read("K (K + 1) / 2"), ONE, OO), r"K \in \mathbb{Z}", r"K \ge 1")
    assert not holds(IntegerIn(read("K (K + 1) / 4"), ONE, OO), r"K \in \mathbb{Z}", r"K \ge 3")


@pytest.mark.parametrize(
    ("step", "right"),
    [
        (r"\frac{d}{dx} (f(x) g(x)) = f(x) \frac{d}{dx} g(x) + g(x) \frac{d}{dx} f(x)", True),
        (r"\int_a^b \frac{d}{dx} f(x) dx = f(b) - f(a)", True),
        (r"\int_{-\infty}^\infty f(x - a) dx = \int_{-\infty}^\infty f(x) dx", True),
        ("f(x) = f(-x)", False),
        ("f(x, y) = f(y, x)", False),
        ("f(x, y) f(a, b) = f(x, b) f(a, y)", False),
        (r"|f(x)| = f(x)", False),
        (r"P(X = x) = P(X \le x)", False),
    ],
)
def test_undefined_functions(step, right):
    assert holds(read(step, functions="fg")) == right


@pytest.mark.parametrize(
    "assume",
    [("x > 1", "x < 0"), ("y^2 < 0",), ("y^2 = -1",), ("a < b", "b < a"), ("x^2 + y^2 = -1",)],
)
def test_assumptions_that_allow_nothing_never_pass(sampled, assume):
    assert isinstance(sampled("x = x", *assume), Unknown)


@pytest.mark.parametrize(
    "step",
    [
        (r"\int_{-\infty}^\infty [x > 0] \sqrt{x} e^{-x} dx = \sqrt{\pi} / 2",),
        (r"1234 \approx 1200",),
        (r"p^a q \propto_p p^a", "p + q = 1", "p > 0", "q > 0"),
    ],
)
def test_what_depends_on_a_convention_is_left_undecided(sampled, step):
    assert isinstance(sampled(*step), Unknown)


def test_no_value_anywhere_never_passes(sampled):
    assert isinstance(sampled(r"\log x = \log(2x)", "x < 0"), Unknown)


def test_counterexample_is_small_and_shows_only_what_matters(sampled):
    found = sampled(r"\Gamma(n) = n!", r"n \in \mathbb{Z}", r"n \ge 1", "z > 0")
    assert found == Counterexample((("n", "2"),), "1", "2")
    assert sampled("(a + b)^2 = a^2 + b^2") == Counterexample((("a", "1"), ("b", "1")), "4", "2")


def test_counterexample_shows_the_digits_that_differ(sampled):
    found = sampled(r"\pi = 3.141592653589793")
    assert found.left.startswith("3.1415926535897932")
    assert found.right == "3.141592653589793"


def test_counterexample_satisfies_solved_equations(sampled):
    found = sampled(
        r"\theta_1 = \frac{1}{K}", r"N_k = \lambda \theta_k + 0", *COUNTS[:3], r"\lambda > 0"
    )
    point = {name: Fraction(value) for name, value in found.values}
    assert sum(point[rf"\theta_{index}"] for index in range(1, int(point["K"]) + 1)) == 1


def test_sampling_repeats_and_reaches_large_sizes(sampled):
    step = (r"\sum_{n=1}^N (x_n + 1) = N + \sum_{n=1}^N x_n", r"N \ge 0")
    first = sampled(*step)
    sampling.sample.cache_clear()
    sampling.searched.cache_clear()
    assert sampled(*step) == first
    assert "N from 0 to 24" in sampled(*step).description


def test_glance_skips_points_outside_the_domain(posed):
    assert numeric.glance(posed(r"\log(x y) = \log x + \log y")) is True
    assert numeric.glance(posed(r"\log(x y) = \log x - \log y")) is False
    assert numeric.glance(posed(r"\log(-x^2) = 1")) is None
