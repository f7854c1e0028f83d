"""Making sure that the density and the prior integrate to one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derivekit.errors import InputError
from derivekit.rules.tidy import tidy
from derivekit.solving.model import Bound, Model, Range
from derivekit_verify import numeric
from derivekit_verify.binding import free_names
from derivekit_verify.problem import pose
from derivekit_verify.terms import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Function,
    Integral,
    Relation,
    Sum,
    Symbol,
    Term,
)
from derivekit_verify.verdicts import Counterexample, Held, Unknown


def normalised(model: Model, may_start_at_zero: bool) -> Model:
    """The model, with a note if its data had to be read as counts. Raises if no reading is one."""
    x, allowed = model.data, model.ranges[model.data]
    found = _total(model.density, [x], model.ranges)
    if isinstance(found, Counterexample):
        for other, note in _other_supports(allowed, may_start_at_zero):
            ranges = {**model.ranges, x: other}
            if isinstance(_total(model.density, [x], ranges), Held):
                stated = ", ".join(map(str, other.conditions(x)))
                return normalised(replace(model, ranges=ranges, notes=(*model.notes, note.format(stated))), False)
        raise InputError(_complaint("the density", [x], model.ranges, found))
    notes = [_doubt("density", found)] if isinstance(found, Unknown) else []
    if (prior := model.prior) and prior.is_normalised:
        ranges = {**model.ranges, **prior.ranges}
        found = _total(prior.density, model.parameters, ranges)
        if isinstance(found, Counterexample):
            advice = r" For a prior that is improper or has no constant, write \propto before it."
            raise InputError(_complaint("the prior", model.parameters, ranges, found) + advice)
        notes += [_doubt("prior", found)] if isinstance(found, Unknown) else []
    return replace(model, notes=(*model.notes, *notes))


def _other_supports(allowed: Range, may_start_at_zero: bool) -> Iterator[tuple[Range, str]]:
    note = "The formula adds up to one over ${}$, so that is taken as the support."
    if allowed.is_integer and may_start_at_zero:
        yield replace(allowed, lower=(Bound(ZERO, True),)), note
    if allowed.lower and not allowed.is_integer:
        lower, upper = (
            tuple(Bound(t if closed else tidy(t + step), True) for t, closed in side)
            for side, step in ((allowed.lower, 1), (allowed.upper, -1))
        )
        if not any(free_names(bound.term) for bound in lower):
            yield Range(lower, upper, is_integer=True), note


def _total(density: Term, over: Sequence[Symbol], ranges: Mapping[Symbol, Range]) -> Held | Counterexample | Unknown:
    whole = density
    for variable in reversed(over):
        allowed = ranges[variable]
        ends = _end(allowed.lower, "max", MINUS_OO), _end(allowed.upper, "min", OO)
        whole = (Sum if allowed.is_integer else Integral)(whole, variable, *ends)
    order = list(ranges)
    earlier = order[: order.index(over[0])]
    # A parameter may be allowed an end, such as p = 0, at which the formula is not meant.
    given = [c for each in earlier for c in ranges[each].interior().conditions(each)]
    return numeric.sample(pose(Relation("=", whole, ONE), given))


def _end(bounds: Sequence[Bound], kind: str, otherwise: Term) -> Term:
    terms = tuple(each.term for each in bounds)
    return Function(kind, terms) if len(terms) > 1 else terms[0] if terms else otherwise


def _complaint(what: str, over: Sequence[Symbol], ranges: Mapping[Symbol, Range], found: Counterexample) -> str:
    region = ", ".join(
        " and ".join(map(str, ranges[each].conditions(each))) or f"all real {each}" for each in over
    )
    point = ", ".join(f"{name} = {value}" for name, value in found.values)
    verb = "sum" if ranges[over[0]].is_integer else "integrate"
    return (
        f"{what} does not {verb} to one over {region}: {f'at {point}, ' * bool(point)}the total is "
        f"{found.left}. Check the formula, and that the assumptions give every range."
    )


def _doubt(what: str, found: Unknown) -> str:
    return f"It could not be confirmed that the {what} integrates to one."
