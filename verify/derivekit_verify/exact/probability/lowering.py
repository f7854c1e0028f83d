"""What the ways of writing out a quantity share: the walk, and what is known at each place."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from derivekit_verify.catalogue.functions import names_of_shape
from derivekit_verify.core.binding import Name, depends_on, free_names, name_of, quantifiers
from derivekit_verify.core.claims import Maximum, Proportional
from derivekit_verify.core.declarations import Surely, is_declaration
from derivekit_verify.core.offsets import offset
from derivekit_verify.core.probability import Density, Probability, Quantity, has_quantity
from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    And,
    Binder,
    Boundary,
    Cases,
    Constant,
    Defined,
    Derivative,
    Div,
    Extreme,
    ForAll,
    Function,
    Indexed,
    Indicator,
    IntegerIn,
    Integral,
    Limit,
    Number,
    Pow,
    Product,
    Relation,
    SimplexIntegral,
    Sum,
    Symbol,
    Term,
)
from derivekit_verify.exact.work import Stuck
from derivekit_verify.probability.model import model_of
from derivekit_verify.problem import Problem

Shows = Callable[[Problem], bool]


class Lowering:
    """A subclass says what a `quantity` is in scalars, and adds the `extra` assumptions for it."""

    def __init__(self, problem: Problem, shows: Shows) -> None:
        self.problem, self._shows = problem, shows
        self.model = model_of(problem.assumptions)
        stated = [each for each in problem.assumptions if not is_declaration(each)]
        self.scalar = [each for each in stated if not has_quantity(each)]
        self.hypotheses = [each for each in stated if has_quantity(each)]
        self.local: tuple[Term, ...] = tuple(self.scalar)
        self.extra: dict[Term, None] = {}
        self.facts: set[str] = set()
        self.varied = set(varied_names(problem.claim))
        self._made: set[str] = set()

    def quantity(self, term: Quantity) -> Term:
        raise NotImplementedError

    def surely(self, condition: Term) -> Term:
        """A condition that holds with probability one, in scalars."""
        raise Stuck("it is not used")

    def scalar_problem(self) -> Problem:
        """A hypothesis that cannot be written out is left out."""
        claim, given = self.lower(self.problem.claim), list(self.scalar)
        for each in (*self.hypotheses, *self.model.surely):
            try:
                given.append(_cleared(self.lower(each)))
            except Stuck:
                continue
        return Problem(claim, tuple(dict.fromkeys((*given, *self.extra))))

    def lower(self, term: Term) -> Term:
        if isinstance(term, Quantity):
            return self.quantity(term)
        if isinstance(term, Defined) and isinstance(term.term, Probability | Density):
            return Relation("=", ONE, ONE)  # What is given has positive probability.
        if isinstance(term, Surely):
            return self.surely(term.condition)
        if not isinstance(term, Binder | SimplexIntegral):
            return term.map(self.lower)
        with self.inside(term):
            body = self.lower(term.body)
        return term.map(lambda child: body if child is term.body else self.lower(child))

    @contextmanager
    def inside(self, binder: Binder | SimplexIntegral) -> Iterator[None]:
        if isinstance(binder, SimplexIntegral):
            k = self.fresh("k")
            variable: Term = Indexed(binder.name, (k,))
            known: Sequence[Term] = (
                ForAll(variable > 0, k, ONE, binder.size),
                Relation("=", Sum(variable, k, ONE, binder.size), ONE),
            )
        else:
            variable, known = binder.variable, self._known_inside(binder)
        with self.knowing(*known, forgetting=variable):
            yield

    @contextmanager
    def knowing(self, *known: Term, forgetting: Term | None = None) -> Iterator[None]:
        outer = self.local
        kept = (x for x in outer if forgetting is None or not depends_on(x, forgetting))
        self.local = (*kept, *known)
        try:
            yield
        finally:
            self.local = outer

    def _known_inside(self, binder: Binder) -> Sequence[Term]:
        x, ends = binder.variable, binder.children[2:]
        if any(depends_on(end, x) or has_quantity(end) for end in ends):
            return ()
        if isinstance(binder, Sum | Product | Extreme | ForAll):
            return (IntegerIn(x, *ends),)
        if isinstance(binder, Integral) and (
            ends[0] == MINUS_OO or ends[1] == OO or self.shows(ends[0] <= ends[1])
        ):
            return (x > ends[0],) * (ends[0] != MINUS_OO) + (x < ends[1],) * (ends[1] != OO)
        return ()

    def shows(self, condition: Term, *more: Term) -> bool:
        """Whether a scalar condition follows from what is known here."""
        if isinstance(condition, Relation) and condition.op in ("<=", "<", "!="):
            gap = offset(condition.right, condition.left)
            if gap is not None:
                return {"<=": gap >= 0, "<": gap > 0, "!=": gap != 0}[condition.op]
        known = (*self.local, *more)
        return condition in known or self._shows(Problem(condition, known))

    def stays_put(self, term: Term) -> bool:
        """Whether no sum or limit around the term binds a name in it."""
        scalars = (name.text for name in free_names(term) if not name.arity)
        return free_names(term).isdisjoint(self.varied) and self._made.isdisjoint(scalars)

    def fresh(self, letter: str) -> Symbol:
        self._made.add(name := f"#{letter}{len(self._made)}")
        return Symbol(name)

    @property
    def may_take_positive(self) -> bool:
        """Whether it is enough to prove the claim where no probability is zero.

        Every law is a limit of such laws, an equation or weak inequality survives the limit, and a
        strict hypothesis holds on the way to it.
        """
        sure = (quantifiers(each)[1].children[0] for each in self.model.surely)
        stated = [quantifiers(each)[1] for each in (*self.hypotheses, *filter(has_quantity, sure))]
        is_open = all(
            isinstance(each, Defined)
            or (isinstance(each, Relation) and each.op in ("<", ">", "!="))
            for each in stated
        )
        return is_open and is_closed(self.problem.claim)

    def refuse_swaps(self, term: Term, is_average: Callable[[Sum], bool]) -> None:
        """An average over infinitely many values need not commute with a limit, as a sum does."""
        for part in term.walk():
            is_series = isinstance(part, Sum | Product) and not {OO, MINUS_OO}.isdisjoint(
                part.parts
            )
            if not (is_series or isinstance(part, Derivative | Limit | Integral | Boundary)):
                continue
            body, x = part.children[:2]
            for average in (p for p in body.walk() if isinstance(p, Sum) and is_average(p)):
                jumps = (p for p in average.walk() if isinstance(p, Indicator | Cases))
                has_jump = any(depends_on(each, x) for each in jumps)
                if depends_on(average, x) and (has_jump or not self.model.is_regular):
                    raise Stuck(rf"to swap a mean with a limit in {x}, assume \text{{regular}}")


def _cleared(hypothesis: Term) -> Term:
    """`P(A | B) = 0.9` is linear once it is multiplied out."""
    match hypothesis:
        case Relation("=", Div(top, bottom), value) if not isinstance(value, Div) or not free_names(
            value
        ):
            return Relation("=", top, value * bottom)
    return hypothesis


def is_closed(claim: Term) -> bool:
    core = quantifiers(claim)[1]
    if isinstance(core, And):
        return all(map(is_closed, core.conditions))
    is_weak = isinstance(core, Relation) and core.op in ("=", "<=", ">=")
    return (is_weak or isinstance(core, Proportional | Defined)) and not any(
        map(_may_jump, core.walk())
    )


def _may_jump(term: Term) -> bool:
    """Whether its value can jump as a probability falls to zero, as `⌈P⌉` and `0^P` do."""
    match term:
        case Pow(base, exponent):
            is_positive = isinstance(base, Constant) or (
                isinstance(base, Number) and base.value > 0
            )
            return has_quantity(exponent) and not is_positive
        case Function(name):
            return name in names_of_shape("jumps") and has_quantity(term)
    return isinstance(term, Indicator | Cases) and has_quantity(term)


def varied_names(claim: Term) -> Iterator[Name]:
    """The names that do not keep one value throughout the claim."""
    for part in claim.walk():
        if isinstance(part, Binder | Derivative):
            yield name_of(part.variable)
        elif isinstance(part, SimplexIntegral):
            yield Name(part.name, 1)
        elif isinstance(part, Proportional | Maximum):
            for each in part.variables:
                yield from (Name(name_of(each).text, arity) for arity in range(4))


def sequences_in(term: Term) -> set[Name]:
    return {name for name in free_names(term) if name.arity}
