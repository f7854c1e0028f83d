"""Reading the terms that bind a variable: sums, products, integrals, limits and derivatives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from derivekit_verify import binding, terms
from derivekit_verify.exact import (
    derivatives,
    domains,
    elementary,
    forms,
    hypergeometric,
    integrals,
    kernels,
    limits,
    masks,
    products,
    reading,
    rebuilding,
    signs,
    sums,
    zero,
)
from derivekit_verify.exact.forms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Form,
    add,
    as_atom,
    atom,
    bind,
    is_infinite,
    multiply,
    variable,
)
from derivekit_verify.exact.knowledge import Fact, Range
from derivekit_verify.exact.masks import (
    ANY,
    DEFINED,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NOUGHT,
    POSITIVE,
)
from derivekit_verify.exact.work import Stuck, attempt, ledger, spend, wish

if TYPE_CHECKING:
    from derivekit_verify.exact.reading import Reader
    from derivekit_verify.exact.scope import Scope

MOST_CUTS = 4


def read(reader: Reader, term: terms.Term) -> Form:
    match term:
        case terms.Sum() | terms.Product():
            return _discrete(reader, term, reader.integer(term.lower), reader.integer(term.upper))
        case terms.Extreme():
            return _extreme(reader, term)
        case terms.Integral():
            return _integral(reader, term, reader.extended(term.lower), reader.extended(term.upper))
        case terms.SimplexIntegral():
            return _simplex(reader, term)
        case terms.Boundary():
            return _boundary(reader, term)
        case terms.Limit():
            return _finite(_limit(reader, term))
        case terms.At():
            return _at(reader, term)
        case terms.Derivative():
            return _derivative(reader, term)
    raise Stuck("infinity or a condition stands where a number belongs")


def _finite(value: Form) -> Form:
    if is_infinite(value):
        raise Stuck("a limit is infinite")
    return value


def _combine(term: terms.Ranged, parts: Iterable[Form]) -> Form:
    return multiply(parts) if isinstance(term, terms.Product) else add(parts)


def _discrete(reader: Reader, term: terms.Ranged, lower: Form, upper: Form, cuts: int = 0) -> Form:
    scope, name = reader.scope, term.variable.name
    if lower == INFINITY or upper == MINUS_INFINITY:
        raise Stuck("a range starts at infinity")
    if sums.is_empty(scope, lower, upper):
        return _combine(term, ())
    count = None if is_infinite(lower) or is_infinite(upper) else (upper - lower + 1).whole

    def written_out() -> Form:
        values = (lower + step for step in range(count or 0))
        return _combine(term, (reader.moved(scope, {name: v}).form(term.body) for v in values))

    if count is not None and count <= sums.ALWAYS_WRITTEN_OUT:
        return written_out()
    if count is not None and count <= sums.MOST_WRITTEN_OUT:
        value = attempt(_over_range, reader, term, lower, upper, cuts)
        return written_out() if value is None else value
    return _over_range(reader, term, lower, upper, cuts)


def _integral(reader: Reader, term: terms.Ranged, lower: Form, upper: Form, cuts: int = 0) -> Form:
    scope = reader.scope
    endless = is_infinite(lower) or is_infinite(upper)
    if endless and lower == upper:
        raise Stuck("a range starts and ends at infinity")
    if not endless and scope.has(upper - lower, NOUGHT):
        return ZERO
    if scope.is_ordered(lower, upper):
        return _over_range(reader, term, lower, upper, cuts)
    if endless or scope.wants(lower - upper, NONNEGATIVE):
        return -_over_range(reader, term, upper, lower, cuts)
    # Either way round, an antiderivative serves on an interval that holds both limits.
    floor = ZERO if scope.has(lower, POSITIVE) and scope.has(upper, POSITIVE) else MINUS_INFINITY
    inner, x = scope.inside(floor, INFINITY, discrete=False)
    body = reader.strict(inner, {term.variable.name: x.form}).form(term.body)
    primitive = integrals.antiderivative(inner, body)
    start, stop = (rebuilding.substitute(scope, primitive, {x: end}) for end in (lower, upper))
    return stop - start


def _over_range(reader: Reader, term: terms.Ranged, lower: Form, upper: Form, cuts: int) -> Form:
    """Read the body inside the range, which is first cut wherever the body changes its formula."""
    discrete = not isinstance(term, terms.Integral)
    inner, index = reader.scope.inside(lower, upper, discrete=discrete)
    # An integral ignores single points, so having a value does not give its body one everywhere.
    inside = reader.moved(inner, {term.variable.name: index.form})
    inside.taken = reader.taken if discrete else None
    wishes = ledger().wishes
    start, failure, body = len(wishes), None, ZERO
    try:
        body = inside.form(term.body)
        tests = _tests_in(body, discrete)
    except Stuck as stuck:
        failure, tests = stuck, wishes[start:]
    if isinstance(term, terms.Sum) and not failure and cuts == 0 and tests:
        value = attempt(_by_vandermonde, inside, term, body)
        if value is not None:
            return value
    cut = next(_cuts(inner, tests), None) if cuts < MOST_CUTS else None
    if cut is not None:
        pieces = ((lower, cut - int(discrete)), (cut, upper))
        read_piece = _discrete if discrete else _integral
        value = attempt(_combine, term, (read_piece(reader, term, *p, cuts + 1) for p in pieces))
        if value is not None:
            return value
    if failure:
        raise failure
    if isinstance(term, terms.Product):
        return products.product(inner, body)
    closer = sums.total if discrete else integrals.integral
    value = attempt(closer, inner, body) if reader.taken is not None else closer(inner, body)
    if value is None:
        value = closer(inner, body, converges=True)
        for each in value.factors():
            if each.kind in ("sum", "integral") and not domains.has_value(reader.scope, each.form):
                reader.take(each.form, DEFINED, "it may not converge")
    # The sign of a sum is plainer before it is taken apart than after.
    is_plain = len(body.terms) <= 3 or signs.is_linear(body) or isinstance(term.body, terms.Pow)
    known = signs.of_total(inner, body) if discrete and len(value.terms) > 1 and is_plain else ANY
    if known != ANY:
        reader.scope.note(value, known)
    return value


def _by_vandermonde(inside: Reader, term: terms.Sum, body: Form) -> Form | None:
    found = [
        (inside.form(part.args[0]), inside.form(part.args[1]))
        for part in term.body.walk()
        if isinstance(part, terms.Function) and part.name == "binomial"
        if binding.depends_on(part, term.variable)
        and not any(isinstance(p, terms.Binder | terms.Cases) for p in term.body.walk())
    ]
    return hypergeometric.convolution(inside.scope, body, found)


def _tests_in(body: Form, discrete: bool) -> list[tuple[Form, int]]:
    found = []
    for each in body.open_atoms():
        if each.kind in (">=0", ">0", "abs") or (each.kind == "=0" and not discrete):
            found.append((each.args[0], elementary.INDICATED_SIGNS.get(each.kind, NONNEGATIVE)))
        elif each.kind == "binomial":
            found += [(each.args[1], NONNEGATIVE), (each.args[0] - each.args[1], NONNEGATIVE)]
    return found


def _cuts(inner: Scope, tests: list[tuple[Form, int]]) -> Iterator[Form]:
    """Points of the range at which a test may change its answer. Each starts the later piece."""
    outer, index, lower, upper = inner.binding
    for test, allowed in dict.fromkeys(tests):
        if index.name not in test.free or not inner.sees(test):
            continue
        if inner.has(test, allowed) or inner.has(test, ANY ^ allowed):
            continue
        for each in outer.factor(test)[1] if not signs.is_linear(test) else (as_atom(test),):
            line = forms.linear(each.form, index)
            if not line or outer.sign(line[0]) not in (POSITIVE, NEGATIVE):
                continue
            root = elementary.quotient(outer, -line[1], line[0])
            rising = masks.of_product(allowed, outer.sign(line[0]))
            late = int(rising in (POSITIVE, NONPOSITIVE))
            steps = (0, 1) if allowed in (NOUGHT, NONZERO) else (late,)
            for cut in [root + step for step in steps] if inner.is_discrete else (root,):
                gaps = [cut - lower, upper - cut + int(inner.is_discrete)]
                gaps = [
                    g for g, end in zip(gaps, (lower, upper), strict=True) if not is_infinite(end)
                ]
                usable = domains.has_value(outer, cut) and (
                    not inner.is_discrete or outer.is_integer(cut)
                )
                if usable and all(gaps) and all(outer.wants(gap, NONNEGATIVE) for gap in gaps):
                    yield cut


def _extreme(reader: Reader, term: terms.Extreme) -> Form:
    lower, upper = reader.integer(term.lower), reader.integer(term.upper)
    if is_infinite(lower) or is_infinite(upper):
        raise Stuck("a maximum over infinitely many values")
    reader.require(upper - lower, NONNEGATIVE, "the range of a maximum may be empty")
    inner, index = reader.scope.inside(lower, upper, discrete=True)
    side = 1 if term.kind == "max" else -1
    body = reader.moved(inner, {term.variable.name: index.form}).form(term.body)
    return sums.largest(inner, body * side) * side


def _simplex(reader: Reader, term: terms.SimplexIntegral) -> Form:
    size = reader.integer(term.size)
    if is_infinite(size) or not reader.scope.wants(size, POSITIVE):
        raise Stuck("a simplex may have no corners")
    inner, sequence = reader.scope.with_variable()
    if inner.near:
        inner.near = inner.near.sweeping_also(sequence.free)
    k = atom("var", name="?0")
    inner.add(Fact(variable(sequence.name, k.form), POSITIVE, (Range(k, ONE, size),)))
    body = reader.strict(inner, {f"1:{term.name}": sequence.form}).form(term.body)
    return kernels.on_simplex(inner, body, sequence.name, size)


def _one_sided(reader: Reader, term: terms.Binder, point: Form, side: int) -> Form:
    def body(scope: Scope, x: Form) -> Form:
        return reader.strict(scope, {term.variable.name: x}).form(term.body)

    whole = is_infinite(point) and _counts(reader, term.body, term.variable)
    return limits.limit(reader.scope, body, point, side, whole=whole)


def _counts(reader: Reader, body: terms.Term, index: terms.Symbol) -> bool:
    """Whether the body has values at integers only, as `x_n`, a sum up to n and `(-1)^n` do."""
    if isinstance(body, terms.Binder) and body.variable == index:
        return any(_counts(reader, part, index) for part in body.children[2:])
    places = body.indices if isinstance(body, terms.Indexed) else ()
    if isinstance(body, terms.Sum | terms.Product | terms.Extreme):
        places = (body.lower, body.upper)
    if (
        isinstance(body, terms.Pow)
        and body.exponent == index
        and not binding.depends_on(body.base, index)
    ):
        base = attempt(reader.strict(reader.scope).form, body.base)
        places = (index,) if base and reader.scope.has(base, NEGATIVE) else ()
    return any(binding.depends_on(place, index) for place in places) or any(
        _counts(reader, part, index) for part in body.children
    )


def perhaps_infinite(reader: Reader, term: terms.Term) -> Form:
    """The value of a term that may be ∞, or a limit, series or integral that goes to it."""
    if isinstance(term, terms.Limit):
        return _limit(reader, term)
    value = attempt(reader.extended, term)
    if value is not None or not isinstance(term, terms.Sum | terms.Integral):
        return reader.extended(term)
    discrete = isinstance(term, terms.Sum)
    lower, upper = map(reader.integer if discrete else reader.extended, (term.lower, term.upper))
    inner, index = reader.scope.inside(lower, upper, discrete=discrete)
    body = reader.strict(inner, {term.variable.name: index.form}).form(term.body)
    whole = bind("sum" if discrete else "integral", body, index, lower, upper)
    if (
        lower == INFINITY
        or upper == MINUS_INFINITY
        or not (side := domains.divergence(reader.scope, whole))
    ):
        raise Stuck("it may not diverge")
    return INFINITY * side


def _limit(reader: Reader, term: terms.Limit) -> Form:
    """The limit, which may be infinite."""
    point = reader.extended(term.point)
    sides = {"+": [1], "-": [-1], "": [1, -1]}[term.side]
    if is_infinite(point):
        sides = [-1 if point == INFINITY else 1]
    first, *others = (_one_sided(reader, term, point, side) for side in sides)
    for other in others:
        if first != other and (
            is_infinite(first)
            or is_infinite(other)
            or not zero.is_zero(reader.scope, first - other)
        ):
            raise Stuck("the limits from the two sides may differ")
    return first


def _boundary(reader: Reader, term: terms.Boundary) -> Form:
    scope, lower, upper = reader.scope, reader.extended(term.lower), reader.extended(term.upper)
    if is_infinite(lower) or is_infinite(upper):
        order = reading.infinite_order(upper, lower)
    else:
        order = scope.sign(upper - lower)
    if order not in (POSITIVE, NEGATIVE):
        # Whichever side the limits are taken from, they are the values if those are continuous.
        wish(ZERO if order == NOUGHT else upper - lower, POSITIVE)
        points = (term.lower, term.upper)
        ends = [_finite(_limit(reader, terms.Limit(term.body, term.variable, p))) for p in points]
        return ends[1] - ends[0]
    side = 1 if order == POSITIVE else -1
    return _finite(_one_sided(reader, term, upper, -side)) - _finite(
        _one_sided(reader, term, lower, side)
    )


def _at(reader: Reader, term: terms.At) -> Form:
    value = reader.form(term.value)
    varied = (part.variable for part in term.body.walk() if isinstance(part, terms.Derivative))
    if term.variable not in varied:
        return reader.moved(reader.scope, {term.variable.name: value}).form(term.body)
    inner, point = reader.scope.with_variable()
    inner.add(Fact(point.form - value, NOUGHT))
    body = reader.strict(inner, {term.variable.name: point.form}).form(term.body)
    return rebuilding.substitute(reader.scope, body, {point: value})


def _derivative(reader: Reader, term: terms.Derivative) -> Form:
    target = reader.form(term.variable).lone
    key = term.variable.name if isinstance(term.variable, terms.Symbol) else None
    # The variable may stand for a value, or be part of one that is to be held fixed.
    is_free = target and target.kind == "var" and (key not in reader.bound or target.name[0] == "%")
    fixed = (value for name, value in reader.bound.items() if name != key and name[:2] != "1:")
    if not target or not is_free or any(target.name in value.free for value in fixed):
        if not isinstance(term.variable, terms.Symbol):
            raise Stuck("a derivative in something that is not a variable")
        return _at(reader, terms.At(term, term.variable, term.variable))
    if reader.taken is not None:
        reader.form(term.body)
    near = derivatives.around(reader.scope, target)
    result = reader.strict(near).form(term.body)
    for _ in range(term.order):
        spend(10)
        result = derivatives.derivative(near, result, target)
    return result
