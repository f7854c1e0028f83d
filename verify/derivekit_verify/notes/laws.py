"""That a variable follows a standard distribution, and what that says about it."""

from dataclasses import dataclass
from functools import cache, cached_property

from derivekit_verify.catalogue.distributions import Convention, Distribution, distribution_named
from derivekit_verify.core.binding import substitute
from derivekit_verify.core.terms import (
    ONE,
    And,
    Apply,
    Defined,
    ForAll,
    Function,
    Indexed,
    IntegerIn,
    Number,
    Symbol,
    Term,
)
from derivekit_verify.probability.laws import ends, template

_X, _K, _SIZE = Symbol("x"), Symbol("k"), Symbol("K")


@dataclass(frozen=True)
class Law:
    """`size` is the length of a vector, and `measure` is the letter of the density: p or q.

    A `variant` picks among the usual parametrisations.
    """

    variable: Term
    family: Distribution
    parameters: tuple[Term, ...]
    size: Term = _SIZE
    measure: str = "p"

    @property
    def is_vector(self) -> bool:
        return bool(self.family.each_element)

    @property
    def is_discrete(self) -> bool:
        return isinstance(template(self.family.support), IntegerIn)

    @property
    def is_ambiguous(self) -> bool:
        if self.family.title == "normal":
            # N(μ, σ) may give the deviation, where N(μ, σ²) leaves no doubt.
            spread = self.parameters[1]
            return isinstance(spread, Number) or (
                isinstance(spread, Symbol) and "sigma" in spread.name
            )
        return bool(self.family.other_conventions)

    def _convention(self, variant: int) -> Convention:
        conventions = (Convention(self.family.density), *self.family.other_conventions)
        return conventions[variant % len(conventions) * self.is_ambiguous]

    def density(self, at: Term, variant: int = 0) -> Term:
        return self._filled(self._convention(variant).density, at)

    def support(self, variant: int = 0) -> tuple[Term, Term]:
        at = Symbol("#")
        stated = self._convention(variant).support or self.family.support
        return ends(at, _parts(self._filled(stated, at)))

    @cached_property
    def ranges(self) -> list[Term]:
        return self._conditions(self.family.ranges, self.variable)

    def holds(self, at: Term) -> list[Term]:
        """That a value is in the support."""
        extra = self.family.each_element
        return self._conditions((self.family.support, *([extra] if extra else [])), at)

    def _conditions(self, texts: tuple[str, ...], at: Term) -> list[Term]:
        found = [part for text in texts for part in _parts(self._filled(text, at))]
        return [
            ForAll(each, _K, ONE, self.size)
            if self.size != _SIZE and _is_of_element(each)
            else each
            for each in found
            if not isinstance(each, Defined)
        ]

    def _filled(self, text: str, at: Term) -> Term:
        values: dict[Term, Term] = {_SIZE: self.size}
        for name, value in zip(("x", *self.family.parameters), (at, *self.parameters), strict=True):
            values[Symbol(name)] = value
            if isinstance(value, Symbol):
                values[Indexed(name, (_K,))] = Indexed(value.name, (_K,))
        return substitute(template(text), values)


def _is_of_element(condition: Term) -> bool:
    subject = condition.children[0]
    return isinstance(subject, Indexed) and subject.indices == (_K,)


def _parts(condition: Term) -> tuple[Term, ...]:
    return condition.conditions if isinstance(condition, And) else (condition,)


def family_of(term: Term) -> tuple[Distribution, tuple[Term, ...]] | None:
    """The family and parameters in `\\mathrm{Bin}(n, p)` or `\\mathrm{Bin}(x; n, p)`."""
    prefix = ""
    if isinstance(term, Function) and term.name == "log":
        prefix, term = "l", term.args[0]
    if not isinstance(term, Apply) or term.indices or (term.given and len(term.args) > 1):
        return None
    family = _named(prefix + term.name)
    parameters = term.given or term.args
    if family and len(parameters) == len(family.parameters) and family.title != "categorical":
        return family, parameters
    return None


@cache
def _named(name: str) -> Distribution | None:
    return None if name in ("n", "t", "u") else distribution_named(name)
