"""Reading a model whose parameter is a vector of K probabilities."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb
from typing import Any

from derivekit.errors import InputError
from derivekit.notation.tidy import sign_and_factors, tidy, whole_number
from derivekit.notation.variables import spelling
from derivekit.solving.stating import standard
from derivekit.solving.stating.formulas import read_conditions, read_density, read_name
from derivekit.solving.stating.letters import stem_of
from derivekit.solving.stating.statement import Statement
from derivekit_verify import numeric
from derivekit_verify.core.binding import canonical, depends_on, element, free_names, rebind
from derivekit_verify.core.terms import (
    ONE,
    Apply,
    Div,
    Function,
    Indexed,
    Indicator,
    Pow,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
    Vector,
    times,
)

_LIMITS = re.compile(r"_\{\s*\w\s*=\s*1\s*\}\s*\^\s*(\{[^{}]*\}|\w)")
_BARE_INDEX = re.compile(r"(\\sum|\\prod)_\{?\s*([a-z])\s*\}?(?![=\w]*\}|\s*=|\^)")
MOST_OUTCOMES = 5000
_VECTOR_NAMES = ("categorical", "multinomial")


@dataclass(frozen=True)
class Shares:
    """One observation has the probability `factor · Π θ_k^exponent`, for k from 1 to `size`.

    `trials` is None for one outcome x, and the total of a vector of counts `x_k` otherwise. The
    prior is `prior_factor · Π θ_k^(concentration - 1)`.
    """

    density: Term
    data: str
    name: str
    index: Symbol
    size: Term
    factor: Term
    exponent: Term
    trials: Term | None
    prior: Term | None
    prior_factor: Term
    concentration: Term
    spelling: str
    title: str

    @property
    def theta(self) -> Indexed:
        return Indexed(self.name, (self.index,))

    def over_k(self, kind: type[Sum | Product], body: Term) -> Term:
        return kind(body, self.index, ONE, self.size)


def is_on_a_simplex(given: Statement) -> bool:
    if name := standard.named(given.density, "the density"):
        return name.distribution.title in _VECTOR_NAMES
    if len(given.parameters) != 1 or not given.data:
        return False
    parameter = read_name(given.parameters[0], "a parameter")
    text = (
        given.density
        if isinstance(given.density, str)
        else str(read_density(given.density, "the density", ()).term)
    )
    stem, data = (
        re.escape(stem_of(parameter)),
        re.escape(stem_of(read_name(given.data[-1], "the data"))),
    )
    return bool(re.search(rf"\\prod.*{stem}_|{stem}_\{{?{data}\b", text))


def read_shares(given: Statement) -> Shares:
    if len(given.parameters) != 1 or len(given.data) != 1 or len(given.priors) > 1:
        raise InputError(
            "a vector of probabilities takes one data variable, one parameter and one prior"
        )
    name, data = (stem_of(read_name(each[0], "a name")) for each in (given.parameters, given.data))
    texts = [
        each for each in (given.density, *given.priors, *given.assume) if isinstance(each, str)
    ]
    top = next((limits[1] for text in texts if (limits := _LIMITS.search(text))), "K")

    def completed(text: Any) -> Any:
        return (
            _BARE_INDEX.sub(lambda m: f"{m[1]}_{{{m[2]}=1}}^{top} ", text)
            if isinstance(text, str)
            else text
        )

    assume, title = [completed(each) for each in given.assume], ""
    density = completed(given.density)
    if named := standard.named(given.density, "the density"):
        title = named.distribution.title
        trials = (named.arguments or "M").split(",")[0] if title == "multinomial" else "M"
        density, support = (
            _respelt(each, {"x": data, r"\theta": name, "M": trials, "K": top})
            for each in (named.distribution.density, named.distribution.support)
        )
        assume.append(support)
    term = read_density(density, "the density", [name]).term
    found = next(
        (p for p in term.walk() if isinstance(p, Product) and depends_on(p, Vector(name))), None
    )
    index = found.variable if found else Symbol("j" if data == "k" else "k")
    size = found.upper if found else read_density(top, "the size", ()).term
    factor: Term
    exponent: Term
    if term == Indexed(name, (Symbol(data),)):
        factor, exponent = ONE, Indicator(Relation("=", Symbol(data), index))
    else:
        factor, exponent = _apart(term, name, index, size, "the density")
    conditions = read_conditions(assume, [name], "an assumption")
    trials_term = _trials(term, exponent, data, index, size, conditions)
    prior = _read_prior(completed(given.priors[0]), name, index, size) if given.priors else None
    prior_factor, power = _apart(prior, name, index, size, "the prior") if prior else (ONE, ONE)
    shares = Shares(
        term,
        data,
        name,
        index,
        size,
        factor,
        exponent,
        trials_term,
        prior,
        prior_factor,
        tidy(power + 1),
        str(given.parameters[0]),
        title,
    )
    _require_total_of_one(shares)
    return shares


def _respelt(text: str, letters: dict[str, str]) -> str:
    return re.sub(
        r"\\[A-Za-z]+|[A-Za-z]", lambda m: f"{letters[m[0]]} " if m[0] in letters else m[0], text
    ).replace(" _", "_")


def _read_prior(given: Any, name: str, index: Symbol, size: Term) -> Term:
    if named := standard.named(given, "the prior"):
        if named.distribution.title != "Dirichlet":
            raise InputError("a vector of probabilities needs a Dirichlet prior")
        letter = stem_of(
            read_name(named.arguments or ("a" if name == r"\alpha" else "alpha"), "the prior")
        )
        given = _respelt(
            named.distribution.density,
            {"x": name, r"\alpha": spelling(letter), "k": index.name, "K": f"{{{size}}}"},
        )
    if isinstance(given, str):
        # An upright B is a function, where the letter might multiply the bracket.
        given = re.sub(r"(?<![A-Za-z{])B(?=\s*(\\left)?\()", r"\\mathrm{B}", given)

    def with_vectors(part: Term) -> Term:
        if isinstance(part, Apply) and part.name in ("B", r"\mathrm{B}") and len(part.args) == 1:
            return Apply("B", (Vector(part.args[0].parts[0]),))
        return part.map(with_vectors)

    return with_vectors(read_density(given, "the prior", [name]).term)


def _apart(term: Term, name: str, index: Symbol, size: Term, what: str) -> tuple[Term, Term]:
    """The factor that is free of the probabilities, and the exponent of each."""
    theta, exponents = Indexed(name, (index,)), []

    def without(part: Term) -> Term:
        if not depends_on(part, theta):
            return part
        match part:
            case Pow(base, exponent) if base == theta and not depends_on(exponent, theta):
                exponents.append(exponent)
                return ONE
            case Div(above, below) if not depends_on(below, theta):
                return Div(without(above), below)
            case Product(lower=lower, upper=upper) if (lower, upper) == (ONE, size):
                body = tidy(without(rebind(part, index).body))
                return ONE if body == ONE else Product(body, index, ONE, size)
        negative, factors = sign_and_factors(part)
        if negative or len(factors) == 1:
            raise InputError(
                rf"{what} must be a constant times \prod_{{{index}=1}}^{{{size}}} {theta}^{{\dots}}"
            )
        return times(*map(without, factors))

    factor = tidy(without(term))
    if len(exponents) != 1:
        raise InputError(f"{what} must have one power of each {theta}")
    return factor, exponents[0]


def _trials(
    density: Term, exponent: Term, data: str, index: Symbol, size: Term, conditions: Sequence[Term]
) -> Term | None:
    if isinstance(exponent, Indicator) and set(exponent.condition.children) == {
        Symbol(data),
        index,
    }:
        return None
    if exponent != Indexed(data, (index,)):
        raise InputError(
            f"the exponent {exponent} must be [{data} = {index}] or the count {data}_{index}"
        )
    added = canonical(Sum(exponent, index, ONE, size))
    for each in conditions:
        if isinstance(each, Relation) and each.op == "=" and added in map(canonical, each.children):
            return next(side for side in each.children if canonical(side) != added)
    factorials = (
        p.args[0] for p in density.walk() if isinstance(p, Function) and p.name == "factorial"
    )
    return next((each for each in factorials if not depends_on(each, exponent)), None) or (
        ONE if isinstance(density, Product) else Symbol("M")
    )


def _require_total_of_one(shares: Shares) -> None:
    """By adding up every outcome at a few small sizes, and by the Dirichlet integral."""
    for count in [whole_number(shares.size) or 2, whole_number(shares.size) or 3]:
        values: dict[Any, Any] = {
            shares.name: [Fraction(2 * k + 2, count * (count + 1)) for k in range(count)]
        }
        values |= {shares.size: count} if isinstance(shares.size, Symbol) else {}
        values |= {shares.trials: count} if isinstance(shares.trials, Symbol) else {}
        whole = sum(
            _value(shares.density, {**values, shares.data: x})
            for x in _outcomes(shares, values, count)
        )
        if abs(whole - 1) > 1e-9:
            raise InputError(
                f"the density does not sum to one: with {count} outcomes, the total is "
                f"{float(whole):.6g}"
            )
        if shares.prior:
            mass = shares.prior_factor * normaliser(shares.concentration, shares)
            for each in free_names(mass := written_out(mass, shares)) - free_names(shares.size):
                values[each.text] = [1.5 + k for k in range(count)] if each.arity else 2.5
            if abs((whole := _value(mass, values)) - 1) > 1e-9:
                raise InputError(
                    f"the prior does not integrate to one: with {count} outcomes, the total is "
                    f"{float(whole):.6g}"
                )


def _outcomes(shares: Shares, values: dict[Any, Any], count: int) -> Iterator[Any]:
    if shares.trials is None:
        return iter(range(1, count + 1))
    trials = int(_value(shares.trials, values))
    if comb(trials + count - 1, trials) > MOST_OUTCOMES:
        raise InputError(
            "write the number of outcomes and of trials as letters, and give them values"
        )
    draws = combinations_with_replacement(range(count), trials)
    return ([each.count(k) for k in range(count)] for each in draws)


def _value(term: Term, values: dict[Any, Any]) -> Any:
    try:
        return numeric.evaluate(term, values)
    except numeric.EvaluationError as error:
        raise InputError(f"{term} has no value: {error}") from error


def normaliser(concentration: Term, shares: Shares) -> Term:
    """The Dirichlet integral, in Gamma functions."""
    above = shares.over_k(Product, Function("gamma", (concentration,)))
    return Div(above, Function("gamma", (shares.over_k(Sum, concentration),)))


def written_out(term: Term, shares: Shares) -> Term:
    if isinstance(term, Apply) and term.name == "B":
        return normaliser(element(term.args[0], shares.index), shares)
    return term.map(lambda part: written_out(part, shares))
