import ast
import random
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import pytest
from mutations import KINDS, library, mutants

import derivekit.library
from derivekit_verify.core.terms import Relation
from derivekit_verify.proofs import discharge

LIBRARY = library()
KNOWN = {}

# Alterations that leave a true line, by step and kind.
STILL_TRUE = {
    # The boundary term is 0 either way.
    "gamma_recurrence.2": {"off_by_one"},
    # The product is empty.
    "rising_product.1": {"sign", "off_by_one"},
    # The altered part vanishes in the limit.
    "large_corpus.1": {"sign", "dropped_factor"},
    "smoothing_limit.1": {"off_by_one", "wrong_index"},
    "smoothing_limit.2": {"off_by_one", "wrong_index"},
    # The altered factor multiplies a sum that is 0.
    "posterior_mode.3": {"sign", "dropped_factor"},
    # A constant of proportionality may be negative.
    "multinomial_likelihood.2": {"sign"},
    # The last line becomes a looser bound.
    "coin_by_logs.4": {"off_by_one"},
    "feature_maximum.4": {"sign", "off_by_one", "dropped_factor"},
}


@pytest.mark.parametrize("name", LIBRARY)
def test_every_step_is_proved(name):
    report = LIBRARY[name].check(KNOWN)
    assert [step.id for step, verdict in report.verdicts if verdict.status != "proved"] == []


@pytest.mark.parametrize(
    ("name", "fact"),
    [
        ("gamma_at_one", "gamma-one"),
        ("gamma_recurrence", "gamma-recurrence"),
        ("beta_gamma", "beta-gamma"),
    ],
)
def test_a_trusted_fact_is_derived_without_itself(name, fact):
    assert fact in derivekit.check(LIBRARY[name].statement, LIBRARY[name].known.hypotheses).facts
    assert all(fact not in verdict.facts for _, verdict in LIBRARY[name].check(KNOWN).verdicts)


@pytest.mark.parametrize("name", LIBRARY)
def test_altered_steps_are_rejected(name):
    steps = LIBRARY[name].steps
    survivors = set()
    for step, following in zip_longest(steps, steps[1:]):
        for kind in KINDS:
            choices = mutants(step.obligation.claim, kind)
            for claim in random.Random(step.latex).sample(choices, min(1, len(choices))):
                altered = [replace(step.obligation, claim=claim), *onward(step, claim, following)]
                if all(map(holds, altered)):
                    survivors.add((step.id, kind.__name__, str(claim)))
    assert {each for each in survivors if each[1] not in STILL_TRUE.get(each[0], ())} == set()


def onward(step, altered, following):
    """The next step of a calculation, which starts from the altered line."""
    before, after = step.obligation.claim, following and following.obligation.claim
    if isinstance(before, Relation) and getattr(after, "left", None) == before.right:
        yield replace(following.obligation, claim=replace(after, left=altered.right))


def holds(obligation):
    verdict = discharge(obligation, KNOWN)
    assert "bug in derivekit" not in verdict.reason, str(obligation.claim)
    return verdict.holds


def test_the_library_and_sheets_use_only_the_public_api():
    package = Path(derivekit.library.__file__).parents[1]
    for file in (*package.glob("library/**/*.py"), *package.glob("sheets/**/*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("derivekit"):
                public = ("derivekit.library.", "derivekit.sheets.")
                assert node.module == "derivekit" or node.module.startswith(public), file
