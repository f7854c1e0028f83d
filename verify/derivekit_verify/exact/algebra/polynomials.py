"""Forms as rational functions: common denominators, cancelling and factoring."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import TYPE_CHECKING

from derivekit_verify.exact.algebra import factoring, forms
from derivekit_verify.exact.work import ledger, spend

if TYPE_CHECKING:
    from derivekit_verify.exact.algebra.forms import Atom, Exponent, Form, Monomial, Rational

    Powers = dict[Atom, Exponent]


def together(form: Form) -> tuple[Form, Powers]:
    """A numerator with no sum left in a denominator, and the powers that multiply it."""
    outside: Powers = {}
    for _ in range(4):
        before = form
        for base in [each for each in form.factors() if each.kind == "base"]:
            form, taken = _clear(form, base)
            if taken:
                outside[base] = outside.get(base, 0) + taken
        if form == before:
            break
    return form, outside


def _clear(form: Form, base: Atom) -> tuple[Form, int]:
    """Lower each power of the base to the least that differs from it by a whole number."""
    groups = forms.collect(form, base)
    taken = min((e for e in groups if isinstance(e, int) and e < 0), default=0)
    exponents = [forms.lift(e - taken) for e in groups]
    parts = []
    for exponent, coefficient in zip(exponents, groups.values(), strict=True):
        others = [forms.ZERO, *exponents]
        steps = max(reduced(exponent - other).whole or 0 for other in others)
        spend(steps + len(others))
        parts.append(coefficient * forms.from_powers({base: exponent - steps}) * base.form**steps)
    return forms.add(parts), taken


def reduced(form: Form) -> Form:
    """The form over one denominator in lowest terms, so that equal fractions look alike."""
    if not any(a.kind == "base" and isinstance(e, int) for m in form.terms for a, e in m):
        return form
    memory = ledger().memory
    if (known := memory.get(("reduced", form))) is None:
        numerator, outside = _cancelled(form)
        known = memory["reduced", form] = numerator * forms.from_powers(outside)
    return known


def without_common_factors(form: Form) -> Form:
    """The form with each denominator divided into its own numerator, where it goes exactly."""
    for base in [each for each in form.factors() if each.kind == "base" and len(form.terms) > 1]:
        for exponent, above in forms.collect(form, base).items():
            if isinstance(exponent, int) and exponent < 0 and (less := quotient(above, base.form)):
                lowered = less * forms.from_powers({base: exponent + 1})
                form += lowered - above * forms.from_powers({base: exponent})
                break
    return form


def _cancelled(form: Form) -> tuple[Form, Powers]:
    numerator, outside = together(form)
    for base in outside:
        while outside[base] and (smaller := quotient(numerator, base.form)):
            numerator, outside[base] = smaller, outside[base] + 1
    return numerator, outside


def _is_plainly_positive(each: Atom) -> bool:
    return each is forms.E


class _Ring:
    """Polynomials in as many generators as it takes to write the given forms."""

    def __init__(self, given: Sequence[Form], positive: Callable[[Atom], bool]) -> None:
        self.pieces = {m: self._pieces(m, positive) for form in given for m in form.terms}
        self.scales: dict[tuple[Atom, Form], int] = {}
        for pieces in self.pieces.values():
            for generator, count in pieces.items():
                self.scales[generator] = lcm(self.scales.get(generator, 1), count.denominator)
        self.generators = sorted(self.scales, key=lambda g: (g[0].key, g[1].digest(1)))

    @staticmethod
    def _pieces(
        monomial: Monomial, positive: Callable[[Atom], bool]
    ) -> dict[tuple[Atom, Form], Rational]:
        pieces: dict[tuple[Atom, Form], Rational] = {}
        for each, exponent in monomial:
            if not isinstance(exponent, forms.Form):
                pieces[each, forms.ONE] = exponent
            elif positive(each):
                pieces |= {(each, forms.Form({m: 1})): c for m, c in exponent.terms.items()}
            else:
                pieces[each, exponent] = 1
        return pieces

    def encode(self, form: Form) -> tuple[Rational, list[int], factoring.Polynomial]:
        """The form as a number, times a monomial, times a polynomial with no such factors."""
        spend(len(form.terms) * 2)
        rows = [
            [int(self.pieces[m].get(g, 0) * self.scales[g]) for g in self.generators]
            for m in form.terms
        ]
        lowest = [min(column) for column in zip(*rows, strict=True)]
        scale = content(form)
        return (
            scale,
            lowest,
            {
                tuple(e - low for e, low in zip(row, lowest, strict=True)): int(c // scale)
                for row, c in zip(rows, form.terms.values(), strict=True)
            },
        )

    def powers(self, row: Sequence[int]) -> Powers:
        found: Powers = {}
        for (each, unit), count in zip(self.generators, row, strict=True):
            if count:
                exponent = unit * Fraction(count, self.scales[each, unit]) + found.get(each, 0)
                found[each] = exponent if exponent.number is None else exponent.number
        return found

    def decode(self, polynomial: factoring.Polynomial) -> Form:
        return forms.add(forms.from_powers(self.powers(row)) * c for row, c in polynomial.items())


def content(form: Form) -> Rational:
    """The positive number whose removal leaves whole coefficients with no common factor."""
    values = form.terms.values()
    top, bottom = gcd(*[c.numerator for c in values]), lcm(*[c.denominator for c in values])
    return top if bottom == 1 else Fraction(top, bottom)


def quotient(dividend: Form, divisor: Form) -> Form | None:
    """The exact quotient by a sum, if it brings no new denominator."""
    if len(dividend.terms) < 2 or len(divisor.terms) < 2 or not divisor.free <= dividend.free:
        return None
    ring = _Ring((dividend, divisor), _is_plainly_positive)
    (a, low, top), (b, other_low, bottom) = ring.encode(dividend), ring.encode(divisor)
    exact = None if any(other_low) else factoring.divide(top, bottom)
    if exact is None:
        return None
    return ring.decode(exact) * forms.from_powers(ring.powers(low)) * (Fraction(a) / b)


def factor(form: Form, positive: Callable[[Atom], bool]) -> tuple[Rational, Powers]:
    """A number and powers whose product is the form. Sums among them are `base` atoms."""
    outside: Powers = {}
    if len(form.terms) > 1:
        form, outside = _cancelled(form)
    if not form:
        return 0, {}
    if len(form.terms) == 1:
        ((monomial, number),) = form.terms.items()
        found = list(monomial)
    else:
        ring = _Ring((form,), positive)
        number, lowest, polynomial = ring.encode(form)
        found = list(ring.powers(lowest).items())
        for part in map(ring.decode, factoring.factors(polynomial)):
            if not part:
                return 0, {}
            scale = content(part) * (1 if part.ordered()[0][1] > 0 else -1)
            number *= scale
            if (part := part / scale) != forms.ONE:
                found.append((forms.as_atom(part), 1))
    for each, exponent in found:
        outside[each] = outside.get(each, 0) + exponent
    plain = {each: forms.lift(exponent) for each, exponent in outside.items()}
    return number, {each: e if e.number is None else e.number for each, e in plain.items() if e}
