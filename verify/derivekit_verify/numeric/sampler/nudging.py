"""Local search that makes inequalities, and equations among integers, hold."""

import math
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction

from derivekit_verify.numeric.arithmetic.balls import Ball, Real, tidy
from derivekit_verify.numeric.compiling.formulas import COMPARISONS, Key
from derivekit_verify.numeric.sampler.constraints import Constraint
from derivekit_verify.numeric.sampler.domains import name_of_key
from derivekit_verify.numeric.sampler.points import Point


def nudge(point: Point, constraints: Sequence[Constraint], movable: Collection[Key]) -> bool:
    """Change one variable or sequence at a time, keeping each change that does no harm."""
    random = point.urn.random
    faults = {each: _fault(each, point) for each in constraints}
    keys = {key for each in constraints for key in each.keys}
    idle = 0
    for _ in range(30 + 12 * len(keys)):
        broken = [each for each, fault in faults.items() if fault]
        if not broken or idle > 6 + 2 * len(keys):
            break
        target = random.choice(broken)
        choices = [
            k for k in target.keys if k in movable and name_of_key(k) not in target.rule.limits
        ]
        if not choices:
            return False
        idle += 1
        target.rule.effort.spend(60)
        for values in _proposals(point, target, choices):
            if not all(point.allows(key, value) for key, value in values.items()):
                continue
            old = {key: point[key] for key in values}
            for key, value in values.items():
                point.put(key, value)
            new = {c: _fault(c, point) for c in constraints if not values.keys().isdisjoint(c.keys)}
            gain = sum(faults[each] for each in new) - sum(new.values())
            if gain >= 0 and values != old:
                faults.update(new)
                idle = 0 if gain else idle
                break
            for key, value in old.items():
                point.put(key, value)
    return not any(faults.values())


def _fault(constraint: Constraint, point: Point) -> float:
    """0 if the constraint holds, and otherwise a measure of how far it is from holding."""
    gap, comparison = constraint.gap(point), constraint.rule.comparison
    if gap is None or comparison is None or comparison.op == "~=":
        return 0.0 if constraint.holds(point) else 100.0
    if abs(gap) < 1e-9:
        return 0.0 if constraint.holds(point) else 1.0
    return 0.0 if COMPARISONS[comparison.op](gap, 0) else 1 + math.log1p(abs(gap))


def _proposals(point: Point, target: Constraint, keys: list[Key]) -> Iterator[dict[Key, Real]]:
    random = point.urn.random
    key = random.choice(keys)
    span, value = point.span(key), point[key]
    family = [each for each in keys if name_of_key(each) == name_of_key(key)]
    if len(family) > 1 and not span.integer:
        for factor in (Fraction(1, 2), 2):
            yield {each: point[each] * factor for each in family}
    if random.random() < 0.6 and not isinstance(value, Ball):
        step = 1 if span.integer else Fraction(1, 64)
        here, there = target.gap(point), target.gap(point.changed({key: value + step}))
        if here is not None and there is not None and here != there:
            distance = max(-1e9, min(here / (here - there) * step, 1e9))
            if not span.integer:
                beyond = distance * random.choice((1.1, 1.5, 2)) or random.choice((-0.5, 0.5))
                yield {key: tidy(value + Fraction(f"{beyond:.2g}"))}
                # If that was out of bounds, go most of the way to the end that it lay beyond.
                if (end := span.ends[beyond > 0]) is not None:
                    yield {key: tidy(end + Fraction(f"{float(value - end) / 20:.1g}"))}
            else:
                past = 0 if target.rule.is_equation else math.copysign(0.51, distance)
                aimed = int(value) + round(distance + past)
                low, high = (aimed if end is None else int(end) for end in span.ends)
                yield {key: min(max(aimed, low), max(low, high)) if aimed >= low else low}
    kind = random.choice(("round", "generic", "small", "large", point.style.kind))
    yield {
        key: point.drawn(key, point.style._replace(kind=kind, full=False, signs="any", share=1.0))
    }
