from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derivekit_verify.core.binding import (
    depends_on,
    free_names,
    name_of,
    quantifiers,
)
from derivekit_verify.core.claims import Definition
from derivekit_verify.core.declarations import (
    Copies,
    Declaration,
    Distributed,
    Group,
    Independent,
    IsDensity,
    is_declaration,
)
from derivekit_verify.core.inference import NotationError, key_of
from derivekit_verify.core.probability import (
    Density,
    Entropy,
    Law,
    LawDensity,
    Outcome,
    Quantity,
    Random,
    Run,
    Setting,
    Shorthand,
    has_quantity,
    is_random,
    leaves_of,
)
from derivekit_verify.core.terms import (
    ZERO,
    And,
    Apply,
    At,
    Binder,
    Boundary,
    Cases,
    Derivative,
    ForAll,
    IntegerIn,
    Integral,
    Limit,
    Relation,
    Sum,
    Term,
    times,
)
from derivekit_verify.probability import laws
from derivekit_verify.probability.implied import Proviso, is_among, supports, what_laws_need
from derivekit_verify.probability.model import Model, parents
from derivekit_verify.probability.sorts import as_values, unbounded
from derivekit_verify.probability.statements import Statements


class WrittenOut(NamedTuple):
    """Nothing here holds a `Shorthand`, a `LawDensity`, or a random name under a quantity."""

    claim: Term
    conditions: list[Term]
    declarations: list[Term]
    provisos: list[Proviso]


def written_out_probability(claim: Term, stated: Sequence[Term]) -> WrittenOut:
    statements = Statements(stated, [claim])
    model = statements.model
    typed = list(dict.fromkeys(x for each in stated for x in statements.typed(each)))
    typed = [x for x in typed if not (isinstance(x, Definition) and isinstance(x.body, Group))]
    claim = statements.elaborate(_as_equation(claim, statements))
    known = {quantifiers(each)[1] for each in typed} | set(supports(model, None))
    claim, *typed = (_Writing(statements)(each, frozenset(known)) for each in (claim, *typed))
    conditions = [each for each in typed if not is_declaration(each)]
    declarations = [each for each in typed if is_declaration(each)]
    _refuse_moving_hypotheses(claim, conditions)
    implied, provisos = what_laws_need(model, claim, conditions)
    conditions += implied
    conditions += supports(model, [claim, *conditions])
    names = statements.sorts.names()
    used = frozenset().union(*map(free_names, (claim, *_definitions(conditions))))
    # What is said of a value has gone into `Surely`, and would only tie down an unused letter.
    conditions = [
        each
        for each in conditions
        if isinstance(each, Definition)
        or names.isdisjoint(free_names(each))
        or not used.isdisjoint(free_names(each))
    ]
    has_density = any(isinstance(part, Density) for part in claim.walk())
    plates = _with_plates(declarations, model, has_density)
    return WrittenOut(claim, conditions, list(map(unbounded, plates)), provisos)


def _definitions(conditions: Sequence[Term]) -> Iterator[Term]:
    return (each.body for each in conditions if isinstance(each, Definition))


def _as_equation(claim: Term, statements: Statements) -> Term:
    """`θ | x ~ Beta(a, b)` and `X ⊥ Y`, when claimed, are claims about densities."""
    if isinstance(claim, And | ForAll):
        return claim.map(lambda part: _as_equation(part, statements))
    match claim:
        case Distributed(variable, Law(family, args), given, "") if not any(
            map(is_random, claim.children)
        ):
            own = statements.elaborate(Apply("p", (variable,), given))
            named = Apply(family, (variable,), args)
            return Relation("=", own, named)
        case Independent(groups, given) if not any(map(is_random, claim.children)):
            joint = Apply("p", tuple(x for each in groups for x in each.members), given)
            return Relation("=", joint, times(*(Apply("p", g.members, given) for g in groups)))
        case Declaration():
            raise NotationError(f"{claim} can be assumed, but not claimed")
    return claim


class _Writing:
    def __init__(self, statements: Statements) -> None:
        self.sorts = statements.sorts
        self.elaborate = statements.elaborate

    def __call__(self, term: Term, known: frozenset[Term]) -> Term:
        """`known` are conditions that hold here, so that a density needs no cases for them."""
        match term:
            case Shorthand(_, meaning):
                return self(meaning, known)
            case LawDensity(law, value):
                law, value = law.map(lambda each: self(each, known)), self(value, known)
                unknown = [x for x in laws.support(law, value) if not is_among(x, known)]
                formula = laws.density(law, value)
                test = unknown[0] if len(unknown) == 1 else And(tuple(unknown))
                return (
                    Cases((formula, ZERO), (test,))
                    if unknown and not isinstance(value, Run)
                    else formula
                )
            case Quantity():
                term = self._without_names(term)
            case Binder():
                known = frozenset(x for x in known if not depends_on(x, term.variable))
                if isinstance(term, Sum):
                    known |= {IntegerIn(*term.parts[1:])}
                elif isinstance(term, Integral):
                    known |= {term.variable > term.lower, term.variable < term.upper}
            case Declaration() if not isinstance(term, Distributed | IsDensity):
                if isinstance(term, Independent | Copies) and self.sorts.written_out(term) != term:
                    raise NotationError(f"in {term}, speak of variables that are not defined")
        return term.map(lambda child: self(child, known))

    def _without_names(self, quantity: Quantity) -> Quantity:
        def random(term: Term) -> Term:
            return self.sorts.randomised(self.sorts.written_out(term))

        def items(item: Term) -> tuple[Term, ...]:
            if isinstance(item, Run):
                return tuple(replace(item, body=each) for each in items(item.body))
            if not isinstance(item, Outcome):
                return (random(item),)
            if (listed := self.sorts.listed_by(as_values(item.variable))) is None:
                return (Outcome(random(item.variable), item.value),)
            written = self.elaborate(Apply("p", listed.members))
            outcomes = (
                x for each in written.children if not isinstance(each, Setting) for x in items(each)
            )
            if item.value != as_values(item.variable):
                return tuple(map(self.sorts.randomised, outcomes))
            return tuple(outcomes)

        of, given = (
            tuple(x for each in side for x in items(each)) for side in (quantity.of, quantity.given)
        )
        if isinstance(quantity, Entropy) and not all(
            isinstance(x, Random) for e in (*of, *given) for x in leaves_of(e)
        ):
            raise NotationError(f"in {quantity}, speak of variables that are not defined")
        return replace(quantity, of=of, given=given)


def _with_plates(declarations: list[Term], model: Model, has_density: bool) -> Iterator[Term]:
    """A sequence's elements are independent if it has parents or children, or a joint density."""
    copies = (quantifiers(each)[1] for each in declarations)
    named = {key_of(x) for c in copies if isinstance(c, Copies) for x in c.group.members}
    named |= {key_of(parent) for each in model.statements for parent in parents(each)}

    def marked(term: Term) -> Term:
        if not isinstance(term, Distributed):
            return replace(term, body=marked(term.body)) if isinstance(term, ForAll) else term
        is_plate = (
            has_density or term.given or list(parents(term)) or key_of(term.variable) in named
        )
        return replace(term, independently=term.independently or "elements") if is_plate else term

    return map(marked, declarations)


def _refuse_moving_hypotheses(claim: Term, conditions: Sequence[Term]) -> None:
    """Given `E[X] = μ`, nothing says how the law of X changes with μ."""
    moving = {
        name_of(part.variable)
        for part in claim.walk()
        if isinstance(part, Derivative | Limit | Integral | Boundary | At)
        and has_quantity(part.body)
    }
    for each in (x for x in conditions if not isinstance(x, Definition)):
        quantities = [part for part in each.walk() if isinstance(part, Quantity)]
        outside = free_names(each) - frozenset().union(*map(free_names, quantities))
        if quantities and (tied := moving & outside):
            raise NotationError(
                f"{min(tied).text} varies, and {quantifiers(each)[1]} does not say how the law "
                r"changes with it: give the law with \sim"
            )
