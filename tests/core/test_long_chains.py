"""Chains of definitions that would double with each link if they were written out."""

import pytest

from derivekit import check
from derivekit_verify.latex import read_step
from derivekit_verify.problem import pose


def chain(link, length):
    return ["u_1 = x"] + [
        f"u_{{{n}}} = " + link.replace("u", f"u_{{{n - 1}}}") for n in range(2, length + 1)
    ]


@pytest.mark.parametrize("length", [12, 40, 300])
def test_the_problem_does_not_grow_with_the_chain(length):
    step = f"u_{{{length}}} = u_{{{length - 1}}} - u_{{{length - 1}}}^2"
    problem = pose(*read_step(step, chain("u (1 - u)", length)))
    assert sum(1 for term in (problem.claim, *problem.assumptions) for _ in term.walk()) < 1000
    assert check(step, chain("u (1 - u)", length)).status == "proved"


def test_a_step_that_needs_every_link():
    assert check("u_{40} = 2^{39} x", chain("u + u", 40)).status == "proved"
    assert check("u_{40} = 2^{40} x", chain("u + u", 40)).status == "refuted"


def test_a_name_that_is_left_free_hides_no_variable():
    verdict = check(r"\frac{d}{dx} u_{40} = 0", chain("u + u", 40))
    assert verdict.status == "undecided"
    assert "written out" in verdict.reason


def test_a_link_that_is_also_an_element_of_a_sum_refutes_nothing():
    verdict = check(r"\sum_{k=1}^{40} u_k = 2 u_{40} - x", chain("u + u", 40))
    assert verdict.status != "refuted"
