"""The derivations for a vector of probabilities, for any number K of outcomes."""

from typing import Any

from derivekit.authoring.notation import Derivative, Eq, gamma, indicator, log
from derivekit.authoring.writer import Writer
from derivekit.rules.derivatives import differentiate
from derivekit.rules.equations import sum_both_sides
from derivekit.rules.tidy import tidy
from derivekit.solving.algebra.names import Names, decorated
from derivekit.solving.deriving.sections import Formula, Section
from derivekit.solving.simplex.statement import Shares, normaliser
from derivekit_verify.binding import free_names, rebind, substitute
from derivekit_verify.claims import Definition
from derivekit_verify.definitions import define
from derivekit_verify.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    ForAll,
    Indexed,
    IntegerIn,
    Product,
    SimplexIntegral,
    Sum,
    Symbol,
    Term,
    Vector,
    for_every,
    times,
)


class Derivations:
    """After the likelihood, the counts are any numbers that add up to `total`."""

    def __init__(self, shares: Shares) -> None:
        s = self.shares = shares
        self.k, self.theta, self.vector = s.index, s.theta, Vector(s.name)
        terms = [s.density, s.size, s.index, s.trials or ONE, s.prior or ONE]
        names = Names(Symbol(p.name) for t in terms for p in t.walk() if isinstance(p, Symbol | Indexed))
        self.size, self.n = names.size_and_index()
        self.j, self.multiplier = names.fresh(*"jlr"), names.fresh(r"\lambda", r"\nu")
        self.letter, self.data = names.fresh("p", "f").name, names.fresh(r"\mathcal{D}")
        self.counts = Indexed(self.size.name, (self.k,))
        self.total = self.size if s.trials in (None, ONE) else names.fresh("T", "W")
        self.likelihood_name = Apply(names.fresh("L", r"\mathcal{L}").name, (self.vector,))
        stem = next((p.name for p in s.concentration.walk() if isinstance(p, Symbol | Indexed)), r"\alpha")
        self.updated = Indexed(names.fresh(stem + "'").name, (self.k,))
        self.prior_name = Apply(self.letter, (self.vector,))
        self.posterior_name = Apply(self.letter, (self.vector,), (self.data,))
        self.counting = define(self.counts, Sum(self.observed(s.exponent), self.n, ONE, self.size))
        self.updating = define(self.updated, s.concentration + self.counts)
        self.beta = define(Apply("B", (Vector("a"),)), normaliser(Indexed("a", (self.k,)), s))
        self.constant = Product(self.observed(s.factor), self.n, ONE, self.size) if s.factor != ONE else ONE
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
        return [*whole, for_every(self.k, IntegerIn(s.exponent, ZERO, OO)), Eq(self.added(s.exponent), s.trials)]

    def sections(self) -> list[Section]:
        likelihood = self.likelihood()
        found = [likelihood, self.estimate(likelihood)]
        if self.shares.prior:
            posterior = self.posterior(likelihood)
            found += [posterior, *(each(posterior) for each in (self.mode, self.mean, self.evidence, self.predictive))]
        return found

    def likelihood(self) -> Section:
        s, name = self.shares, self.likelihood_name
        section = Section("likelihood", "The likelihood", f"Write down the likelihood ${name}$, and find statistics that are sufficient for ${self.vector}$.")

        def body(d: Writer) -> Any:
            d.say("The observations are independent, so their probabilities multiply.")
            d.assume(self.counting, define(name, whole := Product(self.observed(s.density), self.n, ONE, self.size)))
            c = d.calc(name)
            c.equals(whole)
            c.equals(tidy(self.constant * self.powers(self.counting.body)), because="swap the products; add the exponents")
            c.equals(tidy(self.constant * self.powers(self.counts)), because=f"with ${self.counting}$", gap=True)
            named = f", which we call ${self.total}$" * (self.total != self.size)
            d.say(
                f"The factors that involve ${self.vector}$ depend on the data only through the counts ${self.counts}$, "
                f"so they are sufficient, by the factorisation theorem. They have a fixed total{named}:"
            )
            d.calc(self.added(self.counts)).equals(tidy(self.size * (s.trials or ONE)), because="swap the sums")
            return c

        each_one = [for_every(self.n, self.observed(c)) if self.observed(c) != c else c for c in self.support()]
        section.write(body, (IntegerIn(self.size, ONE, OO), *self.sizes, *self.on_the_simplex, *each_one))
        return section

    def estimate(self, likelihood: Section) -> Section:
        k, theta, counts, total, nu = self.k, self.theta, self.counts, self.total, self.multiplier
        name, limits = Apply(r"\ell", (self.vector,)), (k, 1, self.shares.size)
        hat = Indexed(decorated(Symbol(theta.name), "hat"), (k,))
        question = f"Find the log-likelihood and the maximum-likelihood estimate of ${self.vector}$. Explain why it is a maximum."
        section = Section("mle", "The maximum-likelihood estimate", question, [likelihood])
        positive = self.for_all(counts > 0)

        def body(d: Writer) -> Any:
            d.say(f"Assume that every count is positive. Take logs{', leaving out the constant factor' * (self.constant != ONE)}:")
            d.assume(define(name, log(self.powers(counts))), define(hat, counts / total))
            objective = self.added(counts * log(theta))
            d.calc(name).equals(objective, because="laws of logarithms", gap=True)
            d.say(f"The probabilities must add up to one, so attach that constraint with a multiplier ${nu}$.")
            d.assume(IntegerIn(self.j, ONE, self.shares.size))
            lagrangian = objective + nu * (1 - self.added(theta))
            d.calc(Derivative(lagrangian, self.at_j(theta))).by(differentiate(), gap=True)
            d.say("Set every one of these to zero.")
            e = d.suppose(Eq(counts / theta - nu, 0), limits)
            cleared = e.gives(Eq(counts, nu * theta), because=f"multiply by ${theta}$")
            e.by(sum_both_sides())
            e.gives(Eq(total, nu), because="the probabilities add up to one", gap=True)
            e.gives(Eq(theta, counts / total), limits, because=f"put ${nu} = {total}$ back", using=cleared)
            d.say("Each logarithm is concave and the constraint is linear, so this is the maximum:")
            return d.maximum(name, at={theta: hat})

        section.write(body, (*self.sizes, *self.on_the_simplex, positive, Definition(total, self.added(counts))))
        section.formulas.append(Formula("mle", None, hat, counts / total, (positive,)))
        return section

    @property
    def density(self) -> Term:
        return 1 / self.normaliser * self.powers(self.updated - 1)

    @property
    def normaliser(self) -> Term:
        return Apply("B", (Vector(self.updated.name),))

    @property
    def strength(self) -> Term:
        return rebind(Sum(self.updated, self.k, ONE, self.shares.size), self.j)

    def _bayes(self) -> tuple[Term, ...]:
        """The prior and the likelihood, for any counts."""
        s = self.shares
        assert s.prior
        return (
            *self.sizes,
            for_every(self.k, s.concentration > 0),
            for_every(self.k, IntegerIn(self.counts, ZERO, OO)),
            self.beta,
            Definition(self.prior_name, s.prior),
            define(self.likelihood_name, tidy(self.constant * self.powers(self.counts))),
        )

    def _given_the_posterior(self, least: int = 0) -> tuple[Term, ...]:
        return (*self.sizes, self.for_all(self.updated > least), self.beta)

    def posterior(self, likelihood: Section) -> Section:
        s, name = self.shares, self.posterior_name
        section = Section("posterior", "The posterior", f"Find the posterior ${name}$. If it is of a standard family, say which.", [likelihood])
        whole = self.likelihood_name * self.prior_name

        def body(d: Writer) -> Any:
            d.say("By Bayes' rule, the posterior is proportional to the likelihood times the prior.")
            c = d.calc(whole)
            apart = self.powers(self.counts) * self.powers(s.concentration - 1)
            c.proportional_to(apart, self.vector, because=f"drop factors without ${self.vector}$")
            c.equals(self.powers(s.concentration + self.counts - 1), because="add the exponents", gap=True)
            d.say("This is the kernel of a Dirichlet distribution, with the counts added to the prior's parameters:")
            d.define(self.updating)
            d.say(f"Its integral over the simplex is ${self.normaliser}$, where ${self.beta}$. So")
            d.assume(Definition(name, whole / SimplexIntegral(whole, s.name, s.size)))
            return d.calc(name).equals(self.density, because="the Dirichlet integral")

        section.write(body, (*self._bayes(), *self.on_the_simplex, *self._data_in_the_constant()))
        section.formulas.append(Formula("posterior", None, name, self.density, family="Dirichlet", hyperparameters={"concentration": self.updated}))
        return section

    def _data_in_the_constant(self) -> list[Term]:
        if self.constant == ONE:
            return []
        *whole, counts, _ = self.support()
        return [*whole, for_every(self.n, self.observed(counts))]

    def mode(self, posterior: Section) -> Section:
        hat = Indexed(decorated(Symbol(self.theta.name), "hat", r"\mathrm{MAP}"), (self.k,))
        value = (self.updated - 1) / (self.strength - self.shares.size)
        section = Section("map", "The posterior mode", f"Find the posterior mode (the MAP estimate) of ${self.vector}$.", [posterior])

        def body(d: Writer) -> Any:
            name = Apply("g", (self.vector,))
            d.assume(define(name, log(self.powers(self.updated - 1))), define(hat, value))
            d.say(f"Assume that every ${self.updated > 1}$. The log of the kernel is")
            d.calc(name).equals(self.added((self.updated - 1) * log(self.theta)), gap=True)
            d.say(f"This is the log-likelihood again, with ${self.updated - 1}$ in the place of ${self.counts}$. So")
            return d.maximum(name, at={self.theta: hat})

        section.write(body, (*self._given_the_posterior(1), *self.on_the_simplex))
        section.formulas.append(Formula("map", None, hat, value, (self.for_all(self.updated > 1),)))
        return section

    def mean(self, posterior: Section) -> Section:
        s, j = self.shares, self.j
        name = Apply(r"\mathbb{E}", (self.at_j(self.theta),), (self.data,), brackets="[]")
        section = Section("posterior_mean", "The posterior mean", f"Find the posterior mean ${name}$.", [posterior])
        raised = self.updated + indicator(Eq(self.k, j))

        def body(d: Writer) -> Any:
            d.say(f"The factor ${self.at_j(self.theta)}$ raises one exponent by one.")
            d.assume(Definition(name, whole := SimplexIntegral(self.at_j(self.theta) * self.density, s.name, s.size)))
            c = d.calc(name)
            c.equals(whole)
            c.equals(1 / self.normaliser * SimplexIntegral(self.powers(raised - 1), s.name, s.size), because="collect the kernel")
            above = s.over_k(Product, gamma(raised))
            c.equals(1 / self.normaliser * (above / gamma(self.added(self.updated) + 1)), because="the Dirichlet integral", gap=True)
            return c.equals(self.at_j(self.updated) / self.added(self.updated), because=r"$\Gamma(z + 1) = z \Gamma(z)$", gap=True)

        section.write(body, (*self._given_the_posterior(), IntegerIn(j, ONE, s.size)))
        symbol = Apply(r"\mathbb{E}", (self.theta,), (self.data,), brackets="[]")
        section.formulas.append(Formula("posterior_mean", None, symbol, self.updated / self.strength))
        return section

    def evidence(self, posterior: Section) -> Section:
        s, name = self.shares, Apply(self.letter, (self.data,))
        section = Section("evidence", "The evidence", f"Find the evidence (the marginal likelihood) ${name}$.", [posterior])
        value = tidy(times(s.prior_factor, self.normaliser, self.constant))

        def body(d: Writer) -> Any:
            d.say("Integrate the likelihood times the prior, this time keeping the constant factors.")
            d.assume(Definition(name, whole := SimplexIntegral(self.likelihood_name * self.prior_name, s.name, s.size)))
            c = d.calc(name)
            c.equals(whole)
            kernel = SimplexIntegral(self.powers(self.updated - 1), s.name, s.size)
            c.equals(tidy(times(s.prior_factor, self.constant, kernel)), because="collect the kernel; constants come out")
            return c.equals(value, because="the Dirichlet integral", gap=True)

        section.write(body, (*self._bayes(), self.updating, *self._data_in_the_constant()))
        section.formulas.append(Formula("evidence", None, name, value))
        return section

    def predictive(self, posterior: Section) -> Section:
        s = self.shares
        x: Term = Symbol(s.data) if s.trials is None else Vector(s.data)
        name = Apply(self.letter, (x,), (self.data,))
        question = f"Find the posterior predictive distribution ${name}$ of a new observation ${x}$."
        section = Section("predictive", "The posterior predictive", question, [posterior])
        value = substitute(self.updated, {self.k: x}) / self.added(self.updated) if s.trials is None else None
        value = value or tidy(s.factor * (Apply("B", (Vector(self.updated.name) + x,)) / self.normaliser))

        def body(d: Writer) -> Any:
            d.say(f"Average the probability of a new ${x}$ over the posterior.")
            one = Indexed(s.name, (x,)) if s.trials is None else s.density
            d.assume(Definition(name, whole := SimplexIntegral(one * self.posterior_name, s.name, s.size)))
            c = d.calc(name)
            c.equals(whole)
            if s.trials is None:
                return c.equals(value, because="the posterior mean", gap=True)
            kernel = SimplexIntegral(self.powers(self.updated + s.exponent - 1), s.name, s.size)
            c.equals(tidy(times(s.factor, 1 / self.normaliser, kernel)), because="collect the kernel; constants come out")
            return c.equals(value, because="the Dirichlet integral", gap=True)

        section.write(body, (*self._given_the_posterior(), *self.support(), Definition(self.posterior_name, self.density)))
        section.formulas.append(Formula("predictive", None, name, value))
        return section
