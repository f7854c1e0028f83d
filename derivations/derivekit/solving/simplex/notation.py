"""The names and terms that the derivations for a vector of probabilities share."""

from derivekit.notation.constructors import Eq
from derivekit.notation.tidy import tidy
from derivekit.solving.algebra.names import Names
from derivekit.solving.simplex.statement import Shares, normaliser
from derivekit_verify.core.binding import free_names, rebind, substitute
from derivekit_verify.core.definitions import define
from derivekit_verify.core.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    ForAll,
    Indexed,
    IntegerIn,
    Product,
    Sum,
    Symbol,
    Term,
    Vector,
    for_every,
)


class Notation:
    """After the likelihood, the counts are any numbers that add up to `total`."""

    def __init__(self, shares: Shares) -> None:
        s = self.shares = shares
        self.k, self.theta, self.vector = s.index, s.theta, Vector(s.name)
        terms = [s.density, s.size, s.index, s.trials or ONE, s.prior or ONE]
        names = Names(
            Symbol(p.name) for t in terms for p in t.walk() if isinstance(p, Symbol | Indexed)
        )
        self.size, self.n = names.size_and_index()
        self.j, self.multiplier = names.fresh(*"jlr"), names.fresh(r"\lambda", r"\nu")
        self.letter, self.data = names.fresh("p", "f").name, names.fresh(r"\mathcal{D}")
        self.counts = Indexed(self.size.name, (self.k,))
        self.total = self.size if s.trials in (None, ONE) else names.fresh("T", "W")
        self.likelihood_name = Apply(names.fresh("L", r"\mathcal{L}").name, (self.vector,))
        stem = next(
            (p.name for p in s.concentration.walk() if isinstance(p, Symbol | Indexed)), r"\alpha"
        )
        self.updated = Indexed(names.fresh(stem + "'").name, (self.k,))
        self.prior_name = Apply(self.letter, (self.vector,))
        self.posterior_name = Apply(self.letter, (self.vector,), (self.data,))
        self.counting = define(self.counts, Sum(self.observed(s.exponent), self.n, ONE, self.size))
        self.updating = define(self.updated, s.concentration + self.counts)
        self.beta = define(Apply("B", (Vector("a"),)), normaliser(Indexed("a", (self.k,)), s))
        self.constant = (
            Product(self.observed(s.factor), self.n, ONE, self.size) if s.factor != ONE else ONE
        )
        self.on_the_simplex = (for_every(self.k, self.theta > 0), Eq(self.added(self.theta), 1))
        self.sizes = [IntegerIn(s.size, ONE, OO)] * bool(free_names(s.size))

    def observed(self, term: Term) -> Term:
        """The term about one observation, as a term about the n-th."""
        x = self.shares.data
        if self.shares.trials is None:
            return substitute(term, {Symbol(x): Indexed(x, (self.n,))})
        return substitute(term, {Indexed(x, (self.k,)): Indexed(x, (self.n, self.k))})

    def added(self, body: Term) -> Term:
        return self.shares.over_k(Sum, body)

    def powers(self, exponent: Term) -> Term:
        return self.shares.over_k(Product, self.theta ** tidy(exponent))

    def at_j(self, term: Term) -> Term:
        return substitute(term, {self.k: self.j})

    def for_all(self, condition: Term) -> Term:
        return ForAll(condition, self.k, ONE, self.shares.size)

    def support(self) -> list[Term]:
        s = self.shares
        if s.trials is None:
            return [IntegerIn(Symbol(s.data), ONE, s.size)]
        whole = [IntegerIn(s.trials, ONE, OO)] * bool(free_names(s.trials))
        return [
            *whole,
            for_every(self.k, IntegerIn(s.exponent, ZERO, OO)),
            Eq(self.added(s.exponent), s.trials),
        ]

    @property
    def standing(self) -> tuple[Term, ...]:
        """The model: its sizes, its probabilities and each observation."""
        pairs = ((each, self.observed(each)) for each in self.support())
        data = (one if nth == one else for_every(self.n, nth) for one, nth in pairs)
        return (IntegerIn(self.size, ONE, OO), *self.sizes, *self.on_the_simplex, *data)

    @property
    def density(self) -> Term:
        return 1 / self.normaliser * self.powers(self.updated - 1)

    @property
    def normaliser(self) -> Term:
        return Apply("B", (Vector(self.updated.name),))

    @property
    def strength(self) -> Term:
        return rebind(Sum(self.updated, self.k, ONE, self.shares.size), self.j)
