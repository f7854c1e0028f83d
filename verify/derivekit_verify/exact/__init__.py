"""The exact route."""

from derivekit_verify.problem import Problem
from derivekit_verify.verdicts import Proof, Unknown


def prove(problem: Problem, without: frozenset[str] = frozenset()) -> Proof | Unknown:
    return Unknown("no exact argument was found")


def facts_restated_by(problem: Problem) -> frozenset[str]:
    return frozenset()
