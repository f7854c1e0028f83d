"""Conditionals as ratios of marginals, and entropies as differences of joint ones.

Nothing is known of a marginal but that copies factor, so this proves Bayes' rule and the chain
rule for any variables, and for runs of any length.
"""

from collections.abc import Sequence
from dataclasses import replace

from derivekit_verify.core.binding import canonical, depends_on
from derivekit_verify.core.inference import key_of
from derivekit_verify.core.offsets import shifted
from derivekit_verify.core.probability import (
    Density,
    Entropy,
    Information,
    Outcome,
    Probability,
    Quantity,
    Random,
    Run,
    Setting,
    leaves_of,
)
from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Apply,
    Function,
    Mul,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
    total,
)
from derivekit_verify.exact.probability.independence import Independence
from derivekit_verify.exact.probability.lists import merged
from derivekit_verify.exact.probability.lowering import Lowering, sequences_in
from derivekit_verify.exact.work import Stuck
from derivekit_verify.probability import laws

_SLOT = Symbol("#slot")


class Marginals(Lowering):
    """A marginal is `exp` of an unknown function, and a joint entropy is an unknown function."""

    def lower(self, term: Term) -> Term:
        """In logarithms a product of conditionals is a sum, which telescopes."""
        match found := super().lower(term):
            case Product(Function("exp", (body,))):
                return Function("exp", (Sum(body, *found.parts[1:]),))
            case Mul(factors) if all(isinstance(x, Function) and x.name == "exp" for x in factors):
                return Function("exp", (total(*(each.children[0] for each in factors)),))
            case Relation("=", Function("exp", (left,)), Function("exp", (right,))):
                return Relation("=", left, right)
        return found

    def quantity(self, term: Quantity) -> Term:
        if isinstance(term, Information):
            one, other = term.of[: term.split], term.of[term.split :]
            first, second, both = (self._given(term, of) for of in (one, other, term.of))
            return first + second - both
        if isinstance(term, Entropy):
            return self._given(term, term.of)
        leaves = [x for each in (*term.of, *term.given) for x in leaves_of(each)]
        is_mass = isinstance(term, Probability) and all(map(self._is_discrete, term.of))
        if not (isinstance(term, Density) or is_mass) or not self.may_take_positive:
            raise Stuck("it is not about densities alone")
        if not all(isinstance(each, Outcome) for each in leaves):
            raise Stuck("it is given an event")
        return Function("exp", (self._given(term, term.of),))

    def _is_discrete(self, item: Term) -> bool:
        (leaf,) = leaves_of(item)
        variables = [part for part in leaf.walk() if isinstance(part, Random)]
        return all(laws.is_discrete(s.law) for x in variables for s in self.model.family(key_of(x)))

    def _given(self, term: Quantity, of: Sequence[Term]) -> Term:
        return self._joint(term, [*of, *term.given]) - self._joint(term, term.given)

    def _joint(self, term: Quantity, listed: Sequence[Term]) -> Term:
        items = merged(listed, self)
        if (by_copies := self._by_copies(term, items)) is not None:
            return by_copies
        joint = self._unknown(term, items)
        # So that a product over n of p(x_n | x_{1:n-1}) may start from nothing.
        for run in (each for each in items if isinstance(each, Run)):
            rest = [each for each in items if each != run]
            empty = self._unknown(term, [*rest, replace(run, upper=shifted(run.lower, -1))])
            self.extra[Relation("=", empty, self._unknown(term, rest))] = None
        return joint

    def _by_copies(self, term: Quantity, items: list[Term]) -> Term | None:
        if isinstance(term, Density) and term.law != "p":
            return None
        for copies in Independence(self).copies:
            names = set(map(key_of, copies.group.members))
            own = [each for each in items if key_of(_variable(each)) in names]
            rest = [each for each in items if each not in own]
            if len(own) != 1 or tuple(map(_variable, rest)) != copies.given:
                continue
            (item,) = own
            if isinstance(item, Run) and not isinstance(item.body, Run):
                behind = self._unknown(term, rest)
                each = self._joint(term, [item.body, *rest]) - behind
                return total(Sum(each, item.variable, item.lower, item.upper), behind)
            if copies.identical and isinstance(variable := _variable(item), Random):
                first = Random(variable.name, (ONE,) * len(variable.indices))
                one = replace(item, variable=first) if isinstance(item, Outcome) else first
                return None if isinstance(item, Run) else self._unknown(term, [one, *rest])
        return None

    def _unknown(self, term: Quantity, items: Sequence[Term]) -> Term:
        if not items:
            return ZERO
        names = {key_of(p) for each in items for p in each.walk() if isinstance(p, Random)}
        is_modelled = all(self.model.family(each) for each in self.model.ancestors(names))
        law = term.law if isinstance(term, Density) else "h" if isinstance(term, Entropy) else "p"
        felt = self.model.parameters(names) if is_modelled and law != "q" else None
        settings = [s for s in term.settings if felt is None or (s.name, s.rank) in felt]
        shapes = sorted((self._shape(each) for each in (*items, *settings)), key=lambda x: x[0])
        name = f"#{law} " + " ".join(shape for shape, _ in shapes)
        args = tuple(each for _, values in shapes for each in values)
        return Apply(name, args) if args else Symbol(name)

    def _shape(self, item: Term) -> tuple[str, list[Term]]:
        """The item with slots for the numbers in it, and those numbers."""
        values: list[Term] = []

        def slotted(part: Term, bound: tuple[Symbol, ...]) -> Term:
            is_fixed = not any(depends_on(part, each) for each in bound)
            is_number = not any(isinstance(p, Random | Run | Setting) for p in part.walk())
            if is_fixed and is_number and part not in (OO, MINUS_OO):
                values.append(part)
                return _SLOT
            if isinstance(part, Run | Sum | Product):
                inner = slotted(part.body, (*bound, part.variable))
                made = replace(
                    part,
                    body=inner,
                    lower=slotted(part.lower, bound),
                    upper=slotted(part.upper, bound),
                )
                return replace(made, style="dots") if isinstance(made, Run) else made
            return part.map(lambda child: slotted(child, bound))

        shape = slotted(replace(item, is_shown=False) if isinstance(item, Setting) else item, ())
        if sequences_in(shape) & self.varied:
            raise Stuck("a whole sequence varies")
        return repr(canonical(shape)), values


def _variable(item: Term) -> Term:
    (leaf,) = leaves_of(item)
    variable = leaf.variable if isinstance(leaf, Outcome) else leaf
    if not isinstance(variable, Random):
        raise Stuck("it is about a function of variables")
    return variable
