import pytest

from derivekit_verify import numeric
from derivekit_verify.latex import read_step
from derivekit_verify.problem import pose


@pytest.fixture(scope="session")
def posed():
    return lambda step, *assume: pose(*read_step(step, assume))


@pytest.fixture(scope="session")
def sampled(posed):
    return lambda step, *assume: numeric.sample(posed(step, *assume))
