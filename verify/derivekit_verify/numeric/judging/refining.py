"""Moving from a sampled point: toward a failure of an inequality, or toward a simpler failure."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from derivekit_verify.numeric.arithmetic.balls import Ball, Real, as_fraction, length, tidy
from derivekit_verify.numeric.compiling.formulas import Key
from derivekit_verify.numeric.effort import Unsure
from derivekit_verify.numeric.judging.comparison import Comparison, Depth, Failure
from derivekit_verify.numeric.judging.search import Search
from derivekit_verify.numeric.sampler.domains import name_of_key
from derivekit_verify.numeric.sampler.drawing import ROUND
from derivekit_verify.numeric.sampler.points import Point, Rejected

Found = tuple[Point, Failure]
LONG = 16
SIMPLEST = (*ROUND[:2], 0, *ROUND[2:])


def _moved(search: Search, point: Point, values: Mapping[Key, Real]) -> Point:
    """Raises `Rejected` if no allowed point is found with those values."""
    if not all(point.allows(key, value) for key, value in values.items()):
        raise Rejected
    moved = point.changed(values)
    if search.space.rules or moved.out_of_bounds():
        sizes = search.space.domains.sizes
        search.space.settle(moved, lambda key: key not in values and name_of_key(key) not in sizes)
    return moved


def closest_call(search: Search) -> Found | None:
    """Descend from the samples at which an inequality came nearest to failing."""
    comparison = search.trial
    if not isinstance(comparison, Comparison) or comparison.op[0] not in "<>":
        return None
    way = 1 if comparison.op[0] == ">" else -1

    def margin(point: Point) -> float:
        sides = comparison.rough_sides(point)
        return (
            way * (sides[0] - sides[1]) / (abs(sides[0]) + abs(sides[1]) + 1e-3) if sides else 2.0
        )

    close = [p for p in search.tally.held if 1e-9 < margin(p) < 2 and len(p) <= 16]
    ranked = sorted(close, key=margin)
    stop = search.effort.work - 12_000
    for point in ranked[:3] + ranked[3::8]:
        if search.effort.work < stop:
            break
        with suppress(Unsure, Rejected), search.effort.at_most(8000):
            best, step = margin(point), Fraction(1, 2)
            while step > Fraction(1, 5000) and best > -1e-9:
                before = best
                for key, value in _steps(search, point, step):
                    with suppress(Rejected):
                        search.effort.spend(25)
                        moved = _moved(search, point, {key: value})
                        if (found := margin(moved)) < best - 1e-13:
                            point, best = moved, found
                step = step if best < before - abs(before) / 50 else step / 4
        with suppress(Unsure, Rejected):
            if margin(point) < 1e-7:
                for each in (_rounded(search, point), point):
                    if isinstance(outcome := search.attempt(each), Failure):
                        return each, outcome
    return None


def _steps(search: Search, point: Point, step: Fraction) -> Iterator[tuple[Key, Real]]:
    for key, value in list(point.items()):
        if name_of_key(key) not in search.space.domains.sizes and not isinstance(value, Ball):
            by = step * (1 + abs(int(value)))
            by = Fraction(int(by) + 1) if point.span(key).integer else by
            yield from ((key, tidy(value + by)), (key, tidy(value - by)))


def _rounded(search: Search, point: Point) -> Point:
    """A strict inequality often fails only at one round point, which descent merely nears."""
    for key, value in list(point.items()):
        with suppress(Rejected):
            point = _moved(search, point, {key: tidy(as_fraction(value).limit_denominator(12))})
    return point


def simplest(search: Search, found: Found, depth: Depth) -> Found:
    """Smaller sizes and rounder values, for as long as the claim still fails."""
    sizes, reads = search.space.domains.sizes, search.space.reads

    def takes(values: Mapping[Key, Real], is_size: bool = False) -> bool:
        nonlocal found
        point, failure = found
        with suppress(Rejected):
            moved = _moved(search, point, values)
            # Meeting the constraints again may have made other values uglier.
            if is_size or _ugliness(moved, point) < _ugliness(point, point):
                outcome = search.attempt(moved, depth)
                if isinstance(outcome, Failure) and outcome.one_sided <= failure.one_sided:
                    found = moved, outcome
                    return True
        return False

    with suppress(Unsure, Rejected, OverflowError), search.effort.at_most(40_000):
        for key in reads(found[0]):
            value = found[0][key]
            if isinstance(value, int) and (name_of_key(key) in sizes or value > 12):
                least = max(0, int(found[0].span(key).ends[0] or 0))
                small = range(least, min(value, least + 12)) if value >= 0 else range(-1, value, -1)
                if not any(takes({key: n}, True) for n in small):
                    rest = range(least + 12, value)
                    bisect_left(rest, True, key=lambda n, key=key: takes({key: n}, True))  # type: ignore[misc]
        keys = [key for key in reads(found[0]) if name_of_key(key) not in sizes]
        for name in dict.fromkeys(map(name_of_key, keys)):
            family = [key for key in keys if name_of_key(key) == name]
            # The elements of a long sequence move together.
            for group in [family] if len(family) > LONG else [[key] for key in family]:
                any(takes(dict.fromkeys(group, value)) for value in _simpler(found[0], group[0]))
    return found


def _rank(value: Real) -> float:
    if isinstance(value, Ball):
        return 500
    return SIMPLEST.index(value) if value in SIMPLEST else len(SIMPLEST) + length(value)


def _ugliness(point: Point, keys: Iterable[Key]) -> float:
    return sum(_rank(point[key]) for key in keys)


def _simpler(point: Point, key: Key) -> list[Real]:
    value = point[key]
    near = [tidy(Fraction(f"{float(value):.{digits}g}")) for digits in (1, 2, 3)]
    allowed = [each for each in SIMPLEST if point.allows(key, each)]
    alike = [each for each in allowed if abs(each - float(value)) < 0.5]
    round_values = allowed[:6] + alike[:2]
    return [each for each in dict.fromkeys((*round_values, *near)) if _rank(each) < _rank(value)]
