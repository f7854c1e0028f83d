"""The ways in which a step can be written out with the equations round it, likeliest first."""

import heapq
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import count

from derivekit_verify.core.terms import Apply, Pow, Term
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.equations import Rule, key, names_in, shape_of
from derivekit_verify.notes.goals import Goal

_MOST_GOALS = 60
_MOST_RULES = 9
_MOST_ALTERNATIVES = 4
_MOST_PARTS = 1500


def unfoldings(goal: Goal, context: Context) -> Iterator[Goal]:
    """One name is written out at a time. Another rule for it, or none, counts as a detour."""
    ticket = count()
    pending: list[tuple[int, int, Goal, frozenset[Hashable]]] = [(0, 0, goal, frozenset())]
    seen = set()
    for _ in range(_MOST_GOALS):
        if not pending:
            return
        detours, _, current, settled = heapq.heappop(pending)
        name, rules, is_unlinked = _next_name(current, goal, context, settled)
        if current.terms not in seen and (not is_unlinked or len(current.rules) <= 1):
            seen.add(current.terms)
            yield current
        if name is None or len(current.rules) >= _MOST_RULES:
            continue
        for rank, rule in enumerate(rules):
            option = replace(current.map(rule.rewrite), rules=(*current.rules, rule))
            if len(option.parts) < _MOST_PARTS:
                heapq.heappush(pending, (detours + rank, -next(ticket), option, settled | {name}))
        heapq.heappush(pending, (detours + 1, -next(ticket), current, settled | {name}))


def _next_name(
    goal: Goal, start: Goal, context: Context, settled: frozenset[Hashable]
) -> tuple[Term | None, list[Rule], bool]:
    """Names that only one side has come first, since nothing else could link the sides.

    Among those, what the author wrote comes before what the rules brought in.
    """
    groups = [goal.terms[:2], goal.premise] if goal.premise else [(goal.left,), (goal.right,)]
    one, other = ([name for term in group for name in names_in(term)] for group in groups)
    shared = set(map(_identity, one)) & set(map(_identity, other))
    written = {name for term in start.terms for name in names_in(term)}
    names = [name for name in dict.fromkeys((*one, *other)) if name not in settled]
    for name in sorted(names, key=lambda name: (_identity(name) in shared, name not in written)):
        is_unlinked = _identity(name) not in shared
        usable = (
            _in_terms_of(rule, goal.rules)
            for rule in context.rules_for(name)
            if (is_unlinked or not rule.is_special_case) and not _is_circular(rule, context)
        )
        if rules := [rule for rule in usable if rule is not None][:_MOST_ALTERNATIVES]:
            return name, rules, is_unlinked
    return None, [], False


def _identity(name: Term) -> Hashable:
    name = name.base if isinstance(name, Pow) else name
    return name if isinstance(name, Apply) else key(name)


def _in_terms_of(rule: Rule, earlier: tuple[Rule, ...]) -> Rule | None:
    """The rule without the names that are already written out. None if that leads back to it."""
    body = rule.body
    for each in earlier:
        if any(each.applied(name) is not None for name in names_in(body)):
            body = each.rewrite(body)
    if body is not rule.body and any(rule.applied(name) is not None for name in names_in(body)):
        return None
    return rule if body is rule.body else replace(rule, body=body)


def _is_circular(rule: Rule, context: Context) -> bool:
    """Whether the rule is the step itself, or a later statement about the step's left side."""
    here, source = context.statement, rule.source
    if source is None:
        return False
    if source.is_displayed and {shape_of(rule.head), shape_of(rule.body)} <= context.own_shapes:
        return True
    head = here.term(0)
    is_later = source.order > here.order and not here.is_claim
    return is_later and head is not None and rule.applied(head) is not None
