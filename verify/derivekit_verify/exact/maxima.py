"""Showing that a point is a maximum under constraints."""

from __future__ import annotations

from dataclasses import replace
from itertools import permutations
from typing import TYPE_CHECKING

from derivekit_verify import binding, terms
from derivekit_verify.claims import Maximum
from derivekit_verify.exact import assuming, claims, domains, inequalities, rebuilding
from derivekit_verify.exact.forms import Atom, Form, as_atom
from derivekit_verify.exact.masks import NONNEGATIVE
from derivekit_verify.exact.work import within

if TYPE_CHECKING:
    from derivekit_verify.exact.reading import Reader


def holds(claim: Maximum, assumptions: tuple[terms.Term, ...]) -> bool:
    point = dict(zip(claim.variables, claim.values, strict=True))
    constraints = [c for c in assumptions if any(binding.depends_on(c, v) for v in point)]
    others = tuple(each for each in assumptions if each not in constraints)
    best = binding.substitute(claim.objective, point)
    conditions = [
        part for each in constraints for part in _strictly(binding.substitute(each, point))
    ]
    if not claims.holds(assuming.reader_for(others), terms.And((*conditions, terms.Defined(best)))):
        return False
    reader = assuming.reader_for(assumptions)
    assuming.assume_all(reader, [terms.Defined(claim.objective)])
    stepwise = all(isinstance(each, terms.Symbol) for each in point) and len(point) <= 3
    return (stepwise and within(150_000, _one_at_a_time, reader, claim)) or claims.holds(
        reader, claim.objective <= best
    )


def _strictly(condition: terms.Term) -> list[terms.Term]:
    """A claim may hold because neither side has a value, which does not meet a constraint."""
    match condition:
        case terms.Relation(_, left, right):
            finite = (side for side in (left, right) if side not in (terms.OO, terms.MINUS_OO))
            return [terms.Defined(next(finite, terms.ZERO)), condition]
        case terms.ForAll(body):
            return [replace(condition, body=terms.And(tuple(_strictly(body))))]
        case terms.And(parts) | terms.Or(parts):
            return [type(condition)(tuple(terms.And(tuple(_strictly(part))) for part in parts))]
    return [condition]


def _one_at_a_time(reader: Reader, claim: Maximum) -> bool:
    """Move each variable in turn to its value, along a path on which the objective rises."""
    scope, objective = reader.scope, reader.form(claim.objective)
    moves = [
        (as_atom(reader.form(v)), reader.form(x))
        for v, x in zip(claim.variables, claim.values, strict=True)
    ]

    def rises_along(order: tuple[tuple[Atom, Form], ...]) -> bool:
        current = objective
        for unknown, value in order:
            following = rebuilding.substitute(scope, current, {unknown: value})
            if not domains.has_value(scope, following):
                return False
            if not scope.has(following - current, NONNEGATIVE):
                goals = inequalities.rises_from(scope, -current, unknown, value, False)
                if not all(inequalities.shows(*goal, 3) for goal in goals):
                    return False
            current = following
        return True

    return any(within(60_000, rises_along, order) for order in permutations(moves))
