import pytest
import sympy

from derivekit import Eq, check, positive, real, sqrt
from derivekit_verify.checker import judge
from derivekit_verify.problem import Problem
from derivekit_verify.verdicts import Counterexample, Held, Proof, Unknown

x = real("x")
PROBLEM = Problem(Eq(x, x), ())


def test_routes_that_disagree_are_reported_as_a_bug():
    verdict = judge(PROBLEM, Proof(), Counterexample((("x", "1"),), "1", "2"))
    assert verdict.status == "undecided"
    assert "bug in derivekit" in verdict.reason


def test_a_proof_without_a_valid_sample_is_no_pass():
    assert not judge(PROBLEM, Proof(), Unknown("no valid sample"))
    assert not check("x = x + 1", ["x > 1", "x < 0"])


def test_samples_alone_only_check():
    assert judge(PROBLEM, Unknown(""), Held("at 9 points")).status == "checked"


def test_declarations_are_assumed():
    assert check(Eq(sqrt(positive("x") ** 2), x)).status == "proved"
    assert check(Eq(sqrt(x**2), x)).status == "refuted"


def test_sympy_input_with_its_own_or_latex_assumptions():
    p, r = sympy.Symbol("sigma", positive=True), sympy.Symbol("sigma")
    assert check(sympy.Eq(sympy.log(p**2), 2 * sympy.log(p), evaluate=False))
    step = sympy.Eq(sympy.log(r**2), 2 * sympy.log(r))
    assert check(step).status == "refuted"
    assert check(step, r"\sigma > 0")
    assert check(step, [r > 0])


def test_an_expression_is_not_a_step():
    with pytest.raises(TypeError, match="equation or inequality"):
        check(x + 1)


@pytest.mark.parametrize(
    ("step", "assume", "status"),
    [
        (r"\frac{d}{dz} s = s (1 - s)", [r"s = \frac{1}{1 + e^{-z}}"], "proved"),
        (r"\frac{d}{dz} s = 0", [r"s = \frac{1}{1 + e^{-z}}"], "refuted"),
        ("a x = 1", [r"a = \frac{1}{x}"], "proved"),
        (r"\sum_{k=1}^{3} a_k = 6 + 3 k", ["a_i = i + k"], "proved"),
        (r"\sigma s_1 = 0", [r"s_n = \sqrt{n \sigma^2}"], "refuted"),
        ("a = 6", ["a = 2 b", "b = 3"], "proved"),
        ("b = 2", ["a = 2 b", "a = 4"], "proved"),
        (
            r"\sum_{k=1}^{K} t_k = 1",
            [r"t_K = 1 - \sum_{k=1}^{K-1} t_k", r"K \ge 1"],
            "proved",
        ),
        (r"\sum_{i=1}^{N} 1 = N", [], "refuted"),
        (r"\sum_{i=1}^{N} 1 = N", [r"N \ge 0"], "proved"),
    ],
)
def test_definitions_and_conventions(step, assume, status):
    assert check(step, assume).status == status


def test_a_verdict_shows_as_mathematics():
    shown = check("(x + 1)^2 = x^2 + 1")._repr_markdown_()
    assert shown.startswith("$$(x + 1)^2 = x^2 + 1$$")
    assert "**refuted**" in shown
