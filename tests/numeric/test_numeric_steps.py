"""Every labelled step must be decided, and rightly, by sampling alone."""

from pathlib import Path

import pytest

from derivekit_verify import numeric
from derivekit_verify.verdicts import Counterexample, Held

STEPS = [
    pytest.param(line, id=f"{path.stem}-{number}")
    for path in sorted((Path(__file__).parent / "steps").glob("*.txt"))
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    if not line.startswith("#")
]


@pytest.mark.parametrize("line", STEPS)
def test_labelled_step(posed, line):
    label, step = line.split(" ", 1)
    problem = posed(*step.split(" ;; "))
    answer = numeric.sample(problem)
    if isinstance(answer, Held) and isinstance(
        found := numeric.scrutinise(problem), Counterexample
    ):
        answer = found
    assert isinstance(answer, Held if label == "T" else Counterexample), answer
