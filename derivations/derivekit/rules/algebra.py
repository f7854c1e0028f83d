"""Rules of school algebra. SymPy does the work, and is imported only when one is applied."""

from collections.abc import Callable
from typing import Any

from derivekit.notation.tidy import negated, sign_and_factors, tidy
from derivekit.remembering import remembered
from derivekit.rules.rule import Rule, outcome, rewriting
from derivekit_verify.core.binding import depends_on
from derivekit_verify.core.terms import (
    Add,
    Binder,
    Condition,
    Div,
    Function,
    Mul,
    Neg,
    Pow,
    Product,
    Sum,
    Term,
    as_term,
    times,
    total,
)


@remembered
def rearranged(term: Term, work: Callable[[Any], Any]) -> Term:
    """Each side, and the inside of each sum, integral and function, put through SymPy."""
    from derivekit.rules.workbench import through_sympy

    def within(part: Term) -> Term:
        if isinstance(part, Add | Neg | Mul | Div | Pow):
            return part.map(within)
        if isinstance(part, Binder):
            return type(part)(rearranged(part.body, work), *part.parts[1:])
        if isinstance(part, Condition | Function):
            return part.map(lambda child: rearranged(child, work))
        return part

    inner = within(term)
    return inner if isinstance(inner, Condition) else through_sympy(inner, work)


def multiplied_out(expression: Any) -> Any:
    return expression.expand(power_exp=False, power_base=False, log=False)


def cancelled(term: Term) -> Term:
    """Like terms collected and common factors cancelled, with nothing multiplied out."""
    return rearranged(term, lambda e: e.powsimp(combine="exp"))


def _algebra(name: str, needs: str, reason: str, work: Callable[[Any], Any]) -> Rule:
    return Rule(name, needs, lambda term, _: outcome(term, rearranged(term, work), reason))


def expand() -> Rule:
    """Multiply out brackets."""
    return _algebra("expand", "brackets to multiply out", "multiply out", multiplied_out)


def factor() -> Rule:
    """Factorise, over a common denominator if there are fractions."""
    return _algebra("factor", "a common factor", "factorise", lambda e: e.factor())


def together() -> Rule:
    """Put fractions over a common denominator."""
    return _algebra("together", "a sum of fractions", "common denominator", lambda e: e.together())


def cancel() -> Rule:
    """Collect like terms and cancel factors that stand above and below the line."""
    return Rule("cancel", "something to cancel", lambda t, _: outcome(t, cancelled(t), "cancel"))


def combine_powers() -> Rule:
    """`x^a x^b = x^{a+b}`, and `Π_n x^{a_n} = x^{Σ_n a_n}`."""
    needs = "powers of the same base"
    return rewriting("combine_powers", needs, "add the exponents", with_powers_combined)


_EXP = Function("exp", ())


def base_and_exponent(factor: Term) -> tuple[Term, Term]:
    if isinstance(factor, Function) and factor.name == "exp":
        return _EXP, factor.args[0]
    return (factor.base, factor.exponent) if isinstance(factor, Pow) else (factor, as_term(1))


def power(base: Term, exponent: Term) -> Term:
    return Function("exp", (exponent,)) if base == _EXP else tidy(Pow(base, exponent))


def with_powers_combined(term: Term) -> Term | None:
    if isinstance(term, Product):
        base, exponent = base_and_exponent(term.body)
        if depends_on(term.body, term.variable) and not depends_on(base, term.variable):
            return power(base, Sum(exponent, *term.parts[1:]))
    if not isinstance(term, Mul):
        return None
    negative, factors = sign_and_factors(term)
    exponents: dict[Term, list[Term]] = {}
    for base, exponent in map(base_and_exponent, factors):
        exponents.setdefault(base, []).append(exponent)
    if len(exponents) == len(factors):
        return None
    combined = times(*(power(base, total(*each)) for base, each in exponents.items()))
    return negated(combined) if negative else combined
