"""The named facts: each can be switched off, is recognised in other words, and is documented."""

import re
from pathlib import Path

import pytest
from exact_helpers import is_proved, problem

from derivekit_verify import exact, numeric
from derivekit_verify.exact.facts import FACTS, FORMULAS
from derivekit_verify.verdicts import Held

ROOT = Path(__file__).parents[2]
# With these two left on, some facts have an honest proof from first principles.
FIRST_PRINCIPLES = {"induction", "mean-value", "geometric-sum"}


def stated(fact):
    return problem(" ;; ".join((fact.statement, *fact.conditions)))


@pytest.mark.parametrize("fact", FORMULAS, ids=lambda fact: fact.name)
def test_a_fact_is_true_and_proves_itself(fact):
    assert isinstance(numeric.sample(stated(fact)), Held)
    assert fact.name in exact.prove(stated(fact)).facts


@pytest.mark.parametrize("fact", FORMULAS, ids=lambda fact: fact.name)
def test_a_fact_restates_itself_and_is_then_out_of_reach(fact):
    without = exact.facts_restated_by(stated(fact))
    assert without >= {fact.name, *fact.within}
    assert not is_proved(stated(fact), without | FIRST_PRINCIPLES)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (r"1 = \Gamma(1)", "gamma-one"),
        (r"0! = 1", "gamma-one"),
        (r"\Gamma(z) = (z - 1) \Gamma(z - 1) ;; z > 1", "gamma-recurrence"),
        (r"\frac{\Gamma(a + 1)}{\Gamma(a)} = a ;; a > 0", "gamma-recurrence"),
        (r"\Gamma(a + 3) = (a + 2) \Gamma(a + 2) ;; a > 0", "gamma-recurrence"),
        (r"\Gamma(a_1 + 1) = a_1 \Gamma(a_1) ;; a_1 > 0", "gamma-recurrence"),
        (r"\ln \Gamma(a + 1) = \ln a + \ln \Gamma(a) ;; a > 0", "gamma-recurrence"),
        (r"\int_0^\infty t^a e^{-t} dt = a \Gamma(a) ;; a > 0", "gamma-recurrence"),
        (r"\Gamma(a) \Gamma(b) = \Gamma(a + b) B(b, a) ;; a > 0 ;; b > 0", "beta-gamma"),
        (
            r"\int_0^1 t^a (1 - t)^b dt = \frac{\Gamma(a + 1) \Gamma(b + 1)}{\Gamma(a + b + 2)}"
            r" ;; a > 0 ;; b > 0",
            "beta-gamma",
        ),
        (r"\Gamma(1/2) = \sqrt{\pi}", "gaussian-integral"),
        (r"\int_{-\infty}^{\infty} e^{-z^2/2} dz = \sqrt{2 \pi}", "gaussian-integral"),
        (r"\sum_{j=0}^{n} \binom{n}{j} t^j = (1 + t)^n ;; n0", "binomial-theorem"),
        (r"\sum_{j=1}^{\infty} q^j = \frac{q}{1 - q} ;; 0 < q < 1", "geometric-series"),
        (r"\ln(1 + u) \le u ;; u > -1", "log-tangent"),
        (r"1 - \frac{1}{u} \le \ln u ;; u > 0", "log-tangent"),
    ],
)
def test_other_spellings_are_restatements(line, name):
    without = exact.facts_restated_by(problem(line))
    assert name in without
    assert not is_proved(line, without | FIRST_PRINCIPLES)


@pytest.mark.parametrize(
    "line",
    [
        r"\int_0^\infty x \frac{b^a}{\Gamma(a)} x^{a-1} e^{-bx} dx = \frac{a}{b} ;; a > 0 ;; b > 0",
        r"\frac{\Gamma(a + N)}{\Gamma(a)} = \prod_{i=0}^{N-1} (a + i) ;; a > 0 ;; N0",
        r"B(x + 1, y) = \frac{x}{x + y} B(x, y) ;; x > 0 ;; y > 0",
        r"\sum_{k=0}^{n} k \binom{n}{k} p^k (1 - p)^{n-k} = n p ;; n1 ;; 0 < p < 1",
        r"\sum_{k=1}^{\infty} k p (1 - p)^{k-1} = \frac{1}{p} ;; 0 < p < 1",
        r"\sum_{k=1}^{K} \theta_k \ln(K \theta_k) \ge 0 ;; K1 ;; simplex",
    ],
)
def test_an_application_is_no_restatement(line):
    assert is_proved(line)
    assert not exact.facts_restated_by(problem(line))


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (r"\Gamma(1) = \int_0^\infty e^{-u} u^{1-1} du", "gamma-one"),
        (r"\int_0^\infty e^{-u} du = 1", "gamma-one"),
        (r"\Gamma(x + 1) = \int_0^\infty u^x e^{-u} du ;; x > 0", "gamma-recurrence"),
        (r"B(x, y) = \int_0^1 t^{x-1} (1 - t)^{y-1} dt ;; x > 0 ;; y > 0", "beta-gamma"),
    ],
)
def test_definitions_serve_with_a_fact_switched_off(line, name):
    assert is_proved(line, {name, *FACTS[name].within})


def test_the_code_and_the_docs_name_exactly_the_listed_facts():
    folder = Path(exact.__file__).parent
    calls = [
        call
        for file in folder.rglob("*.py")
        for call in re.findall(
            r"(?:use\(|facts\.add\(|yield (?=\")|Proof\()(.*)", file.read_text(encoding="utf-8")
        )
    ]
    moves = (folder.parent / "proofs" / "moves.py").read_text(encoding="utf-8")
    calls += re.findall(r"Inference\((.*)\)", moves)
    assert {name for call in calls for name in re.findall(r'"([a-z-]+)"', call)} == set(FACTS)
    page = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `([a-z-]+)` \|(.*)$", page, re.MULTILINE))
    assert set(rows) == set(FACTS)
    for fact in FACTS.values():
        assert all(part in rows[fact.name] for part in (fact.statement, *fact.conditions))
