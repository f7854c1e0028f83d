"""The natural domain of an expression: the values for which its author meant it."""

from collections.abc import Iterator
from functools import lru_cache

from derivekit_verify import function_formulas
from derivekit_verify.catalogue.functions import FUNCTIONS
from derivekit_verify.core.binding import Name, free_names, name_of
from derivekit_verify.core.terms import (
    ONE,
    OO,
    ZERO,
    Add,
    Apply,
    Binder,
    Div,
    Function,
    Indexed,
    IntegerIn,
    Mul,
    Neg,
    Number,
    Pow,
    Product,
    Relation,
    SimplexIntegral,
    Sum,
    Symbol,
    Term,
)
from derivekit_verify.latex.assumptions import close, free_subscripts
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.notation import PLUS_OR_MINUS

_SCALES = (r"\sigma", r"\hat{\sigma}")


def domain(terms: tuple[Term, ...], context: Context) -> list[Term]:
    names = frozenset().union(*map(free_names, terms))
    conditions = [*_by_laws(names, context), *_by_habit(terms, names, context)]
    integers = {
        name_of(c.term)
        for c in conditions
        if isinstance(c, IntegerIn) and isinstance(c.term, Symbol | Indexed)
    }
    for term in terms:
        conditions += _needed(term, frozenset(), frozenset(integers))
    indices = [
        IntegerIn(index, *limits)
        for index in dict.fromkeys(index for term in terms for index in free_subscripts(term))
        if (limits := context.range_of(index))
    ]
    return list(dict.fromkeys([*close(conditions), *indices]))


def _by_laws(names: frozenset[Name], context: Context) -> Iterator[Term]:
    for law in context.laws:
        stated = [*law.ranges]
        own = name_of(law.variable)
        for text in dict.fromkeys((own.text, own.text.lower())):
            if Name(text, own.arity + law.is_vector) in names:
                indices = law.variable.children
                stated += law.holds(Indexed(text, indices) if indices else Symbol(text))
        yield from (each for each in stated if _is_simple(each) and free_names(each) & names)


def _is_simple(condition: Term) -> bool:
    return not any(isinstance(part, Apply) or part == Symbol("?") for part in condition.walk())


def _by_habit(terms: tuple[Term, ...], names: frozenset[Name], context: Context) -> Iterator[Term]:
    """Sizes are positive integers, and a standard deviation is positive."""
    sizes = {upper for limits in context.notation.scope.ranges.values() for _, upper in limits}
    sizes = {context.notation.normal(size) for size in sizes if isinstance(size, Symbol | Indexed)}
    for part in dict.fromkeys(part for term in terms for part in term.walk()):
        if not isinstance(part, Symbol | Indexed) or name_of(part) not in names:
            continue
        if (part in sizes and part.name[0] in "nNmMkKd") or (
            part == Symbol("n") and context.says("sample|observations")
        ):
            yield IntegerIn(part, ONE, OO)
        elif _is_scale(part, context):
            yield part > 0
        elif part == PLUS_OR_MINUS:
            yield from (IntegerIn(part, Neg(ONE), ONE), Relation("!=", part, ZERO))


def _is_scale(name: Symbol | Indexed, context: Context) -> bool:
    letter, _, label = name.name.partition("_")
    label = label.replace(r"\mathrm", "").replace(",", "").strip("{}")
    if len(name.children) > 1 or len(label) == 2:
        return False
    return letter in _SCALES or (letter == "s" and context.says("deviation|variance"))


@lru_cache(maxsize=1 << 14)
def _needed(term: Term, bound: frozenset[Name], integers: frozenset[Name]) -> tuple[Term, ...]:
    found = [
        each
        for each in _asks(term, integers)
        if _is_simple(each) and free_names(each) and _is_about_free_names(each, bound)
    ]
    if isinstance(term, Binder):
        bound |= {name_of(term.variable)}
        if isinstance(term, Sum | Product):
            integers |= {name_of(term.variable)} | free_names(term.upper)
    elif isinstance(term, SimplexIntegral):
        bound |= {Name(term.name, 1)}
    for child in term.children:
        found += _needed(child, bound, integers)
    return tuple(dict.fromkeys(found))


def _is_about_free_names(condition: Term, bound: frozenset[Name]) -> bool:
    """A bound letter may appear only as a subscript, where it stands for every index."""

    def outside_subscripts(term: Term) -> set[Name]:
        if isinstance(term, Symbol | Indexed):
            return {name_of(term)}
        if isinstance(term, Binder):
            return set(free_names(term))
        return set().union(*map(outside_subscripts, term.children))

    return bound.isdisjoint(outside_subscripts(condition))


def _asks(term: Term, integers: frozenset[Name]) -> Iterator[Term]:
    match term:
        case Function("log", args):
            for arg in args:
                yield from _positive(arg)
        case Function("sqrt", (arg,)):
            yield from _positive(arg)
        case Function(name, args) if FUNCTIONS[name].usually == "positive":
            for arg in args:
                yield from _positive(arg, each_term=True)
        case Function(name, args) if FUNCTIONS[name].usually == "counts":
            for part in (part for arg in args for part in arg.walk()):
                if isinstance(part, Symbol | Indexed) and part.name[0].isalpha():
                    yield IntegerIn(part, ZERO, OO)
            if len(args) == 1 and not isinstance(args[0], Symbol | Indexed):
                yield args[0] >= 0
        case Function():
            yield from function_formulas.domain(term) or ()
        case Pow(base, exponent):
            is_whole = free_names(exponent) <= integers and not any(
                isinstance(part, Div) or (isinstance(part, Number) and part.places)
                for part in exponent.walk()
            )
            if not is_whole:
                yield from _positive(base)
        case Sum(_, _, lower, upper) | Product(_, _, lower, upper) if upper != OO:
            if isinstance(upper, Symbol | Indexed) and isinstance(lower, Number):
                yield upper >= lower
            elif lower != Neg(OO):
                yield upper >= lower - 1


def _positive(term: Term, each_term: bool = False) -> Iterator[Term]:
    match term:
        case Symbol() | Indexed():
            yield term > 0
        case Mul() | Div() if not any(isinstance(part, Neg | Add) for part in term.children):
            for part in term.children:
                yield from _positive(part, each_term)
        case Mul() | Div():
            factors = [part for part in term.children if not isinstance(part, Neg)]
            if len(factors) == len(term.children):
                yield from (each for part in factors for each in _positive(part, each_term))
        case Pow(base, exponent) if not (isinstance(exponent, Number) and exponent.value % 2 == 0):
            yield from _positive(base, each_term)
        case Product(body):
            yield from (
                each for each in _positive(body) if not isinstance(each.children[0], Symbol)
            )
        case Sum(Indexed() as body) if each_term:
            yield body > 0
        case Add(parts) if each_term and not any(isinstance(part, Neg) for part in parts):
            for part in parts:
                yield from _positive(part, each_term)
        case Add():
            yield term > 0
