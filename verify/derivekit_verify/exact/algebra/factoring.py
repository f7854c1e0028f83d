"""Division and factoring of integer polynomials, by FLINT.

A polynomial is a map from exponents to coefficients. The numeric route also relies on FLINT, so
each answer is multiplied back here. Its work cannot be interrupted, so large cases are declined.
Leaving a polynomial unfactored can lose a proof, but cannot make a wrong one.
"""

from collections import Counter
from functools import lru_cache, reduce
from itertools import product
from math import gcd, isqrt, prod
from operator import add, sub
from typing import Any

from flint import fmpz_mpoly_ctx

from derivekit_verify.exact.work import spend

Polynomial = dict[tuple[int, ...], int]
MOST_TERMS, HIGHEST_DEGREE, MOST_BITS = 80, 24, 200
# The product of the degrees counts too, however few the terms.
LARGEST_ARRAY = 4000
HIGHEST_DIVIDEND = 400


def _in_flint(polynomial: Polynomial) -> Any:
    width = len(next(iter(polynomial)))
    return fmpz_mpoly_ctx.get(("x", width), "lex").from_dict(polynomial)


def _plain(element: Any) -> Polynomial:
    return {tuple(map(int, powers)): int(c) for powers, c in element.to_dict().items()}


def _product(one: Polynomial, other: Polynomial) -> Polynomial:
    found = Counter[tuple[int, ...]]()
    for (p, a), (q, b) in product(one.items(), other.items()):
        found[tuple(map(add, p, q))] += a * b
    return {powers: c for powers, c in found.items() if c}


def _degrees(polynomial: Polynomial) -> list[int]:
    return [max(column) for column in zip(*polynomial, strict=True)]


def divide(dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """The quotient, if there is no remainder."""
    degrees = _degrees(dividend)
    if max(degrees) > HIGHEST_DIVIDEND or min(map(sub, degrees, _degrees(divisor))) < 0:
        return None
    spend(len(dividend) * (1 + sum(degrees) // 20))
    if _value(dividend) % (_value(divisor) or 1):
        return None
    if dividend == divisor:
        return {(0,) * len(degrees): 1}
    spend(len(dividend) * (len(divisor) + len(dividend) // 50) + sum(degrees) ** 2 // 4)
    quotient = _plain(_in_flint(dividend) // _in_flint(divisor))
    return quotient if _product(quotient, divisor) == dividend else None


def _value(polynomial: Polynomial) -> int:
    """The value at a fixed point, which that of any factor must divide."""
    return sum(
        c * prod((1009 + 212 * place * place) ** e for place, e in enumerate(powers) if e)
        for powers, c in polynomial.items()
    )


def factors(polynomial: Polynomial) -> list[Polynomial]:
    """Polynomials, with repeats, whose product is one that no number or variable divides."""
    degrees = _degrees(polynomial)
    is_large = (
        len(polynomial) > MOST_TERMS
        or prod(degree + 1 for degree in degrees) > LARGEST_ARRAY
        or max(degrees, default=0) > HIGHEST_DEGREE
        or max(map(abs, polynomial.values())).bit_length() > MOST_BITS
    )
    if is_large or len(polynomial) == 1 or _is_plainly_irreducible(polynomial, degrees):
        return [polynomial]
    spend(10 * len(polynomial) * sum(degrees) + 4 * prod(degree + 1 for degree in degrees))
    return _factor_list(frozenset(polynomial.items()), len(degrees))


def _is_plainly_irreducible(polynomial: Polynomial, degrees: list[int]) -> bool:
    """`a x + b` has a factor only if a and b share one, which their values would show."""
    for place in (place for place, degree in enumerate(degrees) if degree == 1):
        parts = [{p: c for p, c in polynomial.items() if p[place] == d} for d in (0, 1)]
        if min(map(len, parts)) == 1 or gcd(*map(_value, parts)) < 100:
            return True
    # A sum of two squares is the usual denominator that is linear in nothing.
    return len(polynomial) == 2 and max(degrees) == 2 and prod(polynomial.values()) > 0


@lru_cache(maxsize=2048)
def _factor_list(terms: frozenset[tuple[tuple[int, ...], int]], width: int) -> list[Polynomial]:
    whole = dict(terms)
    unit, powers = _in_flint(whole).factor()
    parts = sorted((_plain(f) for f, count in powers for _ in range(count)), key=sorted)
    found = [{(0,) * width: int(unit)}, *parts]
    return found if reduce(_product, found) == whole else [whole]


def prime_powers(number: int) -> dict[int, int]:
    """Factors of a positive integer. One without a small prime factor is left whole."""
    found: dict[int, int] = {}
    for trial in range(2, min(2000, isqrt(number) + 1)):
        while number % trial == 0:
            spend(1 + number.bit_length() // 1000)
            found[trial] = found.get(trial, 0) + 1
            number //= trial
    if number > 1:
        root = isqrt(number)
        found |= {root: 2} if root * root == number else {number: 1}
    return found
