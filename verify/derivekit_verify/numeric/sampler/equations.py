"""Moving some real variables of a point so that equations hold, to full precision."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from derivekit_verify.numeric.arithmetic.balls import Real, divide, good_bits, may_be_zero, tidy
from derivekit_verify.numeric.compiling.formulas import Key
from derivekit_verify.numeric.effort import NoValue, TooLarge, Unsure
from derivekit_verify.numeric.sampler.constraints import Constraint
from derivekit_verify.numeric.sampler.domains import name_of_key
from derivekit_verify.numeric.sampler.newton import newton, residual
from derivekit_verify.numeric.sampler.points import Point

# New values for some variables, as a function of one number.
Move = Callable[[Real], Mapping[Key, Real]]


def solve(point: Point, equations: Sequence[Constraint], movable: Collection[Key]) -> bool:
    """One equation at a time and exactly, where that works; otherwise all at once."""
    settled: set[Key] = set()
    complete = True
    for equation in sorted(
        equations, key=lambda each: (not each.rule.is_linear, bool(each.indices))
    ):
        if complete and not equation.holds(point):
            free = [key for key in equation.keys if key in movable and key not in settled]
            found = _solve_one(point, equation, free)
            if found is False and len(equations) == 1 and len(free) == 1:
                return False
            complete = bool(found)
        settled.update(equation.keys)
    return complete or newton(point, equations, movable)


def _solve_one(point: Point, equation: Constraint, keys: list[Key]) -> bool | None:
    """False if a root was found but is not allowed, and None if none was found."""
    result = None
    for move in _moves(point, keys):
        with suppress(NoValue):
            try:
                values = _root(point, equation, move)
            except TooLarge:
                raise
            except Unsure:
                continue
            if values is None:
                continue
            if all(point.allows(key, value) for key, value in values.items()):
                for key, value in values.items():
                    point.put(key, value)
                return True
            result = False
    return result


def _moves(point: Point, keys: list[Key]) -> Iterator[Move]:
    """Scaling a whole sequence that is bounded at 0, as on a simplex; then one variable."""
    for name in dict.fromkeys(map(name_of_key, keys)):
        family = {key: point[key] for key in keys if name_of_key(key) == name}
        if len(family) > 1 and all(point.span(key).lower == 0 for key in family):
            yield lambda t, family=family: {k: v * (1 + t) for k, v in family.items()}  # type: ignore[misc]
    for key in point.urn.random.sample(keys, min(3, len(keys))):
        yield lambda t, key=key, old=point[key]: {key: old + t}  # type: ignore[misc]


def _root(point: Point, equation: Constraint, move: Move) -> Mapping[Key, Real] | None:
    """The root, if the residual is a ratio of linear functions along the move."""
    near, far = (1, 2) if equation.rule.is_linear else (Fraction(1, 64), Fraction(1, 32))
    start, first = residual(equation, point), residual(equation, point.changed(move(near)))
    if may_be_zero(first - start):
        return None
    if equation.rule.is_linear:
        return _tidied(move(divide(start * near, start - first)))
    second = residual(equation, point.changed(move(far)))
    if may_be_zero(second - 2 * first + start):
        step = divide(start * near, start - first)
    else:
        bend = divide(2 * first - start - second, 2 * (second - first))
        step = divide(start * near, start - first - first * bend)
    if good_bits(step) < 24:
        return None
    values = _tidied(move(step))
    return values if equation.holds(point.changed(values)) else None


def _tidied(values: Mapping[Key, Real]) -> dict[Key, Real]:
    return {key: tidy(v) if isinstance(v, Fraction) else v for key, v in values.items()}
