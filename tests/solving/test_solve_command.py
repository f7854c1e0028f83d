"""`derivekit solve`: its JSON, its exit statuses, its messages and its files."""

import json
import shlex
from dataclasses import replace

import pytest
from click.testing import CliRunner
from pypdf import PdfReader

from derivekit.cli import main
from derivekit.solving.algebra import roots
from derivekit_verify.catalogue.distributions import DISTRIBUTIONS

EXPONENTIAL = r"--density '\lambda e^{-\lambda x}' --data x --parameter '\lambda' --assume 'x > 0' "
GAMMA_PRIOR = r"--prior '\frac{b^a}{\Gamma(a)} \lambda^{a-1} e^{-b\lambda}' --set a=2 --set b=1 "


def run(arguments):
    return CliRunner().invoke(main, ["solve", *shlex.split(arguments)], catch_exceptions=False)


def test_json_and_files(tmp_path):
    result = run(f"{EXPONENTIAL}{GAMMA_PRIOR} --observed 0.5,1.2,2 --json -o '{tmp_path}'")
    report = json.loads(result.stdout)
    assert result.exit_code == 0
    assert {step["verdict"] for step in report["steps"]} <= {"proved", "checked"}
    results = {each["quantity"]: each for each in report["results"]}
    assert {each["parameter"] for each in results.values()} == {r"\lambda"}
    assert results["mle"]["latex"] == r"\frac{N}{\sum_{n=1}^{N} x_n}"
    assert results["map"]["names"]["a_N"] == "a + N"
    assert results["posterior"]["family"] == "gamma"
    assert results["posterior"]["hyperparameters"]["rate"]["value"] == 4.7
    assert {name: each["value"] for name, each in results.items()} == pytest.approx(
        {
            "mle": 3 / 3.7,
            "map": 4 / 4.7,
            "posterior_mean": 5 / 4.7,
            "evidence": 24 / 4.7**5,
            "posterior": None,
            "predictive": None,
        }
    )
    handout, solutions = (
        " ".join(page.extract_text() for page in PdfReader(tmp_path / e / f"solve-{e}.pdf").pages)
        for e in ("handout", "solutions")
    )
    assert "0.8108" in solutions and "Figure 1" in solutions
    assert "0.8108" not in handout and "gamma" not in handout and "Figure" not in handout


def test_a_wrong_step_withholds_its_formula(monkeypatch):
    right = roots.candidates
    monkeypatch.setattr(roots, "candidates", lambda *args: [7 * root for root in right(*args)])
    result = run(EXPONENTIAL + "--observed 1,3 --json")
    report = json.loads(result.stdout)
    (estimate,) = report["results"]
    assert result.exit_code == 1
    assert (estimate["latex"], estimate["value"], estimate["numerical"]) == (None, 0.5, True)
    assert report["steps"][-1]["verdict"] == "refuted"
    assert not any("7" in step["latex"] for step in report["steps"])


def test_a_wrong_entry_in_the_table_of_integrals_is_caught(monkeypatch):
    wrong = [replace(d, kernel=(d.kernel[0], f"2 {d.kernel[1]}")) for d in DISTRIBUTIONS]
    monkeypatch.setattr("derivekit_verify.catalogue.distributions.DISTRIBUTIONS", wrong)
    report = json.loads(run(EXPONENTIAL + GAMMA_PRIOR + "--json").stdout)
    assert [each["quantity"] for each in report["results"] if each["latex"]] == ["mle"]


def test_no_closed_form_is_said_plainly():
    result = run("--density cauchy --parameter mu --set s=1 --observed '-1 0 1'")
    assert result.exit_code == 0
    assert "No closed form" in result.stdout and "(numerical, not from a formula)" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (EXPONENTIAL.replace("'\\lambda e", "'2\\lambda e"), "does not integrate to one"),
        (EXPONENTIAL.replace("x > 0", "x > 1"), "does not integrate to one"),
        (r"--density 'p^x' --parameter p --assume 'x \in \{0, 1\}'", "does not sum to one"),
        (EXPONENTIAL + r"--prior 'e^{-2\lambda}'", "the prior does not integrate to one"),
        (EXPONENTIAL + "--prior 1", r"write \propto"),
        (r"--density normal --parameter 'mu,sigma^2' --prior normal", "the prior does not"),
        (EXPONENTIAL + "--observed 1,-2", "observation 2, x = -2, is outside the support"),
        ("--density poisson --parameter m --observed 1.5", "outside the support"),
        (r"--density 1 --parameter t --assume 't < x < t + 1' --observed 0,3", "outside the"),
        ("--density categorical --parameter p --observed 1,4 --set K=3", "outside the support"),
        ("--density multinomial --parameter p --observed '1,2;2,2'", "outside the support"),
        (r"--density '\prod_{k=1}^K p_k^{x_k}' --parameter p --assume '\sum_k x_k = 2'", "sum to"),
        (EXPONENTIAL + "--observed 1,two", "'two', which is not a number"),
        (EXPONENTIAL + "--prior gamma --set a=-1", "breaks the assumption a > 0"),
        (EXPONENTIAL + "--set c=1", "has no c"),
        (r"--density 'e^{-x' --parameter a", "cannot read the density, column"),
        (r"--density 'e^{-x}' --parameter a --assume 'x > 0'", "does not mention a"),
        ("--density poison --parameter a", "names no known distribution"),
    ],
)
def test_bad_input(arguments, message):
    result = run(arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    "data",
    [
        "--data x,y --observed '1,2;2,3;3,5'",
        "--data y --data x --observed 2,3,5 --observed 1,2,3",
        "--data y --observed y=2,3,5 --observed x=1,2,3",
        "--data y --covariate x --observed '(1, 2), (2, 3), (3, 5)'",
    ],
)
def test_ways_to_give_covariates(data):
    report = json.loads(run(f"--density 'normal(b x, 1)' --parameter b --json {data}").stdout)
    assert report["results"][0]["value"] == pytest.approx(23 / 14)
