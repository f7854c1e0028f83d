"""Handing the chosen reading of a step to the checker, which alone gives the verdict."""

from dataclasses import dataclass, replace
from typing import Literal

from derivekit_verify import numeric
from derivekit_verify.checker import decide, judge
from derivekit_verify.core.terms import Apply, Term, as_term, total
from derivekit_verify.notes.accusing import Excuse, accuse
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.goals import Reading
from derivekit_verify.notes.notation import shown_as_written
from derivekit_verify.notes.trials import Trial, assumptions
from derivekit_verify.problem import pose
from derivekit_verify.verdicts import Status, Unknown, Verdict

_LONGEST_QUOTATION = 120


@dataclass(frozen=True)
class Outcome:
    """A refutation also has the checker's `verdict`, and all that was `assumed`."""

    status: Status | Literal["definition", "unread", "skipped"]
    reason: str
    reading: Reading | None = None
    verdict: Verdict | None = None
    assumed: tuple[Term, ...] = ()


def confirm(reading: Reading, context: Context) -> Outcome:
    if any("refuted" in rule.verdicts for rule in reading.goal.rules):
        return Outcome("undecided", "it carries on from a step that is refuted")
    verdict = _decide(reading, context)
    if verdict.status == "refuted":
        return Outcome("undecided", f"it needs a condition that is not stated: {verdict.reason}")
    if not verdict.holds:
        return Outcome("undecided", verdict.reason)
    reasons = [f"it held for {reading.tried_on}" if reading.tried_on else verdict.reason]
    reasons += ["to the digits shown"] * (reading.goal.op == "~=")
    reasons += ["it follows from an equation before it"] * bool(reading.goal.premise)
    reasons += [f"with ${_quoted(rule.head, rule.body)}$" for rule in reading.goal.rules]
    reasons += [f"given ${each}$" for each in reading.given if each in context.stated]
    return Outcome(verdict.status, "; ".join(reasons), reading)


def _quoted(head: Term, body: Term) -> str:
    shown = shown_as_written(body)
    return f"{head} = " + (shown if len(shown) < _LONGEST_QUOTATION else r"\dots")


def blame(trial: Trial, context: Context, is_identity: bool) -> Outcome:
    reading = accuse(trial, context, is_identity)
    if isinstance(reading, Excuse):
        return Outcome("undecided", reading.reason)
    return refute(reading, context)


def refute(reading: Reading, context: Context) -> Outcome:
    if not reading.world and reading.goal.op == "=" and reading.goal.has(Apply):
        reading = _with_example_functions(reading)
    verdict = _decide(reading, context)
    if verdict.status != "refuted":
        return Outcome("undecided", "it failed at first, but no counterexample stood up")
    where = f"where {reading.world}: " if reading.world else ""
    assumed = assumptions(reading, context)
    return Outcome("refuted", where + verdict.reason, reading, verdict, assumed)


def _with_example_functions(reading: Reading) -> Reading:
    """A counterexample has to say what each unknown function is."""
    numbers: dict[str, int] = {}

    def example(term: Term) -> Term:
        term = term.map(example)
        if not isinstance(term, Apply):
            return term
        number = numbers.setdefault(term.name, len(numbers) + 1)
        squares = ((each + place) ** 2 for place, each in enumerate(term.children, 1))
        return 1 / total(as_term(number), *squares)

    goal = reading.goal.map(example)
    world = "the k-th unknown function, or a density's logarithm, is 1 / (k + Σ (x_j + j)²)"
    return replace(reading, goal=goal, claim=example(reading.claim), world=world)


def _decide(reading: Reading, context: Context) -> Verdict:
    if not reading.tried_on:
        return decide(reading.claim, assumptions(reading, context))
    problem = pose(reading.claim, assumptions(reading, context))
    return judge(problem, Unknown("a special case proves nothing"), numeric.sample(problem))
