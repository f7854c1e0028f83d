"""The ways in which a step can be written out with the equations round it, likeliest first."""

import heapq
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import count

from derivekit_verify.notes.context import Context
from derivekit_verify.notes.equations import Rule, key, names_in, shape_of
from derivekit_verify.notes.goals import Goal
from derivekit_verify.terms import Pow, Term

_MOST_GOALS = 60
_MOST_RULES = 9
_ALTERNATIVES = 4
_LARGEST = 1500


def unfoldings(goal: Goal, context: Context) -> Iterator[Goal]:
    """Names that only one side has are written out first: nothing else could link the sides."""
    ticket = count()
    pending: list[tuple[int, int, Goal, frozenset[Hashable]]] = [(0, 0, goal, frozenset())]
    seen = set()
    for _ in range(_MOST_GOALS):
        if not pending:
            return
        detours, _, current, settled = heapq.heappop(pending)
        name, rules, is_unlinked = _next_name(current, context, settled)
        if current.terms not in seen and (
            not is_unlinked or len(current.rules) <= len(goal.rules) + 1
        ):
            seen.add(current.terms)
            yield current
        if name is None or len(current.rules) >= _MOST_RULES:
            continue
        options = [replace(current.map(r.rewrite), rules=(*current.rules, r)) for r in rules]
        for rank, option in enumerate([*options, current]):
            if len(option.parts) < _LARGEST:
                cost = min(rank, 1) if option is current else rank
                done = settled | {name if option is current or name.children else key(name)}
                heapq.heappush(pending, (detours + cost, -next(ticket), option, done))


def _next_name(
    goal: Goal, context: Context, settled: frozenset[Hashable]
) -> tuple[Term | None, list[Rule], bool]:
    groups = [goal.terms[:2], goal.premise] if goal.premise else [(goal.left,), (goal.right,)]
    one, other = ([name for term in group for name in names_in(term)] for group in groups)
    shared = {_identity(name) for name in one} & {_identity(name) for name in other}
    written_out = {rule.head for rule in goal.rules}
    for is_unlinked in (True, False):
        for name in dict.fromkeys((*one, *other)):
            if (
                name in settled
                or key(name) in settled
                or (_identity(name) in shared) == is_unlinked
            ):
                continue
            rules = [
                rule
                for rule in context.rules_for(name)
                if (is_unlinked or not rule.is_special_case)
                and written_out.isdisjoint(names_in(rule.body))
                and not _is_circular(rule, context)
            ]
            if rules:
                return name, rules[:_ALTERNATIVES], is_unlinked
    return None, [], False


def _identity(name: Term) -> Hashable:
    name = name.base if isinstance(name, Pow) else name
    return key(name) if not hasattr(name, "args") else name


def _is_circular(rule: Rule, context: Context) -> bool:
    """Whether the rule is the step itself, or a later statement about the step's left side."""
    here = context.statement
    sides = {shape_of(term) for side in range(len(here.sides)) if (term := here.term(side))}
    if (
        {shape_of(rule.head), shape_of(rule.body)} <= sides
        and rule.source
        and rule.source.is_displayed
    ):
        return True
    later = rule.source is not None and rule.source.order > here.order and not here.is_claim
    return later and (head := here.term(0)) is not None and rule.applied(head) is not None
