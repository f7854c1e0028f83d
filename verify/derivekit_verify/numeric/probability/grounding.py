"""Terms at fixed sizes, with every random variable spelt out: `X_1 + X_2` for `Σ X_i`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from derivekit_verify.core.binding import Name, conjuncts, free_names, quantifiers, substitute
from derivekit_verify.core.declarations import Group, Independent
from derivekit_verify.core.inference import key_of
from derivekit_verify.core.probability import (
    Density,
    Entropy,
    Event,
    Expectation,
    Information,
    Not,
    Outcome,
    Parameter,
    Quantity,
    Random,
    Run,
    Setting,
    is_random,
    value_of,
)
from derivekit_verify.core.terms import (
    ONE,
    ZERO,
    And,
    Binder,
    Cases,
    Extreme,
    ForAll,
    Function,
    Indicator,
    IntegerIn,
    Or,
    Product,
    Ranged,
    Relation,
    Sum,
    Symbol,
    Term,
    as_term,
    times,
    total,
)
from derivekit_verify.numeric.compiling.precise import Precise
from derivekit_verify.numeric.effort import Effort, OutOfReach, TooLarge
from derivekit_verify.numeric.structure import infinity, uses
from derivekit_verify.probability import laws
from derivekit_verify.probability.model import model_of, subject
from derivekit_verify.probability.sorts import as_values
from derivekit_verify.problem import Problem

MOST_ELEMENTS = 64


class Unfixed(Exception):
    """The number with this name has to be fixed. It is a length, or else a subscript."""

    def __init__(self, name: str, is_length: bool) -> None:
        self.name, self.is_length = name, is_length


@dataclass(frozen=True)
class Node:
    """The law of a variable given its parents, or of the elements of a vector with a `total`."""

    variables: tuple[Random, ...]
    density: Term
    support: tuple[Term, ...]
    limits: tuple[Term, Term]
    is_discrete: bool
    parents: tuple[Random, ...]
    moments: tuple[Term, ...] = ()
    total: Term | None = None
    may_be_zero: bool = True

    @property
    def is_finite(self) -> bool:
        return self.is_discrete and not any(map(infinity, self.limits))


def randoms(*terms: Term) -> tuple[Random, ...]:
    """Every random variable that the terms mention, averaged over or not."""
    return tuple(dict.fromkeys(each for term in terms for each in _randoms(term)))


@lru_cache(maxsize=1 << 13)
def _randoms(term: Term) -> tuple[Random, ...]:
    return ((term,) if isinstance(term, Random) else ()) + randoms(*term.children)


@lru_cache(maxsize=1 << 12)
def number(term: Term) -> int:
    """The value of a closed term that is an integer."""
    return Precise(Effort(1000)).whole(term)({})


@lru_cache(maxsize=1 << 12)
def is_true(closed: Term) -> bool:
    return bool(Precise(Effort(10_000)).test(closed)({}))


def equals(left: Term, right: Term | int) -> Relation:
    return Relation("=", left, as_term(right))


def chosen(index: Term, options: Mapping[int, Term]) -> Term:
    """The option at the index, which is known to be one of the keys."""
    *tests, _ = (equals(index, key) for key in options)
    return Cases(tuple(options.values()), tuple(tests)) if tests else next(iter(options.values()))


class Grounder:
    """Raises `Unfixed` for a size that it needs and was not given."""

    def __init__(self, problem: Problem, sizes: Mapping[str, int], atoms: int) -> None:
        self.problem, self.atoms = problem, atoms
        self.model = model_of(problem.assumptions)
        self.sizes: dict[Term, Term] = {Symbol(name): as_term(n) for name, n in sizes.items()}
        # The subscripts at which something that is said of every element is imposed.
        self.span: range | None = None

    def resolved(self, term: Term) -> Term:
        """A length or a limit from a law, with each parameter at the one value that it has."""
        if not isinstance(term, Parameter) or term.indices:
            return term.map(self.resolved)
        claim, stated = self.problem.claim, And(self.problem.assumptions)
        settings = (p for x in (claim, stated) for p in x.walk() if isinstance(p, Setting))
        value, *others = {x.value for x in settings if x.name == term.name and not x.rank} or [
            value_of(term)
        ]
        is_bound = any(isinstance(p, Binder) and uses(value, p.variable) for p in claim.walk())
        if others or is_bound or not free_names(value) <= free_names(And((claim, stated))):
            raise OutOfReach(f"{term.name} does not have one value throughout")
        return substitute(value, self.sizes)

    def integer(self, term: Term, is_length: bool = True) -> int:
        term = substitute(as_values(self.resolved(term)), self.sizes)
        if infinity(term) or any(name.arity for name in free_names(term)):
            raise OutOfReach(f"{term} cannot be fixed at a small number")
        if names := free_names(term):
            raise Unfixed(min(names).text, is_length)
        return number(term)

    def between(self, lower: Term, upper: Term) -> range:
        found = range(self.integer(lower), self.integer(upper) + 1)
        if len(found) > MOST_ELEMENTS:
            raise TooLarge("it has too many random variables")
        return found

    def integers(self, variable: Random) -> range | None:
        """The values of a variable with a finite law, or those given to an integer with none."""
        if family := self.model.family(key_of(variable)):
            law = family[-1].law
            return self.between(*laws.limits(law)) if laws.is_discrete(law) else None
        if key_of(variable) in self.model.events:
            return range(2)
        stated = tuple(self.bounds(variable, Symbol("#value")))
        if not any(isinstance(each, IntegerIn) for each in stated):
            return None
        lower, upper = laws.ends(Symbol("#value"), stated)
        last = None if infinity(upper) else self.integer(upper)
        first = min(-1, (last or 0) - self.atoms) if infinity(lower) else self.integer(lower)
        first += Relation(">", Symbol("#value"), lower) in stated and not infinity(lower)
        first += Relation("<", lower, Symbol("#value")) in stated and not infinity(lower)
        return range(first, first + self.atoms if last is None or last > first + 11 else last + 1)

    def bounds(self, variable: Random, value: Term) -> Iterator[Term]:
        """What is surely true of the variable or its like, as conditions on one value."""
        for ranges, core in map(quantifiers, self.model.surely):
            own, bound = randoms(core), {Name(each.variable.name) for each in ranges}
            if len(own) == 1 and key_of(own[0]) == key_of(variable):
                condition = replaced(core.children[0], {own[0]: value})
                is_plain = not any(isinstance(p, Quantity | Event) for p in condition.walk())
                if is_plain and bound.isdisjoint(free_names(condition)):
                    yield from conjuncts(substitute(condition, self.sizes))

    def __call__(self, term: Term) -> Term:
        if not _randoms(term):
            return term
        match term:
            case Random():
                return self._element(term)
            case Event(variable):
                return equals(self(variable), ONE)
            case Not(condition):
                return equals(Indicator(self(condition)), ZERO)
            case Or(conditions):
                closed = [x for x in conditions if not free_names(x) and not _randoms(x)]
                rest = tuple(self(each) for each in conditions if each not in closed)
                return And(()) if any(map(is_true, closed)) else Or(rest) if rest[1:] else rest[0]
            case Entropy():
                return self._entropy(term)
            case Quantity(of, given, settings):
                return replace(
                    term,
                    of=self.items(of),
                    given=self.items(given),
                    settings=tuple(x.map(self) for x in settings),
                )
            case Group(members):
                return Group(self.items(members))
            case Independent(groups, given):
                return replace(
                    term.map(lambda x: self(x) if x in groups else x), given=self.items(given)
                )
            case Binder() if _counts_variables(term.body, Name(term.variable.name)):
                return self._unrolled(term)
        return term.map(self)

    def items(self, listed: Sequence[Term]) -> tuple[Term, ...]:
        found: list[Term] = []
        for each in listed:
            if isinstance(each, Run):
                found += self.items([_at(each, i) for i in self.between(each.lower, each.upper)])
            else:
                found.append(self(each))
        return tuple(found)

    def _element(self, variable: Random) -> Term:
        """`μ_z`, where z is random too, is μ_1 or μ_2 by cases."""
        for place, index in enumerate(variable.indices):
            if isinstance(index, Random) and (values := self.integers(index)):
                before, after = variable.indices[:place], variable.indices[place + 1 :]
                options = {n: Random(variable.name, (*before, as_term(n), *after)) for n in values}
                return self(chosen(index, options))
            if is_random(index):
                raise OutOfReach(f"the subscript of {variable} has too many values")
        indices = (as_term(self.integer(each, is_length=False)) for each in variable.indices)
        return Random(variable.name, tuple(indices))

    def _unrolled(self, term: Binder) -> Term:
        if not isinstance(term, Sum | Product | Extreme | ForAll):
            raise OutOfReach(f"the number of random variables changes with {term.variable}")
        if isinstance(term, ForAll) and self.span and any(map(infinity, term.children[2:])):
            pairs = zip(term.children[2:], (self.span[0], self.span[-1]), strict=True)
            indices = self.between(*(as_term(n) if infinity(end) else end for end, n in pairs))
        elif isinstance(term, Sum) and isinstance(count := self(term.upper), Random):
            if not (counts := self.integers(count)):
                raise OutOfReach(f"{count} is not an integer with few values")
            indices = self.between(term.lower, as_term(counts[-1]))
            return total(*(Indicator(count >= i) * self(_at(term, i)) for i in indices))
        elif is_random(term.lower) or is_random(term.upper):
            raise OutOfReach("the number of random variables is random")
        else:
            indices = self.between(term.lower, term.upper)
        parts = tuple(self(_at(term, i)) for i in indices)
        if isinstance(term, Extreme):
            return Function(term.kind, parts[:1] + parts)
        return (
            And(parts)
            if isinstance(term, ForAll)
            else (total if isinstance(term, Sum) else times)(*parts)
        )

    def _entropy(self, term: Entropy) -> Term:
        def joint(*listed: Term) -> Term:
            outcomes = tuple(
                Outcome(x, x) for x in dict.fromkeys(self.items((*listed, *term.given)))
            )
            surprise = -Function("log", (Density(outcomes, (), term.settings),))
            return Expectation((surprise,), (), term.settings) if outcomes else ZERO

        if isinstance(term, Information):
            first, second = term.of[: term.split], term.of[term.split :]
            return joint(*first) + joint(*second) - joint(*term.of) - joint()
        return joint(*term.of) - joint()

    def node(self, variable: Random) -> Node | None:
        """What the model says of the variable, if it has a law."""
        starts = self.model.starts.get(key_of(variable), {})
        if starts and number(variable.indices[0]) < min(_first_index(each) for each in starts):
            raise OutOfReach(f"{variable} comes before the first of its sequence")
        if (stated := self.model.statement(variable)) is None:
            return None
        law, own = stated.law, stated.variable
        variables = randoms(*self.items([own]))
        if variable not in variables:
            raise OutOfReach(f"{variable} is no element of {subject(stated).name}")
        density, support = self(laws.density(law, own)), tuple(map(self, laws.support(law, own)))
        above = randoms(density, *support, *self.items(stated.given))
        parents = tuple(each for each in above if each not in variables)
        if isinstance(own, Run):
            whole = support[-1].children[1]
            # Rounding would hide whether a point is on the simplex.
            support = tuple(conjuncts(And(support))) if laws.is_discrete(law) else ()
            return Node(
                variables,
                density,
                support,
                (ZERO, whole),
                laws.is_discrete(law),
                parents,
                (),
                whole,
            )
        lower, upper = map(self, laws.limits(law))
        moments = tuple(map(self, laws.moments(law) or ()))
        return Node(
            variables, density, support, (lower, upper), laws.is_discrete(law), parents, moments
        )


def replaced(term: Term, parts: Mapping[Term, Term]) -> Term:
    return parts[term] if term in parts else term.map(lambda child: replaced(child, parts))


def _first_index(start: Term) -> float:
    index = start.children[0]
    return float("-inf") if free_names(index) else number(index)


def _at(term: Ranged, index: int) -> Term:
    return substitute(term.body, {term.variable: as_term(index)})


def _counts_variables(term: Term, index: Name) -> bool:
    """Whether the index says which random variables are meant, or how many."""
    if index not in free_names(term) or not _randoms(term):
        return False
    if isinstance(term, Random):
        return True
    if isinstance(term, Ranged) and index in free_names(And(term.children[2:])):
        return _counts_variables(term.body, Name(term.variable.name)) or _counts_variables(
            term.body, index
        )
    return any(_counts_variables(child, index) for child in term.children)
