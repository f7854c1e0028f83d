"""What would mend a refuted step. Every suggestion is sampled before it is made."""

from contextlib import suppress

from derivekit_verify.core.binding import quantifiers
from derivekit_verify.core.terms import And, Term
from derivekit_verify.latex import to_latex
from derivekit_verify.numeric.judging.sampling import FAILURES
from derivekit_verify.numeric.probability.route import scalar_part
from derivekit_verify.numeric.repairs.conditions import missing_conditions
from derivekit_verify.numeric.repairs.edits import simple_edit
from derivekit_verify.numeric.repairs.survey import Survey
from derivekit_verify.problem import Problem


def suggest_repair(problem: Problem) -> str:
    """A phrase such as "the right side is N times the left" or "holds if σ > 0", or ""."""
    with suppress(*FAILURES):
        if (plain := scalar_part(problem)) is None:
            return ""
        survey = Survey(plain)
        if conditions := missing_conditions(survey):
            return "holds if " + " and ".join(to_latex(quantifiers(c)[1]) for c in conditions)
        return simple_edit(survey)
    return ""


def extra_condition(problem: Problem) -> Term | None:
    """A condition under which a refuted claim holds; an `And` if it takes several.

    It never pins a variable to one value, nor caps a size.
    """
    with suppress(*FAILURES):
        plain = scalar_part(problem)
        if plain and (conditions := missing_conditions(Survey(plain))):
            return And(conditions) if len(conditions) > 1 else conditions[0]
    return None
