import math
from fractions import Fraction

import flint
import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from derivekit_verify.core.terms import Derivative, Function, Integral, Symbol, as_term
from derivekit_verify.latex import read
from derivekit_verify.numeric import EvaluationError, NoValue, evaluate, float_function
from derivekit_verify.numeric.arithmetic.balls import as_ball, as_fraction, divide, may_be_zero
from derivekit_verify.numeric.effort import Effort
from derivekit_verify.numeric.functions import NUMERICS

x = Symbol("x")
ANGLES = "sin cos tan cot sec csc asin acos atan sinh cosh tanh"
REFERENCES = {
    name: getattr(mpmath, name)
    for name in f"exp log sqrt gamma digamma factorial zeta erf erfc erfinv {ANGLES}".split()
} | {"Phi": mpmath.ncdf}
fractions = st.fractions(-50, 50, max_denominator=1000)


def test_rational_values_are_exact():
    assert evaluate(read(r"\frac{3 + 4}{10 + 3 \cdot 4}")) == Fraction(7, 22)
    assert evaluate(read(r"\binom{-1/2}{2} \sqrt{4/9} \, \Gamma(3)")) == Fraction(1, 2)
    assert evaluate(read(r"0^0 + \sum_{k=3}^1 k + \prod_{k=3}^1 k + \binom{3}{-1}")) == 2


def test_values_for_scalars_sequences_and_arrays():
    term = read(r"\sum_{k=1}^K n_k a_{k1} / x")
    values = {"K": 2, "n": [3, 0.5], "a": [[1], [4]], x: Fraction(1, 2)}
    assert evaluate(term, values) == 10
    with pytest.raises(EvaluationError, match="n_3 was given no value"):
        evaluate(term, {**values, "K": 3})


@pytest.mark.parametrize("latex", ["1/0", r"\log 0", r"\Gamma(-2)", "(-8)^{1/3}", "0^{-1}"])
def test_no_value(latex):
    with pytest.raises(NoValue):
        evaluate(read(latex))


def test_cancellation_raises_the_precision():
    found = evaluate(read(r"(e^{10^{-60}} - 1 - 10^{-60}) \cdot 10^{120}"))
    assert float(found) == pytest.approx(0.5, rel=1e-14)


@pytest.mark.parametrize("name", REFERENCES)
def test_each_function_and_its_derivative_and_integral(name):
    term, reference = Function(name, (x,)), REFERENCES[name]
    with mpmath.workdps(40):
        at = mpmath.mpf(3) / 7
        assert abs(evaluate(term, {x: Fraction(3, 7)}) / reference(at) - 1) < 1e-29
        if name != "zeta":
            slope = evaluate(Derivative(term, x), {x: Fraction(3, 7)})
            assert float(slope) == pytest.approx(float(mpmath.diff(reference, at)), rel=1e-12)
    assert float_function(term, [x])(0.3) == pytest.approx(float(reference(0.3)), rel=1e-12)
    area = evaluate(Integral(term, x, as_term(0.25), as_term(0.5)))
    assert float(area) == pytest.approx(float(mpmath.quad(reference, [0.25, 0.5])), rel=1e-8)


@given(st.lists(st.tuples(st.sampled_from("+-*/"), fractions), min_size=1, max_size=12), fractions)
def test_a_ball_always_holds_the_exact_result(steps, start):
    exact, ball = start, as_ball(start, 24)
    for op, number in steps:
        operand = as_ball(number, 24)
        if op == "+":
            exact, ball = exact + number, ball + operand
        elif op == "-":
            exact, ball = number - exact, operand - ball
        elif op == "*":
            exact, ball = exact * number, ball * operand
        elif not may_be_zero(ball):
            exact, ball = number / exact, divide(operand, ball)
        assert abs(as_fraction(ball) - exact) <= as_fraction(ball.radius)


def test_float_function_survives_overflow_and_marks_gaps():
    density = read(r"\frac{x^{a-1} (1-x)^{a-1}}{B(a, a)}")
    assert float_function(density, [x], {"a": 2000})(0.5) == pytest.approx(50.4595, rel=1e-5)
    assert math.isnan(float_function(read(r"\log x"), [x])(-1))
    assert float_function(read(r"\int_0^x y t \, dt"), [x, Symbol("y")])(2, 3) == pytest.approx(6)


@given(st.sampled_from(sorted(REFERENCES)), st.integers(8, 120), st.integers(4, 40))
def test_a_function_encloses_all_that_it_takes_on_a_ball(name, centre, width):
    middle, radius = Fraction(centre, 128), Fraction(1, 2 ** (width + 1))
    found = NUMERICS[name].precise(Effort(1e6), as_ball(middle, 64).widened(radius / 16))
    for way in (-1, 0, 1):
        with mpmath.workdps(40):
            value = REFERENCES[name](mpmath.mpf(float(middle + way * radius / 16)))
            assert may_be_zero(found - Fraction(str(value)))


def test_the_precision_of_other_users_of_arb_is_left_alone():
    before = flint.ctx.prec
    evaluate(read(r"\Gamma(1/3) e^{\pi}"))
    assert flint.ctx.prec == before
