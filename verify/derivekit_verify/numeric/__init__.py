"""The numeric route: claims tried at sampled points, and terms put to numbers."""

from derivekit_verify.numeric.effort import EvaluationError, NoValue
from derivekit_verify.numeric.evaluation import evaluate, float_function
from derivekit_verify.numeric.judging.sampling import glance, sample
from derivekit_verify.numeric.judging.scrutiny import scrutinise

__all__ = [
    "EvaluationError",
    "NoValue",
    "evaluate",
    "float_function",
    "glance",
    "sample",
    "scrutinise",
]
