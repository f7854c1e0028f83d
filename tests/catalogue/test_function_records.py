"""What every function's record must pass. SciPy is the reference."""

import math
import random

import numpy as np
import pytest
from scipy import special

import derivekit as dk
from derivekit.errors import InputError
from derivekit.solving.algebra import arrays
from derivekit_verify import numeric
from derivekit_verify.catalogue.functions import FUNCTIONS
from derivekit_verify.core.terms import Derivative, Function, Indicator, Symbol, as_term
from derivekit_verify.function_formulas import domain
from derivekit_verify.latex import read
from derivekit_verify.numeric.functions import NUMERICS

X = Symbol("x")
IN_SCIPY = {
    "root": lambda x, n: x ** (1 / n),
    "ceiling": np.ceil,
    "min": min,
    "max": max,
    "binomial": special.binom,
    "factorial": lambda x: special.gamma(x + 1),
    "cot": lambda x: 1 / np.tan(x),
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "Phi": special.ndtr,
    "sigmoid": special.expit,
    "softplus": lambda x: np.logaddexp(0, x),
}
UNARY = [name for name, each in FUNCTIONS.items() if 1 in each.arities]
every_function = pytest.mark.parametrize("name", FUNCTIONS)


def arguments(name, draw):
    count = FUNCTIONS[name].arities[0]
    values = [draw.randint(5, 95) / 100 for _ in range(count)]
    return {"factorial2": [draw.randint(1, 9)], "polygamma": [2, values[0]]}.get(name, values)


@every_function
def test_it_is_an_abbreviation_or_has_values_of_its_own(name):
    assert bool(FUNCTIONS[name].means) != (name in NUMERICS)


@every_function
def test_every_evaluator_agrees_with_scipy(name):
    reference = IN_SCIPY.get(name) or getattr(special, name, None) or getattr(np, name)
    draw = random.Random(name)
    for values in (arguments(name, draw) for _ in range(4)):
        call = getattr(dk, FUNCTIONS[name].python or name)(*values)
        found = (
            numeric.evaluate(call),
            numeric.float_function(call, [])(),
            arrays.evaluate(call, {}),
            call.to_sympy().evalf(),
        )
        assert [*map(float, found)] == pytest.approx([float(reference(*values))] * 4, rel=1e-10)


@every_function
def test_it_reads_back_in_every_spelling(name):
    each = FUNCTIONS[name]
    call = Function(name, tuple(map(Symbol, "xy"[: each.arities[0]])))
    inside = ", ".join(map(str, call.args))
    heads = [rf"\operatorname{{{word}}}" for word in each.words.split()] + each.letters.split()
    assert str(read(str(call))) == str(call)
    assert all(read(f"{head}({inside})") == call for head in heads)


@pytest.mark.parametrize("name", [name for name in UNARY if FUNCTIONS[name].domain is not None])
@pytest.mark.parametrize("x", [-2, -1, -0.5, 0, 0.5, 1, 2])
def test_it_has_a_value_exactly_on_its_domain(name, x):
    call = Function(name, (as_term(x),))
    is_inside = all(numeric.evaluate(Indicator(each)) for each in domain(call))
    assert math.isfinite(numeric.float_function(call, [])()) == is_inside


@pytest.mark.parametrize("name", [name for name in UNARY if name != "factorial2"])
def test_both_routes_know_its_slope_or_decline(name):
    call, step = Function(name, (X,)), 1e-6
    value = numeric.float_function(call, [X])
    quotient = (value(0.3 + step) - value(0.3 - step)) / (2 * step)
    slope = numeric.evaluate(Derivative(call, X), {X: 0.3})
    assert float(slope) == pytest.approx(quotient, rel=1e-6)
    wrong = dk.check(dk.Eq(Derivative(call, X), Derivative(call, X) + call + 1), "0.2 < x < 0.4")
    assert wrong.status == "refuted"


@pytest.mark.parametrize("name", [name for name, each in FUNCTIONS.items() if each.inverse])
def test_its_inverse_undoes_it(name):
    undone = read(rf"\operatorname{{{name}}}^{{-1}}(\operatorname{{{name}}}(0.3))")
    assert float(numeric.evaluate(undone)) == pytest.approx(0.3)


def upright(text):
    for word in ("sigmoid", "expit", "logit", "softplus"):
        text = text.replace(word, rf"\operatorname{{{word}}}")
    return text


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("sigmoid(-x) = 1 - expit(x)", "sigmoid(-x) = -expit(x)", []),
        (
            r"\frac{d}{dx} sigmoid(x) = sigmoid(x) (1 - sigmoid(x))",
            r"\frac{d}{dx} sigmoid(x) = sigmoid(x) (1 + sigmoid(x))",
            [],
        ),
        ("logit(sigmoid(x)) = x", "logit(sigmoid(x)) = -x", []),
        ("sigmoid(logit(p)) = p", "sigmoid(logit(p)) = 1 - p", ["0 < p < 1"]),
        ("softplus(x) - softplus(-x) = x", "softplus(x) + softplus(-x) = x", []),
        (r"\log sigmoid(x) = -softplus(-x)", r"\log sigmoid(x) = -softplus(x)", []),
        (r"\frac{d}{dx} softplus(x) = sigmoid(x)", r"\frac{d}{dx} softplus(x) = sigmoid(-x)", []),
        ("q < 1", "q < 0.99", ["q = sigmoid(x)"]),
    ],
)
def test_an_abbreviation_is_checked_by_its_meaning(true, false, assume):
    given = [*map(upright, assume)]
    assert dk.check(upright(true), given).status == "proved"
    assert dk.check(upright(false), given).status == "refuted"


def test_an_abbreviation_has_no_value_outside_its_domain():
    assert dk.check(upright("sigmoid(logit(p)) = p")).status == "refuted"


def test_rules_work_on_an_abbreviation():
    x = dk.real("x")

    @dk.derivation("The slope of the softplus")
    def slope(d):
        d.calc(dk.sigmoid(2 * x)).by(dk.unfold(dk.sigmoid))
        d.calc(dk.Derivative(dk.softplus(x), x)).by(dk.differentiate())

    assert [line.right for line in slope.lines] == [
        r"\frac{1}{1 + e^{-2 x}}",
        r"\frac{e^x}{e^x + 1}",
    ]
    assert slope.check().status == "proved"


@pytest.mark.parametrize(("own", "known"), [("logit", dk.logit), ("Phi", dk.Phi)])
def test_an_authors_function_cannot_look_like_one_of_these(own, known):
    step = dk.derivation("Alike")(lambda d: d.calc(dk.function(own)(X)).equals(known(X)))
    with pytest.raises(InputError, match="a reader would connect it"):
        step.check()
