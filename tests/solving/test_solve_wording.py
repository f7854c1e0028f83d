"""`solve` says only what it has shown, states its conditions, and prints only right digits."""

import pytest

import derivekit_templates as page
from derivekit import build, solve
from derivekit.building.editions import compose


def printed(solution):
    body = compose(solution.sheet().fill(), "solutions", lambda _: page.Drawing(b"", b"", 1))
    return " ".join(each for each in page.walk(body) if isinstance(each, str)) + str(solution)


def test_a_family_that_is_not_recognised_is_not_denied():
    priors = ["normal(0, 1)"] * 2
    said = printed(solve("normal(a + b x, 1)", "x, y", "a, b", prior=priors))
    assert "No standard family was recognised" in said
    assert "conjugate" not in said and "is not" not in said


def test_statistics_that_are_not_found_are_not_denied():
    density = r"q [x = 0] + (1 - q) \frac{m^x e^{-m}}{x!}"
    assume = [r"x \in \{0, 1, \dots\}", "0 < q < 1", "m > 0"]
    said = printed(solve(density, "x", "q, m", assume=assume))
    assert "No reduction to a few statistics was found" in said
    assert "cannot" not in said and "has to" not in said


def test_a_change_of_sign_is_a_checked_line():
    solution = solve("normal(0, v)", "x", "v")
    assert "changes sign" in printed(solution)
    assert any(
        r"\le 0" in step.latex and step.verdict == "proved" for step in solution.findings.steps
    )


def test_a_condition_that_the_model_lacks_is_stated():
    assume = [r"x \in \{0, 1\}", r"0 \le p \le 1"]
    assert "0 < p < 1" in printed(solve("p^x (1-p)^{1-x}", "x", "p", assume=assume))
    assert "Assume that" not in printed(solve("exponential", "x", "lambda", prior="gamma"))


def test_the_sheet_counts_the_same_steps(tmp_path):
    solution = solve("poisson", "x", "lambda", prior="gamma(2, 1)", observed=[3, 1, 4])
    [built] = build(solution.sheet(), out=tmp_path, formats="tex").sheets
    assert built.proved + built.checked == len(solution.findings.steps)


def test_data_far_from_zero_lose_no_digit():
    solution = solve("normal", "x", r"\mu, \sigma^2", observed=[10**17 + n % 4 for n in range(40)])
    assert solution.result("mle", "sigma^2").value == 1.25
    assert r"\hat{\sigma}^2 = 1.25" in str(solution)


@pytest.mark.parametrize("quantity", ["mle", "map", "posterior_mean"])
def test_a_numerical_zero_has_no_digits_of_noise(quantity):
    solution = solve("cauchy(m, 1)", "x", "m", prior="normal(0, 1)", observed=[-1, 0, 1])
    assert solution.result(quantity).value == 0
