"""The numeric route: claims tried at sampled points, and terms put to numbers."""

from derivekit_verify.problem import Problem
from derivekit_verify.verdicts import Counterexample, Held, Unknown


def sample(problem: Problem) -> Held | Counterexample | Unknown:
    return Unknown("the numeric route is not finished")
