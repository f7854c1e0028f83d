"""Equations that follow from the one before, as in the rows of a solution."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derivekit_verify.core.binding import free_names, name_of
from derivekit_verify.core.terms import ZERO, Apply, Binder, Derivative, Indexed, Symbol, Term
from derivekit_verify.latex.assumptions import free_subscripts
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.equations import Rule, can_rewrite, shape_of
from derivekit_verify.notes.goals import Goal
from derivekit_verify.notes.statements import HOLDS, Statement
from derivekit_verify.notes.trials import Trial, attempt

_PREMISES = 3
_HAT = re.compile(r"\\hat\{([^{}]*)\}(_\{\\mathrm\{\w+\}\})?")


def follow(goal: Goal, context: Context) -> Trial:
    """Try the equation as a consequence of each of the last few. The failures are the nearest's."""
    first: Trial | None = None
    for premise in dict.fromkeys(_premises(goal, context)):
        start = replace(goal, premise=premise)
        if {*map(shape_of, premise)} == {shape_of(goal.left), shape_of(goal.right)}:
            continue
        if any(map(_is_slope, premise)) or not _is_about(goal, premise, context):
            start = start.map(_without_hats)
        if not _is_about(start, start.premise, context):
            first = first or Trial()
            continue
        trial = attempt([start], context, 6)
        if trial.held:
            return trial
        first = trial if first is None or (first.unevaluated and not first.failed) else first
    return first or Trial()


def lead_up(goal: Goal, context: Context) -> Trial:
    """Try a row against the row below, if that is the result that a theorem states."""
    here = context.statement
    for below in context.document.statements[here.order + 1 : here.order + 2]:
        is_next_row = below.piece is here.piece and below.chain.link in ("row", "arrow")
        result = tuple(below.terms)
        if not (is_next_row and below.equal_to(0) == here.equal_to(0) == [1] and len(result) == 2):
            break
        is_stated = any(each.is_claim and each.terms == below.terms for each in context.section)
        if is_stated and result[0] in goal.parts:
            # The result is put in for its own left side, so that nothing has to be solved.
            trial = attempt([goal.map(Rule(*result).rewrite)], context, 6)
            rule = Rule(*result, is_assumed=True)
            return Trial(
                failed=[
                    replace(each, goal=replace(each.goal, rules=(rule, *each.goal.rules)))
                    for each in trial.failed
                ]
            )
    return Trial()


def is_inferred(context: Context) -> bool:
    """Whether the layout shows that the equation is meant to follow from the row above."""
    statement = context.statement
    rows = [
        each
        for each in context.section
        if each.piece is statement.piece and each.chain.link in ("row", "arrow")
    ]
    above = context.document.statements[statement.order - 1].terms
    others_follow = any(each.follows for each in rows) or (
        len(above) == 2
        and _is_slope(above[0])
        and above[1] == ZERO
        and not _is_slope(statement.term(0))
    )
    return statement.chain.link == "arrow" or (statement.chain.link == "row" and others_follow)


def _premises(goal: Goal, context: Context) -> Iterator[tuple[Term, Term]]:
    here = context.statement
    before = [
        each
        for each in context.section
        if each.order < here.order
        and each.is_displayed
        and not each.is_claim
        and each.chain.link != "qualifies"
        and each.equal_to(0)
    ]
    if here.is_claim:
        return
    for each in before[:_PREMISES]:
        if "refuted" not in each.verdicts.values():
            yield from (pair for pair in _equations_in(each) if _says_more(each, pair, here))
    if ZERO in goal.terms or re.search(r"zero|\$0\$", here.sentence):
        slopes = (each for each in before[:6] if _is_slope(each.term(0)) and each.term(-1) != ZERO)
        yield from ((last, ZERO) for each in slopes if (last := each.term(-1)) is not None)


def _equations_in(statement: Statement) -> Iterator[tuple[Term, Term]]:
    """The two ends of a chain, or its one link that is not an identity."""
    last = statement.equal_to(0)[-1]
    is_set = last > 1 and statement.verdicts.get(last - 1) not in HOLDS
    for start in (0, last - 1) if is_set else (0,):
        left, right = statement.term(start), statement.term(last)
        if left is not None and right is not None:
            yield left, right


def _says_more(statement: Statement, pair: tuple[Term, Term], here: Statement) -> bool:
    """False for an identity, and for a definition, which is written out wherever it is needed."""
    if set(statement.verdicts.values()) <= HOLDS and not statement.follows:
        return False
    defines = (
        can_rewrite(Rule(*pair)) and not isinstance(pair[0], Binder) and bool(free_names(pair[1]))
    )
    return not defines or (statement.piece is here.piece and statement.follows)


def _is_slope(term: Term | None) -> bool:
    return term is not None and any(isinstance(part, Derivative) for part in (term, *term.children))


def _is_about(goal: Goal, premise: tuple[Term, ...], context: Context) -> bool:
    """Whether the premise has every name of the goal that no equation could write out."""
    theirs = free_names(premise[0] + premise[1])
    functions = {p.name for side in premise for p in side.walk() if isinstance(p, Apply)}
    mine = free_names(goal.left + goal.right)
    if any(_HAT.match(name.text) for name in mine - theirs) and not any(
        _HAT.match(name.text) for name in theirs
    ):
        return False

    # A stray index is a slip to be found, and no new subject.
    subscripts = {e for e in free_subscripts(goal.left + goal.right) if str(e) in ("i", "j", "k")}

    def is_new(part: Term) -> bool:
        if isinstance(part, Symbol | Indexed):
            is_free = name_of(part) in mine and part not in subscripts
            return is_free and not free_names(part) & theirs
        return isinstance(part, Apply) and part.name not in functions

    parts = (goal.left + goal.right).walk()
    unexplained = [part for part in parts if is_new(part) and not context.rules_for(part)]
    # A function in the premise may bring in any name once it is written out.
    return bool(mine & theirs) and (
        not unexplained or bool(functions and goal.left not in unexplained)
    )


def _without_hats(term: Term) -> Term:
    """An estimate is the value of its parameter at which the equation holds."""
    if isinstance(term, Symbol | Indexed):
        term = replace(term, name=_HAT.sub(r"\1", term.name))
    return term.map(_without_hats)
