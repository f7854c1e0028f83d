"""The verdict on one sign: what kind of statement it makes, and whether that holds."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from derivekit_verify.core.binding import free_names
from derivekit_verify.core.terms import (
    MINUS_OO,
    OO,
    Apply,
    Derivative,
    Indexed,
    Neg,
    Number,
    Symbol,
    Term,
    Vector,
)
from derivekit_verify.latex import ReadError
from derivekit_verify.latex.tokens import spelling, split
from derivekit_verify.latex.vocabulary import EQUALITIES, RELATIONS
from derivekit_verify.notes import consequences, roles
from derivekit_verify.notes.accusing import has_stray_limit, suspect
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.equations import Rule, is_name, shape_of
from derivekit_verify.notes.goals import Goal, Reading
from derivekit_verify.notes.laws import family_of
from derivekit_verify.notes.outcomes import Outcome, blame, confirm, refute
from derivekit_verify.notes.statements import HOLDS, Statement
from derivekit_verify.notes.trials import Trial, attempt
from derivekit_verify.notes.vocabulary import is_operator
from derivekit_verify.verdicts import STRONGEST_FIRST

_NAMES_IT = Outcome("definition", "it says what a name stands for")
_RESTRICTS = Outcome("definition", "it says which values are meant")
_CONDITIONAL = Outcome(
    "undecided", "it does not hold for all values: it is a condition, or needs one"
)
_SMALL_ALLOWANCE = 4


def judge_sign(context: Context, place: int) -> Outcome:
    statement = context.statement
    if marked := _by_its_marks(statement, place):
        return marked
    left, right = statement.sides[place : place + 2]
    if isinstance(left, ReadError):
        return Outcome("unread", left.cause)
    if isinstance(right, ReadError):
        return Outcome("unread", right.cause)
    sign = statement.chain.signs[place].text
    variables = _varying(statement, right[0]) if sign == r"\propto" else ()
    if sign == r"\propto" and not variables:
        return Outcome("undecided", "it is not clear in which variable the sides are proportional")
    op = "propto" if variables else RELATIONS.get(sign, "=")
    goals = [Goal(op, one, other, (), variables) for one, other in product(left, right)]
    if sign not in EQUALITIES:
        return _compare(goals, place, context)
    return _same_distribution(goals[0], context) or _equate(goals, place, context)


def _by_its_marks(statement: Statement, place: int) -> Outcome | None:
    chain, sign = statement.chain, statement.chain.signs[place]
    above = "" if "ref" in sign.words else re.sub(r"\\(text|math\w+)|[{}.]", "", sign.words)
    listed = [spelling(run) for run in split(chain.sides[place + 1], ",")]
    if chain.link == "qualifies" or r"\dots" in listed[1:]:
        return _RESTRICTS
    if sign.text in (":=", "=:") or above in ("def", r"\Delta", r"\triangle"):
        return Outcome("definition", "its sign marks it as one")
    if above in ("!", "?", "set"):
        return Outcome("definition", "it is a condition that is being imposed")
    if above in ("d", "D", "p", "P", "L", "as"):
        return Outcome("unread", "equality in distribution or in probability is not supported")
    return None


def _varying(statement: Statement, right: Term) -> tuple[Term, ...]:
    """A chain that starts from p(θ | x) is about proportionality in θ."""
    head = statement.term(0)
    if not isinstance(head, Apply):
        return ()
    letters = {part.name for arg in head.args for part in arg.walk() if isinstance(part, Symbol)}
    sequences = {name.text for name in free_names(right) if name.arity}
    return tuple((Vector if letter in sequences else Symbol)(letter) for letter in sorted(letters))


def _same_distribution(goal: Goal, context: Context) -> Outcome | None:
    """`N(a, b) = N(c, d)` says that the parameters are equal."""
    mine, theirs = map(family_of, goal.terms)
    if (
        not mine
        or not theirs
        or mine[0] != theirs[0]
        or any(getattr(t, "given", ()) for t in goal.terms)
    ):
        return None
    outcomes = []
    for one, other in zip(mine[1], theirs[1], strict=True):
        trial = attempt([Goal("=", one, other)], context)
        outcomes.append(confirm(trial.held, context) if trial.held else blame(trial, context, True))
    return max(outcomes, key=lambda each: STRONGEST_FIRST.index(each.status))


def _compare(goals: list[Goal], place: int, context: Context) -> Outcome:
    """Inequalities, approximations and proportionalities."""
    statement, goal = context.statement, goals[0]
    is_order = goal.op not in ("propto", "~=")
    plain = any(isinstance(side, Symbol | Indexed) for side in goal.terms) and len(goal.parts) < 6
    if is_order and plain and not any(sign.text == "=" for sign in statement.chain.signs):
        return _RESTRICTS
    if (
        goal.op == "!="
        or {OO, MINUS_OO} & set(goal.terms)
        or (goal.op == "~=" and free_names(goal.right))
    ):
        return Outcome("undecided", "this sign is not checked between formulas in notes")
    trial = attempt(goals, context, _SMALL_ALLOWANCE * (1 if is_order else 3))
    if trial.held:
        return confirm(trial.held, context)
    is_claimed = place > 0 or not free_names(goal.left + goal.right)
    return blame(trial, context, True) if is_claimed and not is_order else _CONDITIONAL


def _equate(goals: list[Goal], place: int, context: Context) -> Outcome:
    statement, goal = context.statement, goals[0]
    earlier = context.document.equations.restated(goal.left, goal.right, statement)
    if inherited := _inherited(goal, earlier, context):
        return inherited
    is_new = place == 0 and not statement.is_claim and _is_new(goal.left, context)
    if is_new and roles.is_introduced(statement) and not isinstance(goal.left, Derivative):
        return Outcome("definition", "the prose introduces it as one")
    trial = attempt(goals, context)
    if not trial.held and _is_rounded(goal.right):
        trial.held = attempt([replace(goal, op="~=")], context, _SMALL_ALLOWANCE).held
    following = consequences.follow(goal, context) if place == 0 and not trial.held else Trial()
    if reading := trial.held or following.held:
        outcome = confirm(reading, context)
        is_miscounted = outcome.status == "undecided" and has_stray_limit(reading, context)
        return refute(reading, context) if is_miscounted else outcome
    if any("refuted" in rule.verdicts for rule in earlier):
        return Outcome("undecided", "it repeats the result of a step that is refuted")
    if earlier and not any("undecided" in rule.verdicts for rule in earlier):
        return Outcome("definition", "it repeats an earlier equation")
    if _returns(goal, place, context):
        return Outcome("undecided", "it agrees with what stood before the refuted line above")
    outcome = _by_its_role(goal, place, trial, following, context)
    if outcome.status != "refuted":
        for reading in _suspicions(goal, place, trial, following, context):
            if reading and (second := refute(reading, context)).status == "refuted":
                return second
    return outcome


def _suspicions(
    goal: Goal, place: int, trial: Trial, following: Trial, context: Context
) -> Iterator[Reading | None]:
    """A second look at a step that its role or a doubt would excuse."""
    statement = context.statement
    if _is_odd_one_out(goal, place, trial, context):
        yield suspect(trial, context, is_odd_one_out=True)
        return
    may_be_new = context.is_case(statement) or roles.is_set_afresh(statement)
    if may_be_new and not roles.is_in_chain(place, statement):
        return
    if place == 0 and roles.redefines(goal, context):
        # Var(X) and the like keep their standard meaning, whatever was said of them before.
        general = [each for each in trial.failed if each.world and not each.goal.rules]
        yield suspect(Trial(failed=general), context)
        return
    gives_a_formula = (
        is_name(goal.left) and bool(free_names(goal.right)) and not is_name(goal.right)
    )
    if gives_a_formula or not roles.may_be_imposed(goal, place, context):
        yield suspect(trial, context)
    if place == 0 and not statement.is_claim:
        if roles.goes_on(statement):
            yield suspect(following, context)
        yield suspect(consequences.lead_up(goal, context), context)


def _is_odd_one_out(goal: Goal, place: int, trial: Trial, context: Context) -> bool:
    """Whether the chain would hold without the right side, which brings in nothing new."""
    statement = context.statement
    after = statement.term(place + 2) if place + 2 in statement.equal_to(place) else None
    if after is None or not trial.failed or not trial.is_complete:
        return False
    return (
        free_names(goal.right) <= free_names(goal.left + after)
        and attempt([Goal("=", goal.left, after)], context, _SMALL_ALLOWANCE).held is not None
        and attempt([Goal("=", goal.right, after)], context).held is None
    )


def _by_its_role(
    goal: Goal, place: int, trial: Trial, following: Trial, context: Context
) -> Outcome:
    """The verdict on an equation that holds under no reading."""
    statement = context.statement
    is_new = place == 0 and not statement.is_claim and _is_new(goal.left, context)
    if following.failed and consequences.is_inferred(context):
        is_stated = statement.chain.link == "arrow" and not roles.has_grounds(place, context)
        return blame(following, context, is_stated)
    if place > 0 and any(
        _is_new(s, context) and isinstance(s, Apply) and not is_operator(s) for s in goal.terms
    ):
        return _NAMES_IT
    # A name that no equation explains may still have a standard meaning, as Var(X) does.
    has_meaning = any(
        each.world or each.goal.left != goal.left for each in trial.failed if not each.doubt
    )
    if is_new and not (has_meaning and isinstance(goal.left, Apply | Derivative)):
        return _NAMES_IT
    if place == 0 and roles.redefines(goal, context):
        return Outcome("undecided", "it differs from what the name stood for before")
    if roles.may_be_imposed(goal, place, context):
        return _NAMES_IT if is_new else _CONDITIONAL
    return blame(trial, context, roles.is_identity(goal, place, context))


def _is_rounded(term: Term) -> bool:
    """Notes write 1/3 = 0.33, and mean it to the digits shown."""
    number = term.term if isinstance(term, Neg) else term
    return isinstance(number, Number) and number.places > 0


def _is_new(term: Term, context: Context) -> bool:
    return is_name(term) and not any(
        rule.source or rule.is_assumed for rule in context.rules_for(term, ahead=False)
    )


def _inherited(goal: Goal, earlier: list[Rule], context: Context) -> Outcome | None:
    """The verdict of the proof that reaches a theorem, or of the step that this one repeats."""
    if context.statement.is_claim:
        shown = context.document.equations.derived_for(context.statement, goal.left)
        verdicts = {verdict for rule in shown for verdict in rule.verdicts}
        if verdicts & HOLDS and any(shape_of(rule.body) == shape_of(goal.right) for rule in shown):
            return _as_weak_as(verdicts, "its proof holds")
    for rule in earlier:
        source = rule.source
        same_setting = (
            source and source.episode == context.statement.episode and not context.assumed
        )
        if rule.verdicts <= HOLDS and same_setting:
            return _as_weak_as(rule.verdicts, "it repeats an earlier step that holds")
    return None


def _as_weak_as(verdicts: set[str], reason: str) -> Outcome:
    return Outcome("checked" if "checked" in verdicts else "proved", reason)


def _returns(goal: Goal, place: int, context: Context) -> bool:
    """One wrong line makes two false steps, of which only the first is reported."""
    before = context.statement.term(place - 1) if place else None
    if before is None or context.statement.verdicts.get(place - 1) != "refuted":
        return False
    return attempt([Goal("=", before, goal.right)], context).held is not None
