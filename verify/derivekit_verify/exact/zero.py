"""Showing that a form is zero."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice
from typing import TYPE_CHECKING

from derivekit_verify.exact import (
    domains,
    elementary,
    equations,
    forms,
    induction,
    inequalities,
    integrals,
    polynomials,
    probes,
    rebuilding,
    signs,
    special,
    sums,
    trigonometry,
)
from derivekit_verify.exact.forms import (
    MINUS_ONE,
    ZERO,
    Atom,
    Form,
    add,
    collect,
    from_powers,
    is_infinite,
    lift,
)
from derivekit_verify.exact.knowledge import Fact
from derivekit_verify.exact.masks import ANY, INTEGER, NONNEGATIVE, NONZERO, NOUGHT, POSITIVE
from derivekit_verify.exact.work import attempt, spend, within

if TYPE_CHECKING:
    from derivekit_verify.exact.scope import Scope

DEPTH = 4


def is_zero(scope: Scope, form: Form, depth: int = DEPTH) -> bool:
    return _vanishes(scope, form, depth, with_equations=True)


def _vanishes(scope: Scope, form: Form, depth: int, *, with_equations: bool) -> bool:
    spend(5)
    if not polynomials.together(form)[0]:
        return True
    (form,) = aligned(scope, [form])
    numerator = trigonometry.without_squared_cosines(scope, polynomials.together(form)[0])
    if not numerator or scope.sign(numerator) == NOUGHT:
        return True
    if not depth or not scope.sign(numerator) & NOUGHT:
        return False
    for simpler, unused in equations.rewritings(scope, numerator) if with_equations else ():
        if simpler != numerator and _vanishes(scope, simpler, depth - 1, with_equations=False):
            return True
        if any(equations.is_multiple(scope, simpler, equation) for equation in unused):
            return True
    if probes.is_futile(scope, numerator, NOUGHT):
        return False
    methods = (_by_logarithms, _termwise, _by_cases, _by_squares, _by_induction)
    return any(within(15_000 * depth, method, scope, numerator, depth - 1) for method in methods)


def aligned(scope: Scope, given: Sequence[Form]) -> list[Form]:
    """The same values, with atoms that are plainly related written in terms of each other."""
    found = list(given)
    for _ in range(24):
        atoms = list(dict.fromkeys(each for form in found for each in form.open_atoms()))
        values = sums.in_shorter_sums(scope, atoms) or special.relate_gammas(scope, atoms)
        if not values:
            break
        found = [rebuilding.substitute(scope, form, values) for form in found]
    if any(form.height > 1 for form in found) and (peeler := _inner_peeler(scope, found)):
        found = [peeler.form(scope, form) for form in found]
    return [_with_plain_parity(scope, form) for form in found]


def _inner_peeler(scope: Scope, given: Sequence[Form]) -> rebuilding.Rewriter | None:
    """Takes the last term off inner sums that run one further than others of the same look."""
    found = [
        a for form in given for a in form.atoms() if a.kind == "sum" and not scope.sees(a.form)
    ]
    looks = {(each.args[0].digest(0), each.args[1], each.args[2]) for each in found}
    longer = {
        (body, lower, upper) for body, lower, upper in looks if (body, lower, upper - 1) in looks
    }

    def peel(inner: Scope, each: Atom) -> Form | None:
        if each.kind != "sum" or (each.args[0].digest(0), *each.args[1:]) not in longer:
            return None
        return sums.cut_at(inner, each, each.args[2]) if inner.is_ordered(*each.args[1:]) else None

    return rebuilding.Rewriter(peel, lambda each: each.height > 0) if longer else None


def _with_plain_parity(scope: Scope, form: Form) -> Form:
    if MINUS_ONE not in form.factors():
        return form
    groups = collect(form, MINUS_ONE)
    return add(from_powers({MINUS_ONE: _odd_part(scope, lift(e))}) * c for e, c in groups.items())


def _odd_part(scope: Scope, exponent: Form) -> Form:
    return add(
        Form({m: 1}) * (c % 2 if scope.is_integer(Form({m: 1})) else c)
        for m, c in exponent.terms.items()
    )


def _by_logarithms(scope: Scope, form: Form, depth: int) -> bool:
    """Equal logarithms make equal products, in which sums can be compared term by term."""
    if len(form.terms) != 2 or not any(each.kind == "sum" for each in form.atoms()):
        return False
    plain = all(each.kind != "sum" for each in form.factors()) and signs.with_same_sign(scope, form)
    return isinstance(plain, Form) and is_zero(scope, plain, depth)


def under_one_binder(scope: Scope, form: Form) -> Iterator[tuple[Scope, Form, Form]]:
    """For each range: its scope, the summands or integrands over it merged, and the rest."""
    binders = [each for each in form.factors() if each.kind in ("sum", "integral")]
    for kind, lower, upper in dict.fromkeys((each.kind, *each.args[1:]) for each in binders):
        alike = [each for each in binders if (each.kind, *each.args[1:]) == (kind, lower, upper)]
        inner, index, _ = scope.open(alike[0])
        alike.sort(key=lambda each: -len(each.free))
        mixed = any(sum(each in alike for each, _ in monomial) > 1 for monomial in form.terms)
        for order in (alike, alike[::-1]) if mixed else (alike,):
            bodies, rest = [], form
            for each in order:
                groups = collect(rest, each)
                whole = [e for e in groups if isinstance(e, int) and e > 0]
                body = forms.rename(each.args[0], each.name, index.name)
                bodies += [body * each.form ** (e - 1) * groups[e] for e in whole]
                rest -= add(each.form**e * groups[e] for e in whole)
            if bodies:
                yield inner, add(bodies), rest


def spread_over(inner: Scope, body: Form, rest: Form) -> Form | None:
    """A body whose sum or integral is that of this one plus the rest."""
    outer, _, lower, upper = inner.binding
    if not rest:
        return body
    if is_infinite(lower) or is_infinite(upper):
        return None
    size = upper - lower + int(inner.is_discrete)
    return body + elementary.quotient(outer, rest, size) if outer.wants(size, POSITIVE) else None


def spreadings(inner: Scope, body: Form, rest: Form) -> Iterator[Form]:
    """Like `spread_over`, and also in proportion to any weights that have a known total."""
    outer, index, *ends = inner.binding
    if (even := spread_over(inner, body, rest)) is not None:
        yield even
    for fact in outer.facts if rest else ():
        if fact.property == NOUGHT and not fact.ranges and len(fact.form.terms) == 2:
            total = ((fact.form - fact.form.constant) / -(fact.form.constant or 1)).lone
            kind = "sum" if inner.is_discrete else "integral"
            if fact.form.constant and total and (total.kind, *total.args[1:]) == (kind, *ends):
                yield body + rest * forms.rename(total.args[0], total.name, index.name)


def termwise(scope: Scope, form: Form, like: Scope | None = None) -> Iterator[tuple[Scope, Form]]:
    """Ways to write the whole form as one sum or integral, over the range of `like` if given."""
    merged = list(under_one_binder(scope, form))
    if like:
        _, _, lower, upper = like.binding
        wanted, _ = scope.inside(lower, upper, discrete=like.is_discrete)
        merged = [
            each
            for each in merged
            if (each[0].range, each[0].is_discrete) == (wanted.range, wanted.is_discrete)
        ] or [(wanted, ZERO, form)]
    return ((inner, each) for inner, body, rest in merged for each in spreadings(inner, body, rest))


def _termwise(scope: Scope, form: Form, depth: int) -> bool:
    for inner, body, rest in under_one_binder(scope, form):
        if is_zero(inner, body, depth) and is_zero(scope, rest, depth):
            return True
        if rest and any(is_zero(inner, each, depth) for each in spreadings(inner, body, rest)):
            return True
        if not inner.is_discrete and len(body.terms) > 1:
            whole = attempt(integrals.by_antiderivative, inner, body)
            if whole is not None and is_zero(scope, whole + rest, depth):
                return True
        # The summands may differ by a plain term that sums to the rest, as one case will show.
        for _, plain in cases(inner, body)[:1] if inner.is_discrete else ():
            if plain and domains.has_value(inner, plain) and is_zero(inner, body - plain, depth):
                return is_zero(scope, sums.total(inner, plain) + rest, depth)
    return any(
        is_zero(scope, other, min(depth, 1))
        for other in chain(
            _reindexed(scope, form), _reordered(scope, form), integrals.rearranged(scope, form)
        )
    )


def _reindexed(scope: Scope, form: Form) -> Iterator[Form]:
    """The form with one sum shifted or reversed onto the range of another."""
    found = [each for each in form.factors() if each.kind == "sum"]
    found = [each for each in found if not any(map(is_infinite, each.args[1:]))]
    for each, other in islice(combinations(found, 2), 3):
        inner, index, body = scope.open(each)
        if any(a.kind == "var" and a.args and index.name in a.free for a in body.atoms()):
            continue
        (_, lower, upper), (_, first, last) = each.args, other.args
        for slope, offset in dict.fromkeys(
            [(1, first - lower), (1, last - upper), (-1, first + upper)]
        ):
            if offset or slope < 0:
                value = sums.moved(inner, body, lift(slope), offset)
                yield rebuilding.substitute(scope, form, {each: value})


def _reordered(scope: Scope, form: Form) -> Iterator[Form]:
    """The form with a double sum taken in the other order, where that gets rid of a sum."""
    for each in [each for each in form.factors() if each.kind == "sum" and each.height > 1]:
        inner, _, body = scope.open(each)
        for nested in sums.nested_sums(body):
            deep, _, term = inner.open(nested)
            other = attempt(
                sums.exchanged_for_good, inner, deep, term * body * from_powers({nested: -1})
            )
            if other is not None and not any(map(is_infinite, each.args[1:])):
                yield rebuilding.substitute(scope, form, {each: other})


def cases(scope: Scope, form: Form) -> list[tuple[Scope, Form]]:
    """The form in each of a few cases that cover everything, one choice in it made. Or nothing."""
    for each in form.open_atoms():
        if each.kind in forms.INDICATORS or each.kind == "abs":
            test, allowed = each.args[0], elementary.INDICATED_SIGNS.get(each.kind, NONNEGATIVE)
            sides = [side for side in (allowed, ANY ^ allowed) if scope.sign(test) & side]
            scopes = [scope.given((test, side)) for side in sides]
            return [(inner, rebuilding.refresh(inner, form)) for inner in scopes]
    for each, exponent in (power for monomial in form.terms for power in monomial):
        if isinstance(exponent, Form) and scope.sign(each.form) == NONNEGATIVE:
            nought, positive = (scope.given((each.form, side)) for side in (NOUGHT, POSITIVE))
            at_zero = rebuilding.substitute(nought, form, {each: ZERO})
            return [(nought, at_zero), (positive, rebuilding.refresh(positive, form))]
    for each in [each for each in form.open_atoms() if each.kind == "floor"]:
        n, period = each.args[0].factors()[:1], polynomials.content(each.args[0]).denominator
        if n and n[0].kind == "var" and scope.is_integer(n[0].form) and 1 < period <= 6:
            return [_with_residue(scope, form, n[0], period, rest) for rest in range(period)]
    for each in form.open_atoms():
        if each.kind == "var" and (values := elementary.few_values(scope, each.form)):
            scopes = [scope.given((each.form - value, NOUGHT)) for value in values]
            return [
                (inner, rebuilding.substitute(inner, form, {each: lift(value)}))
                for inner, value in zip(scopes, values, strict=True)
            ]
    return []


def _with_residue(scope: Scope, form: Form, n: Atom, period: int, rest: int) -> tuple[Scope, Form]:
    inner, quotient = scope.with_variable()
    value = quotient.form * period + rest
    inner.add(Fact(quotient.form, INTEGER))
    inner.add(Fact(n.form - value, NOUGHT))
    return inner, rebuilding.substitute(inner, form, {n: value})


def _by_squares(scope: Scope, form: Form, depth: int) -> bool:
    """Two numbers of one sign are equal if their squares are."""
    for root in [term for term in form.summands() if inequalities.has_root(term)][:2]:
        if (scope.sign(root) | scope.sign(root - form)) & NONZERO != NONZERO:
            return is_zero(scope, root**2 - (root - form) ** 2, min(depth, 1))
    return False


def _by_cases(scope: Scope, form: Form, depth: int) -> bool:
    found = cases(scope, form)
    # Each case has one choice fewer in it, so this ends without using up the depth.
    return bool(found) and all(
        is_zero(inner, each, depth + (each != form)) for inner, each in found
    )


def _by_induction(scope: Scope, form: Form, depth: int) -> bool:
    return depth >= DEPTH - 1 and induction.shows(scope, form, NOUGHT)
