"""What would mend a refuted step."""

from derivekit_verify.problem import Problem


def suggest_repair(problem: Problem) -> str:
    return ""
