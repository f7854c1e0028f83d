"""The bounds of a course are proved, and their near misses are not."""

from dataclasses import replace
from random import Random

import pytest
from exact_helpers import is_proved, lines_of, parsed

from derivekit_verify import numeric
from derivekit_verify.core.terms import Number, Relation, as_term
from derivekit_verify.exact import proving
from derivekit_verify.problem import pose
from derivekit_verify.verdicts import Counterexample, Proof

BOUNDS = lines_of("bounds.txt")
OTHER_SIGNS = {"<=": ["<", ">="], ">=": [">", "<="], "<": [">"], ">": ["<"], "=": ["<", ">"]}


@pytest.mark.parametrize("line", BOUNDS)
def test_a_bound_is_proved(line):
    assert is_proved(line)


def near_misses(claim, assumptions, random):
    """The step with another sign, without an assumption, and with one number moved."""
    yield replace(claim, op=random.choice(OTHER_SIGNS[claim.op])), assumptions
    if assumptions:
        dropped = random.choice(assumptions)
        yield claim, [each for each in assumptions if each is not dropped]
    if numbers := [part for part in claim.walk() if isinstance(part, Number)]:
        chosen = random.choice(numbers)

        def moved(term):
            return (
                as_term(term.value + random.choice((1, -1))) if term is chosen else term.map(moved)
            )

        yield moved(claim), assumptions


@pytest.mark.usefixtures("unprobed")
@pytest.mark.parametrize("start", range(4))
def test_no_near_miss_with_a_counterexample_is_proved(start):
    random, refuted = Random(start), 0
    for line in BOUNDS[start::8]:
        claim, assumptions = parsed(line)
        assert isinstance(claim, Relation)
        for problem in (pose(*each) for each in near_misses(claim, assumptions, random)):
            if isinstance(numeric.sample(problem), Counterexample):
                refuted += 1
                assert not isinstance(proving.prove(problem, frozenset(), 25_000), Proof), line
    assert refuted > 20
