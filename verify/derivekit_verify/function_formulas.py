"""What the catalogue says of a function, as terms in that function's own argument."""

from functools import cache
from typing import TypeGuard

from derivekit_verify.catalogue.functions import FUNCTIONS
from derivekit_verify.core.binding import substitute
from derivekit_verify.core.terms import Function, Symbol, Term
from derivekit_verify.latex import read

_formula = cache(read)


def _filled(formula: str, call: Function) -> Term:
    return substitute(_formula(formula), {Symbol("x"): call.args[0]})


def domain(call: Function) -> tuple[Term, ...] | None:
    """The conditions under which it has a value, if the catalogue states them."""
    stated = FUNCTIONS[call.name].domain
    if stated is None or (stated and len(call.args) > 1):
        return None
    return tuple(_filled(each, call) for each in stated)


def meaning(term: Term) -> Term | None:
    """What an abbreviation such as `logit(p)` stands for."""
    return _filled(FUNCTIONS[term.name].means, term) if _abbreviates(term) else None


def with_meanings(term: Term) -> Term:
    """The term with every such abbreviation written out."""
    if not any(map(_abbreviates, term.walk())):
        return term
    meant = meaning(term)
    return term.map(with_meanings) if meant is None else with_meanings(meant)


def _abbreviates(term: Term) -> TypeGuard[Function]:
    return isinstance(term, Function) and bool(FUNCTIONS[term.name].means)
