import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import derivekit as dk
from derivekit.library.categorical.mle_with_zeros import categorical_mle
from derivekit.library.categorical.smoothing import laplace_smoothing
from derivekit.library.gamma_function.beta_gamma import beta_gamma

KNOWN = {}


def rows(result):
    return [f"{line.left} {line.relation} {line.right}".strip() for line in result.lines]


def test_the_substitution_comes_before_the_arithmetic():
    estimate = categorical_mle.at(n=(3, 1, 6), i=3)
    assert rows(estimate) == [
        "N = 3 + 1 + 6",
        "= 10",
        r"\hat{\theta}_3 = \frac{6}{10}",
        r"= \frac{3}{5}",
    ]
    assert estimate.value == Fraction(3, 5)
    assert estimate.check(KNOWN).status == "proved"


@settings(max_examples=15)
@given(st.lists(st.integers(0, 30), min_size=2, max_size=9).filter(any), st.integers(1, 9))
def test_values_agree_with_plain_arithmetic(counts, strength):
    result = laplace_smoothing.at(n=counts, k=strength)
    whole = sum(counts) + strength * len(counts)
    assert result.value == tuple(Fraction(count + strength, whole) for count in counts)
    assert result.check(KNOWN).status == "proved"


def test_an_irrational_value_is_rounded_and_the_rounding_is_checked():
    result = beta_gamma.at(x=dk.Rational(1, 2), y=dk.Rational(1, 2))
    assert result.value == pytest.approx(math.pi)
    assert rows(result)[-1] == r"\approx 3.142"
    assert rows(result.rounded(6))[-1] == r"\approx 3.141593"
    assert result.check(KNOWN)


def test_a_table_of_data_gives_both_sizes():
    rows_, columns = dk.integer("m n", at_least=1)
    i, j = dk.indices("i j")

    @dk.derivation("Mean of a table")
    def mean(d):
        cells = dk.Sum(dk.sequence("x")[i, j], (j, 1, columns), (i, 1, rows_))
        return d.define("M", cells / (rows_ * columns))

    result = mean.at(x=[[1, 2, 3], [4, 5, 0.6]])
    assert result.value == Fraction(26, 10)
    assert rows(result)[-1] == "= 2.6"
    assert result.check().status == "proved"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"n": (3, -1, 6)}, "assumes"),
        ({"n": (3, 1.5)}, "assumes"),
        ({"n": (0, 0)}, "assumes"),
        ({"n": (3,)}, "assumes"),
        ({"n": (3, 1), "N": 5}, "assumes"),
        ({"n": (3, 1), "K": 3}, "both 3 and 2"),
        ({"n": (3, 1), "i": 3}, "not among the values"),
        ({"m": (3, 1)}, "no sequence called m"),
        ({"n": ()}, "needs 1 to"),
        ({"K": 2}, "no value until"),
    ],
    ids=str,
)
def test_values_that_the_result_does_not_cover_are_refused(values, cause):
    with pytest.raises(dk.InputError, match=cause) as raised:
        _ = categorical_mle.at(**values).value
    assert raised.value.source.file == __file__


def test_a_value_very_near_a_decimal_is_not_said_to_equal_it():
    x = dk.real("x")

    @dk.derivation("The logistic function")
    def logistic(d):
        d.calc(dk.exp(x) / (dk.exp(x) + 1)).equals(1 / (1 + dk.exp(-x)))

    result = logistic.at(x=270).rounded(3)
    assert rows(result)[-1] == r"\approx 1.000"
    assert result.check(KNOWN)


def test_conditions_on_variables_that_are_not_given_must_still_be_possible():
    theta = dk.real("theta", between=(0, 1))
    heads, tails = dk.real("h t")

    @dk.derivation("A stationary point")
    def stationary(d):
        d.assume(heads + tails > 0)
        d.suppose(dk.Eq(heads / theta, tails / (1 - theta))).by(dk.solve_for(theta))

    assert stationary.at(h=5, t=2).value == Fraction(5, 7)
    with pytest.raises(dk.InputError, match="nothing fits"):
        _ = stationary.at(h=5, t=-2).value


def test_the_limit_of_a_sum_must_be_given_a_whole_number():
    n, k = dk.positive("n k")
    triangle = dk.derivation("Triangle")(
        lambda d: d.calc(dk.Sum(k, (k, 1, n))).equals(n * (n + 1) / 2)
    )
    with pytest.raises(dk.InputError, match="assumes"):
        _ = triangle.at(n=2.5).value


def test_lists_in_one_sum_must_be_equally_long():
    x, y = dk.sequence("x y")
    dot = dk.derivation("Dot")(lambda d: d.define("S", dk.Sum(x["k"] * y["k"], ("k", 1, "N"))))
    assert dot.at(x=(1, 2), y=(3, 4)).value == 11
    with pytest.raises(dk.InputError, match="both 2 and 3"):
        _ = dot.at(x=(1, 2), y=(1, 2, 3)).value


def test_an_element_past_the_end_is_refused_inside_an_integral_too():
    x, (k, u) = dk.sequence("x"), dk.indices("k u")
    shifted = dk.Integral(u * dk.Sum(x[k + 1], (k, 1, 3)), (u, 0, 1))
    with pytest.raises(dk.InputError, match="needs x_4"):
        _ = dk.derivation("Shifted")(lambda d: d.define("S", shifted)).at(x=(1, 2, 4)).value


def test_a_running_total_may_stop_before_the_end_of_the_data():
    m, t = dk.indices("m t")

    @dk.derivation("A running total")
    def running(d):
        return d.define("c_t", dk.Sum(dk.sequence("y")[m], (m, 1, t)))

    assert running.at(y=(3, 4, 5), t=2).value == 7
