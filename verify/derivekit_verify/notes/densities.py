"""Densities, probabilities and moments written out with a distribution that the notes state."""

from dataclasses import replace

from derivekit_verify.core.binding import free_names, fresh_symbol
from derivekit_verify.core.terms import (
    ONE,
    Add,
    Apply,
    Function,
    Indexed,
    Integral,
    Neg,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
    as_term,
)
from derivekit_verify.notes import vocabulary as names
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.goals import NoReading
from derivekit_verify.notes.laws import Law, family_of
from derivekit_verify.notes.moments import moment


def named_densities(term: Term, context: Context, variant: int) -> Term:
    """Write out every `\\mathcal{N}(x; μ, σ²)`."""
    term = term.map(lambda child: named_densities(child, context, variant))
    if isinstance(term, Apply) and term.given and (found := family_of(term)):
        law = Law(term.args[0], *found)
        if law.is_vector:
            if not all(isinstance(each, Symbol) for each in (*term.args, term.given[-1])):
                return term
            law = replace(law, size=context.length_of(str(term.args[0])))
        return law.density(term.args[0], variant)
    return term


class Stated:
    """Gives E, Var, f_X and the like their values under the stated distribution of one variable."""

    def __init__(self, context: Context, variant: int) -> None:
        self.context, self.variant = context, variant

    def __call__(self, term: Term) -> Term:
        if not isinstance(term, Apply) or family_of(term):
            return term.map(self)
        try:
            return self._value(term)
        except NoReading:
            return term if names.is_operator(term) else term.map(self)

    def _value(self, term: Apply) -> Term:
        name, args = term.name, term.args
        if name in names.MOMENTS and not term.given and not term.indices:
            if name == names.MEAN and len(args) == 1:
                return self._mean(self(args[0]))
            return self._all(moment(name, args))
        if len(args) != 1:
            raise NoReading
        if (
            name in ("h", r"\mathrm{h}", names.ENTROPY)
            and not term.given
            and names.looks_random(args[0])
        ):
            law = self._law(args[0])
            if law.is_discrete != (name == names.ENTROPY):
                raise NoReading
            return self._mean(Neg(Function("log", (law.density(args[0], self.variant),))))
        if name == names.DIVERGENCE and (*args, *term.given) == (Symbol("P"), Symbol("Q")):
            return self._divergence()
        if name in ("P", "p", "q") and isinstance(args[0], Relation) and not term.given:
            return self._probability(args[0].op, args[0].left, self(args[0].right), name.lower())
        if name == "F" and len(term.indices) == 1:
            return self._probability("<=", term.indices[0], self(args[0]))
        if name in ("f", "p") and len(term.indices) == 1 and not term.given:
            return self._law(term.indices[0]).density(self(args[0]), self.variant)
        if name in ("f", "p", "P", "q") and not term.indices:
            return self._density(term)
        raise NoReading

    def _all(self, term: Term) -> Term:
        written = self(term)
        if any(isinstance(part, Apply) and part.name == names.MEAN for part in written.walk()):
            raise NoReading
        return written

    def _divergence(self) -> Term:
        other = next((law for law in self.context.laws if law.measure == "q"), None)
        if other is None:
            raise NoReading
        at = other.variable
        p, q = (self._law(at, measure).density(at, self.variant) for measure in "pq")
        return self._mean(Function("log", (p / q,)))

    def _law(self, variable: Term, measure: str = "p") -> Law:
        law = self.context.law_of(variable, measure)
        if law is None or law.is_vector:
            raise NoReading
        return law

    def _density(self, term: Apply) -> Term:
        """`p(y | θ)`, if θ holds every unknown parameter. A whole sample gives a product."""
        (at,) = term.args
        if isinstance(at, Symbol) and (
            element := self.context.law_of(Indexed(at.name, (Symbol("i"),)))
        ):
            each = self._density(replace(term, args=(Indexed(at.name, (Symbol("i"),)),)))
            if not element.is_vector:
                return Product(each, Symbol("i"), ONE, self.context.length_of(at.name))
        law = self.context.law_of(at, "q" if term.name == "q" else "p")
        if law is None:
            raise NoReading
        parameters = frozenset().union(*map(free_names, law.parameters))
        given = frozenset().union(*map(free_names, term.given))
        uncertain = {n for n in parameters if self.context.law_of(Symbol(n.text)) is not None}
        is_prior = not given and self.context.says("prior|posterior|evidence")
        if is_prior or not uncertain <= given or (given and not given <= parameters):
            raise NoReading
        return law.density(at, self.variant)

    def _probability(self, op: str, variable: Term, bound: Term, measure: str = "p") -> Term:
        law = self._law(variable, measure)
        if any(map(names.looks_random, bound.walk())):
            raise NoReading
        if op == "=" and law.is_discrete:
            return law.density(bound, self.variant)
        lower, _ = law.support(self.variant)
        if op not in ("<", "<=", ">", ">="):
            raise NoReading
        end = bound - 1 if law.is_discrete and op in ("<", ">=") else bound
        below = self._over(law, ONE, variable, (lower, end))
        return below if op[0] == "<" else ONE - below

    def _mean(self, term: Term) -> Term:
        if isinstance(term, Add | Neg):
            with_laws = {part for part in term.walk() if self._is_random(part)}
            if len(with_laws) > 1:
                return term.map(self._mean)
        if isinstance(term, Sum) and any(
            isinstance(p, Indexed) and self._is_random(p) for p in term.walk()
        ):
            return replace(term, body=self._mean(term.body))
        randoms = {part for part in term.walk() if self._is_random(part)}
        if not randoms and not any(map(names.is_operator, term.walk())):
            return term
        if len(randoms) != 1 or any(map(names.is_operator, term.walk())):
            raise NoReading
        (variable,) = randoms
        if not free_names(variable) <= free_names(term):
            raise NoReading
        law = self._law(variable)
        return self._over(law, term, variable, law.support(self.variant))

    def _is_random(self, term: Term) -> bool:
        if not isinstance(term, Symbol | Indexed):
            return False
        law = self.context.law_of(term)
        return self.context.is_random(term) or (
            law is not None and str(law.variable)[0] == str(term)[0]
        )

    def _over(self, law: Law, term: Term, variable: Term, limits: tuple[Term, Term]) -> Term:
        x = fresh_symbol(Symbol("t"), term, *law.parameters, *limits)

        def at_x(part: Term) -> Term:
            return x if part == variable else part.map(at_x)

        density = law.density(x, self.variant)
        body = density if term == as_term(1) else at_x(term) * density
        return (Sum if law.is_discrete else Integral)(body, x, *limits)
