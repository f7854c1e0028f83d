"""Division and factoring of integer polynomials, held as maps from exponents to coefficients.

Every factor is confirmed by exact division. Factors that are linear in no power of a variable are
not looked for, which can lose a proof but cannot make a wrong one.
"""

from collections.abc import Iterator
from itertools import product
from math import gcd, isqrt, prod
from operator import add, sub

from derivekit_verify.exact.work import spend

Polynomial = dict[tuple[int, ...], int]
MOST_CANDIDATES = 3000


def divide(dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """The quotient, if there is no remainder."""
    lead = max(divisor)
    rest, quotient = dict(dividend), {}
    while rest:
        spend(len(divisor) // 2 + len(rest) // 16 + 1)
        top = max(rest)
        shift = tuple(map(sub, top, lead))
        times, remainder = divmod(rest[top], divisor[lead])
        if remainder or min(shift, default=0) < 0:
            return None
        quotient[shift] = times
        for powers, c in divisor.items():
            key = tuple(map(add, powers, shift))
            rest[key] = rest.get(key, 0) - times * c
            if not rest[key]:
                del rest[key]
    return quotient


def prime_powers(number: int) -> dict[int, int]:
    """Factors of a positive integer. One without a small prime factor is left whole."""
    found: dict[int, int] = {}
    for trial in range(2, 2000):
        if trial * trial > number:
            break
        while number % trial == 0:
            found[trial] = found.get(trial, 0) + 1
            number //= trial
    spend(sum(found.values()) * (1 + number.bit_length() // 1000))
    if number > 1:
        root = isqrt(number)
        found |= {root: 2} if root * root == number else {number: 1}
    return found


def factors(polynomial: Polynomial) -> list[Polynomial]:
    """Polynomials, with repeats, whose product is the given one."""
    width = len(next(iter(polynomial)))
    lowest = tuple(min(column) for column in zip(*polynomial, strict=True))
    content = gcd(*polynomial.values())
    rest = {tuple(map(sub, powers, lowest)): c // content for powers, c in polynomial.items()}
    found = [{(0,) * width: content}]
    for place, count in enumerate(lowest):
        found += [{tuple(int(i == place) for i in range(width)): 1}] * count
    return found + _split(rest)


def _split(polynomial: Polynomial) -> list[Polynomial]:
    if len(polynomial) == 1 or max(map(sum, polynomial)) == 1:
        return [polynomial]
    value = _value(polynomial)
    for candidate in _candidates(polynomial):
        if len(candidate) < 2 or not (at := _value(candidate)) or value % at:
            continue
        quotient = divide(polynomial, candidate)
        if quotient and len(quotient) > 1:
            return _split(candidate) + _split(quotient)
    return [polynomial]


def _value(polynomial: Polynomial) -> int:
    """The value at a fixed point, which that of any factor must divide."""
    spend(len(polynomial) // 2)
    return sum(
        c * prod((1009 + 212 * place * place) ** e for place, e in enumerate(powers) if e)
        for powers, c in polynomial.items()
    )


def _candidates(polynomial: Polynomial) -> Iterator[Polynomial]:
    """By the rational root theorem, `a x + b` has `a` and `b` dividing the outer coefficients."""
    degrees = [max(column) for column in zip(*polynomial, strict=True)]
    for degree, place in sorted((d, place) for place, d in enumerate(degrees) if d)[:2]:
        top, bottom = (
            factors(
                {
                    (*p[:place], 0, *p[place + 1 :]): c
                    for p, c in polynomial.items()
                    if p[place] == d
                }
            )
            for d in (degree, 0)
        )
        yield from min(top, bottom, key=len)
        if degree == 1:
            return
        stride = gcd(*(powers[place] for powers in polynomial))
        steps = [step for step in dict.fromkeys((1, stride)) if step < degree]
        leads, tails = _divisors(top), _divisors(bottom)
        if len(leads) * len(tails) > MOST_CANDIDATES:
            continue
        for step, lead, tail, sign in product(steps, leads, tails, (1, -1)):
            raised = {(*p[:place], step, *p[place + 1 :]): c for p, c in lead.items()}
            yield raised | {powers: sign * c for powers, c in tail.items()}


def _divisors(parts: list[Polynomial]) -> list[Polynomial]:
    ((origin, content),) = parts[0].items()
    primes = [{origin: p} for p, count in prime_powers(content).items() for _ in range(count)]
    found = {frozenset({(origin, 1)}): {origin: 1}}
    for part in (*parts[1:], *primes):
        for each in list(found.values())[: MOST_CANDIDATES // 20]:
            multiple = _times(each, part)
            found.setdefault(frozenset(multiple.items()), multiple)
    return list(found.values())


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    spend(len(left) * len(right))
    result: Polynomial = {}
    for (p, a), (q, b) in product(left.items(), right.items()):
        key = tuple(map(add, p, q))
        result[key] = result.get(key, 0) + a * b
    return {powers: c for powers, c in result.items() if c}
