"""Any condition, as a function from a point to whether it holds there."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from derivekit_verify.numeric.compiler import Cell
from derivekit_verify.numeric.comparison import Comparison, Depth, Failure, Outcome, Result
from derivekit_verify.numeric.derivatives import call
from derivekit_verify.numeric.effort import Effort, NoValue, OutOfReach, Unsure
from derivekit_verify.numeric.points import Point
from derivekit_verify.numeric.precise import Precise
from derivekit_verify.numeric.structure import infinity
from derivekit_verify.terms import (
    OO,
    And,
    Defined,
    ForAll,
    IntegerIn,
    Or,
    Relation,
    Symbol,
    Term,
)

Trial = Callable[[Point, Depth], Outcome]


def compile_trial(effort: Effort, cells: Mapping[Symbol, Cell], condition: Term) -> Trial:
    match condition:
        case Relation():
            return Comparison(effort, cells, condition)
        case And(conditions):
            parts = [compile_trial(effort, cells, each) for each in conditions]
            return lambda point, depth: _all([lambda p=p: p(point, depth) for p in parts])  # type: ignore[misc]
        case Or(conditions):
            return _any([compile_trial(effort, cells, each) for each in conditions])
        case ForAll() if not (infinity(condition.lower) or infinity(condition.upper)):
            return _for_all(effort, cells, condition)
        case Defined(term):
            return _defined(Comparison(effort, cells, term < OO), "a finite number")
        case IntegerIn(term, lower, upper):
            whole = Comparison(effort, cells, Relation("=", term, call("floor", term)))
            inside = compile_trial(effort, cells, And((term >= lower, term <= upper)))
            parts = [_defined(whole, "an integer"), inside]
            return lambda point, depth: _all([lambda p=p: p(point, depth) for p in parts])  # type: ignore[misc]
    raise OutOfReach(f"{condition} is not a condition that can be sampled")


def _all(parts: list[Callable[[], Outcome]]) -> Outcome:
    result: Outcome = Result.SKIPPED if parts else Result.HELD
    doubt = None
    for part in parts:
        try:
            outcome = part()
        except Unsure as error:
            doubt = error
            continue
        if isinstance(outcome, Failure):
            return outcome
        if outcome is Result.HELD:
            result = outcome
    if doubt:
        raise doubt
    return result


def _any(parts: list[Trial]) -> Trial:
    def trial(point: Point, depth: Depth) -> Outcome:
        outcomes, doubt = [], None
        for part in parts:
            try:
                outcomes.append(part(point, depth))
            except Unsure as error:
                doubt = error
            if Result.HELD in outcomes:
                return Result.HELD
        if doubt:
            raise doubt
        if Result.SKIPPED in outcomes:
            return Result.SKIPPED
        return outcomes[0] if outcomes else Failure("false", "true")

    return trial


def _for_all(effort: Effort, cells: Mapping[Symbol, Cell], condition: ForAll) -> Trial:
    inner, run = Precise(effort, cells).indices(condition)
    body, cell = compile_trial(effort, inner.cells, condition.body), inner.cells[condition.variable]

    def trial(point: Point, depth: Depth) -> Outcome:
        def at(index: int) -> Outcome:
            cell.value = index
            outcome = body(point, depth)
            if isinstance(outcome, Failure):
                return replace(outcome, where=((condition.variable.name, index), *outcome.where))
            return outcome

        try:
            indices = list(run(point))
        except NoValue:
            return Result.SKIPPED
        return _all([lambda i=index: at(i) for index in indices])  # type: ignore[misc]

    return trial


def _defined(comparison: Comparison, demand: str) -> Trial:
    def trial(point: Point, depth: Depth) -> Outcome:
        outcome = comparison(point, depth)
        if outcome is Result.HELD:
            return outcome
        left = outcome.left if isinstance(outcome, Failure) else "undefined"
        return Failure(left, demand, one_sided=True)

    return trial
