"""The verdict on one sign: what kind of statement it makes, and whether that holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

from derivekit_verify import numeric
from derivekit_verify.binding import free_names
from derivekit_verify.checker import decide, judge
from derivekit_verify.latex import ReadError
from derivekit_verify.latex.tokens import spelling
from derivekit_verify.latex.vocabulary import EQUALITIES, RELATIONS
from derivekit_verify.notes import consequences
from derivekit_verify.notes.accusing import Excuse, accuse
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.equations import is_name, shape_of
from derivekit_verify.notes.goals import Goal, Reading
from derivekit_verify.notes.laws import family_of
from derivekit_verify.notes.trials import Trial, assumptions, attempt
from derivekit_verify.notes.vocabulary import is_operator
from derivekit_verify.problem import pose
from derivekit_verify.terms import ZERO, Apply, Derivative, Indexed, Symbol, Term, Vector
from derivekit_verify.verdicts import Status, Unknown, Verdict

_HOLDS = {"proved", "checked"}
_DEFINING = re.compile(r"\b(defined?s?|definition|denotes?d?)\b[^.]{0,90}$", re.IGNORECASE)
_CONDITIONAL = re.compile(
    r"\b(solv\w+|set(ting|s)?|equat(e|ing)|constrain\w*|conditions?|assum\w+|suppose|if|when|"
    r"such that|requir\w+|satisf\w+|roots?|must|hypothesis|subject to|find|equations?|models?|let)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Outcome:
    status: Status | Literal["definition", "unread", "skipped"]
    reason: str
    reading: Reading | None = None
    verdict: Verdict | None = None
    assumed: tuple[Term, ...] = ()


def judge_sign(context: Context, place: int) -> Outcome:
    statement = context.statement
    chain, sign = statement.chain, statement.chain.signs[place]
    left, right = statement.sides[place : place + 2]
    if chain.link == "qualifies" or re.search(r",\\dots", spelling(chain.sides[place + 1])[:12]):
        return Outcome("definition", "it says which values are meant")
    if (
        sign.text in (":=", "=:")
        or re.search(r"def|Delta|triangle", sign.words)
        and "eqref" not in sign.words
        and r"\ref" not in sign.words
    ):
        return Outcome("definition", "its sign marks it as one")
    if sign.words in ("!", "?") or "set" in sign.words and "ref" not in sign.words:
        return Outcome("definition", "it is a condition that is being imposed")
    for side in (left, right):
        if isinstance(side, ReadError):
            return Outcome("unread", side.cause)
    assert not isinstance(left, ReadError) and not isinstance(right, ReadError)
    if re.fullmatch(r"(\\\w+\{)?[dDpL]\}?", sign.words):
        return Outcome("unread", "equality in distribution is not supported")
    goals = list(_goals(context, place, left, right))
    if not goals:
        return Outcome("undecided", "it is not clear in which variable the sides are proportional")
    if (
        (found := family_of(left[0]))
        and (other := family_of(right[0]))
        and found[0] == other[0]
        and not getattr(left[0], "given", ())
    ):
        return _same_distribution(context, found[1], other[1])
    if sign.text not in EQUALITIES:
        return _compare(context, place, goals)
    return _equate(context, place, goals)


def _goals(
    context: Context, place: int, left: tuple[Term, ...], right: tuple[Term, ...]
) -> Iterator[Goal]:
    sign = context.statement.chain.signs[place].text
    variables: tuple[Term, ...] = ()
    if sign == r"\propto":
        head = context.statement.term(0)
        while head is not None and not isinstance(head, Apply) and len(head.children) == 1:
            head = head.children[0]
        letters = {
            p.name for arg in getattr(head, "args", ()) for p in arg.walk() if isinstance(p, Symbol)
        }
        variables = tuple(
            (Vector if a else Symbol)(t) for t, a in sorted(free_names(right[0])) if t in letters
        )
        if not variables and isinstance(head, Apply):
            variables = tuple(Symbol(letter) for letter in sorted(letters))
        if not variables:
            return
    op = "propto" if variables else RELATIONS.get(sign, "=")
    yield from (Goal(op, one, other, (), variables) for one, other in product(left, right))


def _same_distribution(
    context: Context, mine: tuple[Term, ...], theirs: tuple[Term, ...]
) -> Outcome:
    outcomes = []
    for one, other in zip(mine, theirs, strict=True):
        trial = attempt([Goal("=", one, other)], context)
        outcomes.append(
            _confirm(trial.held, context) if trial.held else _blame(trial, context, True)
        )
    return max(
        outcomes, key=lambda each: ("proved", "checked", "undecided", "refuted").index(each.status)
    )


def _compare(context: Context, place: int, goals: list[Goal]) -> Outcome:
    """Inequalities, approximations and proportionalities."""
    statement, goal = context.statement, goals[0]
    plain = [side for side in goal.terms if isinstance(side, Symbol | Indexed)]
    is_chain = len(statement.sides) > 3 or "=" in (sign.text for sign in statement.chain.signs)
    if goal.op not in ("propto", "~=") and plain and len(goal.parts) < 6 and not is_chain:
        return Outcome("definition", "it says which values are meant")
    if goal.op == "!=" or (goal.op == "~=" and not all(map(_is_number, goal.terms[1:]))):
        return Outcome(
            "undecided", f"${statement.chain.signs[place].text}$ is not checked between formulas"
        )
    trial = attempt(goals, context, 10)
    if trial.held:
        return _confirm(trial.held, context)
    if goal.op in ("propto", "~=") and place > 0:
        return _blame(trial, context, True)
    return Outcome("undecided", "it does not hold for all values, so it rests on a condition")


def _is_number(term: Term) -> bool:
    return not free_names(term)


def _equate(context: Context, place: int, goals: list[Goal]) -> Outcome:
    statement, (left, right) = context.statement, goals[0].terms
    earlier = [
        r
        for r in context.document.equations.restated(left, right, statement)
        if r.source and r.source.order < statement.order and not r.source.is_claim
    ]
    if statement.is_claim and (shown := context.document.equations.derived_for(statement, left)):
        verdicts = set().union(*(rule.verdicts for rule in shown))
        if (
            any(shape_of(rule.body) == shape_of(right) for rule in shown[1:] or shown)
            and verdicts & _HOLDS
        ):
            return Outcome(
                "checked" if "checked" in verdicts else "proved", "every step of its proof holds"
            )
    for rule in earlier:
        if (
            rule.verdicts <= _HOLDS
            and rule.source
            and rule.source.is_displayed
            and not context.assumed
        ):
            return Outcome(
                "checked" if "checked" in rule.verdicts else "proved",
                "it repeats an earlier step that holds",
            )
    names_it = place == 0 and is_name(left)
    is_new = names_it and not any(rule.source for rule in context.rules_for(left, ahead=False))
    if (
        is_new
        and not statement.is_claim
        and _DEFINING.search(statement.sentence)
        and not isinstance(left, Derivative)
        and not re.search(r"\b(by|using|with|from|apply\w*) (the )?defin", statement.sentence, re.I)
    ):
        return Outcome("definition", "the prose introduces it as one")
    trial = attempt(goals, context)
    if trial.held:
        return _confirm(trial.held, context)
    following = Trial()
    if place == 0:
        following = consequences.follow(goals[0], context)
        if following.held:
            return _confirm(following.held, context)
    if any("refuted" in rule.verdicts for rule in earlier):
        return Outcome("undecided", "it repeats the result of a step that is refuted")
    if earlier and not any("undecided" in rule.verdicts for rule in earlier):
        return Outcome("definition", "it repeats an earlier equation")
    if following.failed and consequences.is_inferred(context):
        return _blame(following, context, statement.chain.link == "arrow" and False)
    if place > 0 and any(_is_unknown(side, context) for side in (left, right)):
        return Outcome("definition", "it says what a name stands for")
    sure = any(not reading.doubt and not reading.goal.left == left for reading in trial.failed)
    if is_new and not sure and not statement.is_claim:
        return Outcome("definition", "it says what a name stands for")
    if (
        place > 0
        and statement.verdicts.get(place - 1) == "refuted"
        and (before := statement.term(place - 1)) is not None
    ):
        if attempt([Goal("=", before, right)], context).held:
            return Outcome("undecided", "it returns to what stood before the refuted line above")
    return _accuse_if_asserted(context, place, trial, goals[0])


def _is_unknown(term: Term, context: Context) -> bool:
    """Whether this is a function that nothing has given a meaning to yet."""
    return (
        isinstance(term, Apply)
        and is_name(term)
        and not is_operator(term)
        and not context.rules_for(term, ahead=False)
    )


def _accuse_if_asserted(context: Context, place: int, trial: Trial, goal: Goal) -> Outcome:
    statement = context.statement
    constant = [not free_names(side) for side in goal.terms]
    conditional = bool(_CONDITIONAL.search(statement.sentence)) or any(
        each.chain.link == "qualifies" and not context.document.conditions[each]
        for each in context.qualifiers
    )
    in_chain = place > 0 or (len(statement.sides) > 2 and not is_name(goal.left))
    unsaid = Outcome(
        "undecided", "it does not hold for all values, so it is a condition or rests on one"
    )
    if constant[0] != constant[1] and (
        conditional or ZERO in goal.terms or constant[0] and not goal.left.children
    ):
        return unsaid
    if not in_chain and not statement.is_claim and conditional and not is_name(goal.left):
        return unsaid
    if not in_chain and (
        statement.chain.link == "arrow" or isinstance(goal.left, Symbol | Indexed) and conditional
    ):
        return unsaid
    return _blame(trial, context, in_chain or all(constant))


def _confirm(reading: Reading, context: Context) -> Outcome:
    if any("refuted" in rule.verdicts for rule in reading.goal.rules):
        return Outcome("undecided", "it carries on from a step that is refuted")
    verdict = _decide(reading, context)
    if verdict.status == "refuted":
        return Outcome("undecided", f"it holds for ordinary values, but {verdict.reason}")
    used = "".join(f"; with ${rule}$" for rule in reading.goal.rules if len(str(rule)) < 120)
    if reading.goal.premise:
        used = "; it follows from the equation before it" + used
    if verdict.holds and reading.tried_on:
        return Outcome("checked", f"it held for {reading.tried_on}{used}", reading)
    return Outcome(verdict.status, verdict.reason + used * verdict.holds, reading)


def _decide(reading: Reading, context: Context) -> Verdict:
    if not reading.tried_on:
        return decide(reading.claim, assumptions(reading, context))
    problem = pose(reading.claim, assumptions(reading, context))
    return judge(problem, Unknown("it is only a sample"), numeric.sample(problem))


def _blame(trial: Trial, context: Context, is_identity: bool) -> Outcome:
    reading = accuse(trial, context, is_identity)
    if isinstance(reading, Excuse):
        return Outcome("undecided", reading.reason)
    verdict = _decide(reading, context)
    if verdict.status != "refuted":
        return Outcome("undecided", verdict.reason if not verdict.holds else "its samples disagree")
    where = f"where {reading.world}: " if reading.world else ""
    return Outcome(
        "refuted", where + verdict.reason, reading, verdict, assumptions(reading, context)
    )
