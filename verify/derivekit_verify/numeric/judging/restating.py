"""A claim restated, with its meaning kept, in the forms that can be sampled."""

from dataclasses import replace

from derivekit_verify.core.binding import free_names, fresh_symbol, substitute
from derivekit_verify.core.terms import (
    ZERO,
    And,
    Binder,
    Derivative,
    Div,
    ForAll,
    Function,
    IntegerIn,
    Limit,
    Term,
)
from derivekit_verify.numeric.functions import call
from derivekit_verify.numeric.structure import infinity
from derivekit_verify.problem import Problem

_RATIOS = {"tan": ("sin", "cos"), "cot": ("cos", "sin")}


def without_endless_ranges(claim: Term, problem: Problem) -> tuple[Term, list[Term]]:
    """A claim for every integer k is the same claim about a free integer k."""
    ranges: list[Term] = []

    def free(term: Term, bound: frozenset[object]) -> Term:
        if isinstance(term, And):
            return term.map(lambda each: free(each, bound))
        if not isinstance(term, ForAll):
            return term
        ends = (term.lower, term.upper)
        if not any(map(infinity, ends)):
            inner = bound | free_names(term.variable)
            return ForAll(free(term.body, inner), term.variable, *ends)
        if any(free_names(end) & bound for end in ends):
            return term
        variable = term.variable
        if any(
            free_names(variable) & free_names(t) for t in (claim, *problem.assumptions, *ranges)
        ):
            variable = fresh_symbol(variable, claim, *problem.assumptions, *ranges)
        ranges.append(IntegerIn(variable, *ends))
        return free(substitute(term.body, {term.variable: variable}), bound)

    return free(claim, frozenset()), ranges


def with_integer_limits(problem: Problem) -> Problem:
    """A limit at infinity runs through the integers if its letter is assumed to be one."""
    integers = {each.term for each in problem.assumptions if isinstance(each, IntegerIn)}

    def whole(term: Term) -> Term:
        if isinstance(term, Limit) and infinity(term.point) and term.variable in integers:
            stepped: dict[Term, Term] = {term.variable: call("floor", term.variable)}
            return replace(term, body=substitute(whole(term.body), stepped))
        return term.map(whole)

    has_limit = integers and any(isinstance(part, Limit) for part in problem.claim.walk())
    return replace(problem, claim=whole(problem.claim)) if has_limit else problem


def where_zero(claim: Term, part: Term) -> Term:
    """The claim at a point where the part is known to be exactly zero."""
    if claim == part:
        return ZERO
    if isinstance(claim, Function) and claim.name in _RATIOS:
        claim = Div(*(call(name, *claim.args) for name in _RATIOS[claim.name]))
    if isinstance(claim, Binder | Derivative):
        return claim
    return claim.map(lambda child: where_zero(child, part))
