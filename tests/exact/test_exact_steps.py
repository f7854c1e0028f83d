"""True steps are proved and false ones are not, by the exact route alone."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from exact_helpers import is_proved, lines_of, parsed

from derivekit_verify import exact
from derivekit_verify.core.claims import Maximum, Proportional
from derivekit_verify.core.terms import ONE, Integral, Neg, Relation, SimplexIntegral, Symbol
from derivekit_verify.latex import read, read_step
from derivekit_verify.problem import Problem, pose
from derivekit_verify.verdicts import Unknown

DATA = Path(__file__).parents[1] / "data"
LABELLED = [
    json.loads(line)
    for name in ("course.jsonl", "reported.jsonl")
    for line in (DATA / name).read_text(encoding="utf-8").splitlines()
]


@pytest.mark.parametrize("line", lines_of("true_steps.txt"))
def test_a_true_step_is_proved(line):
    assert is_proved(line)


@pytest.mark.usefixtures("unprobed")
@pytest.mark.parametrize("line", lines_of("false_steps.txt"))
def test_a_false_step_is_not(line):
    assert not is_proved(line)


@pytest.mark.parametrize("step", LABELLED, ids=lambda step: step["id"])
def test_the_labelled_steps(step):
    assert is_proved(pose(*read_step(step["latex"], step["assume"]))) == step["holds"]


@pytest.mark.parametrize("line", lines_of("maxima.txt"))
def test_maxima(line):
    objective, point, *rest = line[2:].split(";;")
    variables, values = zip(*(map(read, p.split("=", 1)) for p in point.split("&")), strict=True)
    _, assumptions = parsed(";;".join(["1 = 1", *rest]))
    claim = Maximum(read(objective), variables, values)
    assert is_proved(pose(claim, assumptions)) == line.startswith("T")


@pytest.mark.parametrize(
    ("right", "wrong", "assumptions"),
    [
        (
            r"\prod_{k=1}^{K} x_k \prod_{k=1}^{K} y_k \prod_{k=1}^{K} z_k"
            r" = \prod_{k=1}^{K} x_k y_k z_k",
            r"\prod_{k=1}^{K} x_k \prod_{k=1}^{K} y_k \prod_{k=1}^{K} z_k"
            r" = \prod_{k=1}^{K} x_k z_k",
            "K1",
        ),
        (
            r"(\prod_{k=1}^{K} t_k^{c_k}) \prod_{j=1}^{K} t_j^{a_j-1}"
            r" = \prod_{k=1}^{K} t_k^{c_k+a_k-1}",
            r"(\prod_{k=1}^{K} t_k^{c_k}) \prod_{j=1}^{K} t_j^{a_j-1}"
            r" = \prod_{k=1}^{K} t_k^{c_k+a_k}",
            "K1 ;; t_k > 0",
        ),
        (
            r"\frac{\partial}{\partial x_k} \sum_{k=1}^{K} x_k^2 = 2 x_k",
            r"\frac{\partial}{\partial x_k} \sum_{k=1}^{K} x_k^2 = \sum_{k=1}^{K} 2 x_k",
            r"K1 ;; k \in \{1, \dots, K\}",
        ),
        (
            r"\left. \sum_{k=1}^{K} x_k y_j \right|_{j=k} = y_k \sum_{i=1}^{K} x_i",
            r"\left. \sum_{k=1}^{K} x_k y_j \right|_{j=k} = \sum_{k=1}^{K} x_k y_k",
            "K1 ;; k1",
        ),
        (r"\sum_{k=3}^{1} x_k = 0", r"\sum_{k=3}^{1} x_k = -x_2", "K1"),
        (
            r"\sum_{i=0}^{M} (-1)^i \binom{M}{i} = [M = 0]",
            r"\sum_{i=0}^{M} (-1)^i \binom{M}{i} = 0",
            "M0",
        ),
        (r"\sum_{k=1}^{K} [2k = 3] = 0", r"\sum_{k=1}^{K} [2k = 3] = 1", "K2"),
        (
            r"\sum_{i=0}^{200} \binom{200}{i} / 2^{200} = 1",
            r"\sum_{i=0}^{200} \binom{200}{i} / 2^{200} = 0",
            "K1",
        ),
        (
            r"\int_0^1 x^{1/3} \sqrt{1 - x} \, dx \approx 0.4589",
            r"\int_0^1 x^{1/3} \sqrt{1 - x} \, dx \approx -0.4589",
            "K1",
        ),
        (
            r"n m = \sum_{i=1}^{n} x_i",
            r"m = \sum_{i=1}^{n} x_i",
            r"n1 ;; \sum_{i=1}^{n} (x_i - m) = 0",
        ),
        (
            r"b = \frac{1}{a n} \sum_{i=1}^{n} x_i",
            r"b = \frac{a}{n} \sum_{i=1}^{n} x_i",
            r"n1 ;; a > 0 ;; b > 0 ;; -\frac{a n}{b} + \sum_{i=1}^{n} \frac{x_i}{b^2} = 0",
        ),
        ("x - (y - z) = x - y + z", "x - (y - z) = x - y - z", "K1"),
    ],
)
def test_what_sympy_gets_wrong(right, wrong, assumptions):
    assert is_proved(f"{right} ;; {assumptions}")
    assert not is_proved(f"{wrong} ;; {assumptions}")


@pytest.mark.parametrize(
    ("left", "right", "holds"),
    [
        (r"\frac{t^a (1 - t)^b t}{B(a, b)}", "t^{a + 1} (1 - t)^b", True),
        ("e^{-(t - a)^2 / b}", "e^{(2 a t - t^2) / b}", True),
        ("t^a", "t^{a + 1}", False),
        ("(a - b) t", "t", False),
        ("t + a", "t", False),
    ],
)
def test_proportion(left, right, holds):
    _, assumptions = parsed("1 = 1 ;; a > 0 ;; b > 0 ;; 0 < t < 1")
    claim = Proportional(read(left), read(right), (Symbol("t"),))
    assert is_proved(pose(claim, assumptions)) == holds


@pytest.mark.parametrize(
    ("factor", "mean", "least", "holds"),
    [
        ("1", "1", "0", True),
        ("1", "1", "-1", False),
        ("t_j", r"a_j / \sum_{k=1}^{K} a_k", "0", True),
        ("t_j", "a_j", "0", False),
        (r"\ln t_j", r"\psi(a_j) - \psi(\sum_{k=1}^{K} a_k)", "0", True),
        ("t_{K+1}", "1", "0", False),
    ],
)
def test_dirichlet_expectations(factor, mean, least, holds):
    _, assumptions = parsed(f"1 = 1 ;; K1 ;; jK ;; a_k > {least}")
    body = read(factor) * read(r"\prod_{k=1}^{K} t_k^{a_k - 1}")
    total = read(r"\frac{\prod_{k=1}^{K} \Gamma(a_k)}{\Gamma(\sum_{k=1}^{K} a_k)}")
    claim = Relation("=", SimplexIntegral(body, "t", Symbol("K")), read(mean) * total)
    assert is_proved(pose(claim, assumptions)) == holds


@pytest.mark.parametrize(
    "text",
    [
        "9^{9^{9^9}} = 1",
        r"\sum_{k=1}^{10^{12}} \frac{\sin k}{k} = 1",
        "(a + b + c + d)^{1000} = 1",
        "(10^{100})! = 1",
        r"\binom{10^{20}}{10^{10}} = 1",
        r"\prod_{k=1}^{10^9} k^k = 2",
        r"\int_0^1 x^{1000000} e^{x} dx = 1",
        r"\frac{1}{x^{10^{30}} - 1} + \frac{1}{x - 1} = 1",
        r"\sum_{k=1}^{n} k^{5000} = 1",
        r"\sum_{k=1}^{2000} \frac{1}{k^{50} + 1} = 1",
        r"\frac{1}{(a + b + c + d + f + g)^8 + 1} = \frac{1}{(a + b + c)^8 (d + f)^7 - 1}",
        r"\ln(x^{24} y^{23} z^{22} + (x + y + z)^4 + w^{24} v^{11}) = 1",
        r"\frac{d^{20}}{dx^{20}} \Gamma(1 + e^{x}) = 1",
        "".join(f"(x_{{{n}}} + y_{{{n}}})" for n in range(40)) + " = 1",
    ],
)
def test_huge_steps_end_without_a_proof(text):
    assert not is_proved(f"{text} ;; n1")


def test_deep_nesting_is_no_crash():
    x = term = Symbol("x")
    for _ in range(150):
        term = Integral(Neg(term), x, ONE, Symbol("y"))
    assert isinstance(exact.prove(Problem(Relation("=", term, ONE), ())), Unknown)


def test_plain_steps_leave_sympy_unloaded():
    script = (
        "import sys; from derivekit_verify import exact, latex, problem;"
        r"posed = problem.pose(*latex.read_step(r'\Gamma(4) (a + 1) = 6 a + 3!'));"
        "print(type(exact.prove(posed)).__name__, 'sympy' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["Proof", "False"]
