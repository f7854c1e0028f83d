"""Giving calls such as `E[X | Y]` and `p(θ | D)` their meanings, by the sorts of their names.

Elaborating a term twice changes nothing, except to take in declarations that came later.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from derivekit_verify.catalogue.distributions import distribution_named
from derivekit_verify.core.binding import Name, free_names, name_of
from derivekit_verify.core.declarations import Group
from derivekit_verify.core.inference import MOMENTS, NotationError, key_of, kind_of, word_of
from derivekit_verify.core.probability import (
    UNSTATED,
    Covariance,
    Density,
    Entropy,
    Event,
    Expectation,
    Information,
    LawDensity,
    Not,
    Outcome,
    Probability,
    Quantity,
    Random,
    Run,
    Setting,
    Shorthand,
    leaves_of,
    value_of,
)
from derivekit_verify.core.terms import (
    MINUS_OO,
    OO,
    TWO,
    And,
    Apply,
    Condition,
    Function,
    Indexed,
    Indicator,
    Integral,
    Mul,
    Neg,
    Or,
    Pow,
    Relation,
    SimplexIntegral,
    Sum,
    Symbol,
    Term,
    Vector,
)
from derivekit_verify.latex import read
from derivekit_verify.probability import arguments, laws
from derivekit_verify.probability.model import Model, own_setting
from derivekit_verify.probability.sorts import Sorts, as_values

Items = tuple[Term, ...]


class Elaborator:
    def __init__(self, sorts: Sorts, model: Model) -> None:
        self.sorts, self.model = sorts, model

    def __call__(self, term: Term) -> Term:
        match term:
            case Apply() if self.sorts.is_operator(term):
                return self._operator(term)
            case Apply():
                return self._call(term)
            case Quantity():
                return self._again(term)
            case Indicator(condition):
                return Indicator(self.event(condition))
            case Sum() | Integral() if term.lower == UNSTATED:
                return self.total(
                    self._split_runs(self(term.body), term.variable), term.variable, term
                )
            case Sum() | Integral():
                return replace(
                    term.map(self), body=self._split_runs(self(term.body), term.variable)
                )
            case SimplexIntegral(body, name, size) if size == UNSTATED:
                return self.total(self(body), Vector(name))
            case Symbol(r"\mathbb{E}" | r"\mathbb{P}" | r"\Pr") | Indexed(r"\mathbb{E}"):
                raise NotationError(f"put what {term} applies to in brackets")
            case Symbol() | Indexed() if name_of(term) in self.sorts.events:
                raise NotationError(f"{term} is an event, and no number")
        return term.map(self)

    def _call(self, call: Apply) -> Term:
        if any(getattr(each.head, "name", "") == call.name for each in self.sorts.definitions):
            return call.map(self)
        if call.name in (r"\mathbb{1}", r"\mathbb{I}") and len(call.args) == 1:
            return Indicator(self.event(call.args[0]))
        if word_of(call) == "B" and any(isinstance(each, Vector | Run) for each in call.walk()):
            return Shorthand(
                "beta", laws.multivariate_beta(arguments.vector(call.args, self.sorts))
            )
        if call.given and (law := arguments.law_named(call.name, call.given, self.sorts)):
            value = (
                arguments.vector(call.args, self.sorts) if laws.is_of_vectors(law) else call.args[0]
            )
            if len(call.args) == 1 or isinstance(value, Run):
                return LawDensity(law.map(self), self(value))
        if call.given or any(isinstance(each, Run | Group) for each in call.args):
            raise NotationError(f"{call} has no definition: give one as an assumption")
        return call.map(self)

    def _operator(self, call: Apply) -> Term:
        kind = kind_of(call) or "density"
        if kind in MOMENTS:
            return self._moment(call, kind)
        if kind == "divergence":
            first, second = (self._weight(each, call) for each in self._pair(call))
            ratio = Function("log", (first / second,))
            return Shorthand("divergence", self._average(first, ratio))
        if kind in ("entropy", "information"):
            return self._entropy(call, kind)
        if kind in ("mgf", "pgf", "cdf"):
            return self._generating(call, kind)
        is_labelled = word_of(call) == "f" and bool(kind_of(call))
        call = self._with_subscripts_inside(call)
        of = self._items(call.args, is_given=False)
        given, settings = self._given(call.given)
        is_density = all(isinstance(leaf, Outcome) for each in of for leaf in leaves_of(each))
        if kind == "probability" and not (is_density and self._are_plain(call.args)):
            return self._settled(Probability(of, given, settings))
        if not is_density:
            if call.name != "p":
                raise NotationError(f"{call} needs random variables, and not events")
            return self._settled(Probability(of, given, settings))
        law = call.name if call.name in self.sorts.densities and not is_labelled else "p"
        return self._settled(Density(of, given, settings, law))

    @staticmethod
    def _are_plain(args: Items) -> bool:
        return not any(isinstance(leaf, Condition) for each in args for leaf in leaves_of(each))

    def _with_subscripts_inside(self, call: Apply) -> Apply:
        """`p_X(t)` is `p(X = t)`, and `p_θ(x)` is `p(x | θ)`."""
        name, _, label = call.name.partition("_")
        letters = re.sub(r"\\mathrm|[{}]", "", label)
        if label and not letters.isupper():
            raise NotationError(f"{call} has no definition: give one as an assumption")
        below = (*map(Symbol, letters), *call.indices)
        listed = [*call.args, *call.given]
        if not below:
            return call
        if all(
            (self.variable_for(each) and each not in listed) or str(each).isupper()
            for each in below
        ):
            if len(below) > len(listed) or len(below) < len(call.args):
                raise NotationError(f"{call} needs one argument for each subscript")
            named = [
                Outcome(self.variable_for(x) or x, v) for x, v in zip(below, listed, strict=False)
            ]
            listed[: len(below)] = named
            split = len(call.args)
            return Apply(name, tuple(listed[:split]), tuple(listed[split:]))
        if all(each in listed for each in below):
            return Apply(name, call.args, call.given)
        if any(
            name_of(each).text in "ijklmnt0123456789" for each in below if isinstance(each, Symbol)
        ) or not all(free_names(each) for each in below):
            raise NotationError(f"{call} has no definition: give one as an assumption")
        return Apply(name, call.args, (*call.given, *below))

    def _moment(self, call: Apply, kind: str) -> Term:
        if len(call.args) not in {"mean": (1,), "sd": (1,), "correlation": (2,)}.get(kind, (1, 2)):
            raise NotationError(f"{call} has the wrong number of arguments")
        if "_" in call.name:
            raise NotationError(f"it is not clear what the subscript of {call} averages over")
        bodies = tuple(map(self, call.args))
        self._refuse_unclear(bodies, call)
        weight, settings = self._subscript(call, bodies)
        if weight is not None:
            if kind != "mean":
                raise NotationError(f"write {call} in terms of means")
            return Shorthand("average", self._average(weight, bodies[0]))
        given, stated = self._given((*call.given, *settings))

        def made(sort: type[Quantity], *of: Term) -> Term:
            return self._settled(sort(tuple(map(self.sorts.randomised, of)), given, stated))

        if kind == "sd":
            return Shorthand("sd", Function("sqrt", (made(Covariance, *bodies),)))
        if kind == "correlation":
            spread = Mul(tuple(made(Covariance, each) for each in bodies))
            return Shorthand("correlation", made(Covariance, *bodies) / Function("sqrt", (spread,)))
        return made(Expectation if kind == "mean" else Covariance, *bodies)

    def _refuse_unclear(self, bodies: Items, call: Apply) -> None:
        for name in sorted(frozenset().union(*map(free_names, bodies)) - self.sorts.names()):
            plain = re.sub(r"\\(bar|overline)\{(.*)\}", r"\2", name.text)
            if self.sorts.arity(plain) is not None and not self._is_defined(name):
                raise NotationError(f"in {call}, say what {name.text} is, or give it subscripts")
        if any(isinstance(part, Vector) for body in bodies for part in body.walk()):
            raise NotationError("vectors and matrices are not supported")
        outcomes = (p for body in bodies for p in body.walk() if isinstance(p, Outcome))
        for each in outcomes if not call.indices else ():
            is_alias = str(each.value) != str(each.variable) == str(each.value).upper()
            if is_alias and any(name_of(each.value) in free_names(body) for body in bodies):
                raise NotationError(f"in {call}, write {each.variable} for what is averaged")

    def _is_defined(self, name: Name) -> bool:
        return any(getattr(each.head, "name", "") == name.text for each in self.sorts.definitions)

    def _subscript(self, call: Apply, bodies: Items) -> tuple[Term | None, Items]:
        """The density that a subscript of E averages under, or the parameters that it names."""
        below = call.indices
        names = {n for body in bodies for n in free_names(self.sorts.written_out(body))}
        given = {name for each in call.given for name in free_names(each)}
        random = (names & self.sorts.random) - given
        if len(below) == 1 and isinstance(below[0], Apply) and below[0].args:
            if call.given:
                raise NotationError(f"in {call}, put what is given in the subscript")
            return self._weight(below[0], call), ()
        if (
            len(below) == 1
            and isinstance(below[0], Symbol | Indexed)
            and below[0].name in self.sorts.densities
        ):
            return (None if below[0] == Symbol("p") else self._weight(below[0], call)), ()
        variables = [self.variable_for(each) for each in below]
        if not any(variables):
            for each in below:
                if not isinstance(each, Symbol | Indexed) or not self._is_parameter(each):
                    raise NotationError(f"it is not clear what the subscript of {call} is")
            return None, below
        over = {key_of(each) for each in variables if each}
        if random <= over:
            return None, ()
        if random.isdisjoint(over) or not all(variables):
            raise NotationError(f"{call} could be an average over its subscript, or given it")
        return self(Apply("p", below, call.given)), ()

    def _is_parameter(self, value: Symbol | Indexed) -> bool:
        stem = self.sorts.stem(value.name)
        known = {n.text for n in self.model.parameters(self.sorts.random) | self._free_parameters}
        return stem in known or stem == r"\theta"

    def _pair(self, call: Apply) -> Items:
        """Two densities of the same variables, however briefly they are written."""
        pair = (*call.args, *call.given)
        named = [each for each in pair if isinstance(each, Symbol | Indexed | Apply)]
        if len(pair) == 2 and named == [pair[0]] and isinstance(pair[0], Apply):
            return pair
        if len(pair) != 2 or len(named) != 2:
            raise NotationError(f"{call} needs two densities")
        calls = [
            x for x in named if isinstance(x, Apply) and (x.given or not distribution_named(x.name))
        ]
        are_laws = all(isinstance(each, Apply) for each in named)
        values = (
            calls[0].args
            if calls
            else (Symbol("x'"),)
            if are_laws
            else self._calls_of(pair)[0].args
        )

        def whole(each: Symbol | Indexed | Apply) -> Term:
            if isinstance(each, Apply):
                return each if each in calls else Apply(each.name, values, each.args)
            return Apply(each.name, values, (), each.children)

        return tuple(map(whole, named))

    def _calls_of(self, letters: Iterable[Term]) -> list[Apply]:
        """How the densities with these names are called elsewhere, if always in one way."""
        for name in (getattr(each, "name", "") for each in letters):
            calls = {p for p in self.sorts.parts if isinstance(p, Apply) and p.name == name}
            densities = {p for p in self.sorts.parts if isinstance(p, Density) and p.law == name}
            written = calls | {
                Apply(name, tuple(map(_plain_value, p.of))) for p in densities if not p.given
            }
            if len(written) == 1:
                return list(written)
        scalars = [name for name in self.sorts.random if not name.arity]
        if len(scalars) == len(self.sorts.random) == 1:
            return [Apply("", (Symbol(scalars[0].text),))]
        raise NotationError("give the density its arguments, as in q(z)")

    def _weight(self, written: Term, within: Apply) -> Term:
        if isinstance(written, Symbol | Indexed):
            (call,) = self._calls_of([written])
            written = replace(call, name=written.name, indices=call.indices or written.children)
        if not isinstance(written, Apply | Density | LawDensity | Mul):
            raise NotationError(f"{written} in {within} is no density")
        return self(written)

    def _average(self, weight: Term, body: Term) -> Term:
        """The sum or integral of weight times body, over what the weight is a density of."""
        match weight:
            case LawDensity(law, Symbol() as variable):
                return laws.total_over(law, variable, Mul((weight, body)))
            case Density(of):
                values = tuple(map(_plain_value, of))
            case Apply(_, values):
                pass
            case _:
                raise NotationError(f"{weight} cannot be averaged over")
        return self._over(values, Mul((weight, body)))

    def over_values(self, density: Term, body: Term) -> Term:
        """The sum or integral of the body over what this is a density of."""
        assert isinstance(density, Quantity)
        return self._over(tuple(map(_plain_value, density.of)), body)

    def _over(self, values: Items, found: Term) -> Term:
        for value in reversed(values):
            if isinstance(value, Indexed):
                found, value = _bound_as_symbol(found, value), Symbol(str(value))
            if isinstance(value, Run) and isinstance(value.body, Indexed):
                value = Vector(value.body.name)
            if not isinstance(value, Symbol | Vector):
                raise NotationError(f"{value} cannot be averaged over")
            found = self.total(found, value)
        return found

    def total(self, body: Term, value: Symbol | Vector, written: Term | None = None) -> Term:
        """The sum or integral over all values of a random variable.

        `written` is that variable, if the value's name does not show it, or else the author's term.
        """
        named = value_of(written) if isinstance(written, Random) else value
        arity = self.sorts.arity(self.sorts.stem(value.name)) if named == value else None
        if arity == 1 and "_" not in value.name:
            statement = self.model.statement(Random(self.sorts.stem(value.name), (Symbol("k"),)))
            if statement is None or not isinstance(run := statement.variable, Run):
                raise NotationError(f"a sum or integral over all of {value} is not supported")
            return SimplexIntegral(body, value.name, as_values(run.upper))
        if (
            isinstance(value, Vector)
            or (variable := self.variable_for(named, loosely=True)) is None
        ):
            raise NotationError(f"{value} is not random, so its sum or integral needs limits")
        family = self.model.family(key_of(variable))
        if not family:
            ends = self.sorts.integer_range(variable)
            kind = Sum if ends or isinstance(written, Sum) or self._is_summed(value) else Integral
            return kind(body, value, *map(as_values, ends or (MINUS_OO, OO)))
        law = family[-1].law
        if isinstance(written, Sum) and not laws.is_discrete(law):
            raise NotationError(f"{value} is continuous, so it takes an integral")
        ranges = {laws.limits(each.law) for each in family}
        is_fixed = len(ranges) == 1 and not any(
            isinstance(part, Random | Symbol)
            for end in min(ranges, key=repr)
            for part in end.walk()
        )
        ends = tuple(map(as_values, ranges.pop())) if is_fixed else (MINUS_OO, OO)  # type: ignore[assignment]
        return (Sum if laws.is_discrete(law) else Integral)(body, value, *ends)  # type: ignore[misc]

    def _is_summed(self, value: Term) -> bool:
        return any(isinstance(part, Sum) and part.variable == value for part in self.sorts.parts)

    def _split_runs(self, body: Term, bound: Symbol) -> Term:
        """Under a sum over `x_t`, the last of `x_{1:t}` is that variable."""
        if "_" not in bound.name or not isinstance(element := read(bound.name), Indexed):
            return body
        return arguments.with_element_bound(body, element, bound)

    def _entropy(self, call: Apply, kind: str) -> Term:
        first = call.args[0]
        is_of_density = (
            isinstance(first, Apply) or getattr(first, "name", "") in self.sorts.densities
        )
        if kind == "entropy" and is_of_density and not call.given and len(call.args) < 3:
            weight, *other = (
                self._weight(x, call) for x in (self._pair(call) if call.args[1:] else call.args)
            )
            logarithm = Function("log", (other[0] if other else weight,))
            return Shorthand("entropy", Neg(self._average(weight, logarithm)))
        if call.indices or "_" in call.name:
            raise NotationError(f"the subscript of {call} is not understood")
        if kind == "entropy":
            return self._settled(Entropy(self.variables(call.args), self.variables(call.given)))
        is_grouped = isinstance(first, Group)
        sides = [each.children for each in call.args] if is_grouped else [call.args, call.given]
        one, other_side = map(self.variables, sides)
        given = self.variables(call.given if is_grouped else ())
        return self._settled(Information((*one, *other_side), given, (), len(one)))

    def _generating(self, call: Apply, kind: str) -> Term:
        if len(call.indices) != 1 or len(call.args) != 1 or call.given:
            raise NotationError(f"{call} needs one subscript and one argument")
        variable, point = self.sorts.randomised(self(call.indices[0])), self(call.args[0])
        if not self.sorts.is_random(variable) or self.sorts.is_random(point):
            raise NotationError(f"{call} needs a random subscript, and a number as its argument")
        if kind == "cdf":
            return Shorthand("cdf", self._settled(Probability((variable <= point,))))
        if kind == "pgf":
            return Shorthand("pgf", self._settled(Expectation((Pow(point, variable),))))
        body = Function("exp", (Mul((point, variable)),))
        return Shorthand("mgf", self._settled(Expectation((body,))))

    def variable_for(self, value: Term, *, loosely: bool = False) -> Random | None:
        """The random variable of which this is the value: x of x or X, and `loosely` θ̂ of θ."""
        if (
            isinstance(value, Symbol)
            and "_" in value.name
            and name_of(value) not in self.sorts.names()
        ):
            value = element if isinstance(element := read(value.name), Indexed) else value
        if not isinstance(value, Symbol | Indexed):
            return None
        stem = self.sorts.stem(value.name) if loosely else value.name
        for text in (value.name, value.name.upper(), stem, stem.upper()):
            if Name(text, len(value.children)) in self.sorts.names():
                return Random(text, tuple(map(self, value.children)))
        return None

    def variables(self, written: Iterable[Term]) -> Items:
        """A list of random variables, without values."""

        def bare(item: Term) -> Term:
            if isinstance(item, Run):
                return replace(item, body=bare(item.body))
            if isinstance(item, Event):
                return item.variable
            if not isinstance(item, Outcome) or as_values(item.variable) != item.value:
                raise NotationError(f"expected a random variable, but got {item}")
            return item.variable

        return tuple(map(bare, self._items(written, is_given=False)))

    def _items(self, written: Iterable[Term], *, is_given: bool) -> Items:
        found = tuple(self._item(each, is_given) for each in written)
        variables = [each.variable for each in found if isinstance(each, Outcome)]
        if not self._are_plain(tuple(written)) or len(set(variables)) == len(variables):
            return found
        raise NotationError("a random variable stands twice in one list")

    def _item(self, item: Term, is_given: bool) -> Term:
        sorts = self.sorts
        match item:
            case Run():
                return replace(
                    item.map(lambda x: x if x == item.body else self(x)),
                    body=self._item(item.body, is_given),
                )
            case Random():
                return Outcome(item, value_of(item))
            case Outcome(variable, value):
                return Outcome(sorts.randomised(variable), self(value))
            case Symbol() if sorts.listed_by(item) is not None:
                return Outcome(Random(item.name), item)
            case Relation("=", left, right) if self._is_outcome(left, right):
                variable = sorts.randomised(self(left))
                return Outcome(variable, self(right))
            case _ if isinstance(item, Condition) or self._is_named_event(item):
                return sorts.randomised(self.event(item))
            case Symbol() | Indexed() if variable := self.variable_for(item):  # type: ignore[assignment]
                return Outcome(variable, item.map(self))
            case Symbol() | Indexed() | Vector():
                return self._named_item(item, is_given)
        if sorts.is_random(value := self(item)):
            return Outcome(sorts.randomised(value), value)
        raise NotationError(f"{item} is not random: say of which variable it is the value")

    def _is_outcome(self, left: Term, right: Term) -> bool:
        return self.sorts.is_random(left) and (left == right or not self.sorts.is_random(right))

    def _named_item(self, item: Symbol | Indexed | Vector, is_given: bool) -> Term:
        """A whole sequence, or a value with a mark, such as `θ'` or `\\hat{θ}`."""
        stem = self.sorts.stem(item.name)
        is_bound = any(
            isinstance(p, Sum | Integral) and p.variable == item for p in self.sorts.parts
        )
        may_be_marked = (
            is_given or is_bound or stem != item.name.rstrip("'^*") or not self.model.statements
        )
        for text in (item.name, item.name.upper(), *([stem] * may_be_marked)):
            arity = self.sorts.arity(text)
            if arity is not None and arity > len(item.children):
                whole = self.sorts.whole(replace(item, name=text), arity)
                return _outcomes(whole, item.name)
        if may_be_marked and (variable := self.variable_for(item, loosely=True)):
            return Outcome(variable, item)
        raise NotationError(rf"{item} is not random: declare it, as in {item} \text{{ random}}")

    def _is_named_event(self, item: Term) -> bool:
        match item:
            case Symbol(name) | Indexed(name):
                plain = re.sub(r"^\\bar\{(.*)\}$|'$", r"\1", name)
                return any(Name(x, len(item.children)) in self.sorts.events for x in (name, plain))
            case Pow(base, Symbol("c" | "C")):
                return self._is_named_event(base)
        return isinstance(item, Mul) and all(map(self._is_named_event, item.factors))

    def event(self, written: Term) -> Term:
        """A condition in which names of events may stand."""
        match written:
            case And() | Or() | Not():
                return written.map(self.event)
            case Event():
                return written
            case Condition():
                return written.map(self)
            case _ if not self._is_named_event(written):
                raise NotationError(rf"{written} is no event: declare it, as in A \text{{ event}}")
            case Pow(base):
                return Not(self.event(base))
            case Mul(factors):
                return And(tuple(map(self.event, factors)))
        assert isinstance(written, Symbol | Indexed)
        if name_of(written) not in self.sorts.events:
            plain = re.sub(r"^\\bar\{(.*)\}$|'$", r"\1", written.name)
            return Not(self.event(replace(written, name=plain)))
        return Event(Random(written.name, written.children))

    def _given(self, written: Iterable[Term]) -> tuple[Items, tuple[Setting, ...]]:
        """What is conditioned on, and the parameters that are named with it."""
        given, settings = [], []
        for each in written:
            if (setting := self._setting(each)) is None:
                given.append(each)
            elif setting not in settings:
                settings.append(setting)
        if len({(each.name, each.rank) for each in settings}) < len(settings):
            raise NotationError("a parameter is given two values")
        return self._items(given, is_given=True), tuple(settings)

    def _setting(self, item: Term) -> Setting | None:
        named, value = (
            item.children if isinstance(item, Relation) and item.op == "=" else (item, item)
        )
        if named == value and isinstance(named, Pow) and named.exponent == TWO:
            named = value = named.base
        (leaf,) = leaves_of(named)
        if not isinstance(leaf, Symbol | Indexed | Vector) or self._is_named_event(leaf):
            return None
        stem = self.sorts.stem(leaf.name)
        is_random = any(
            self.sorts.arity(x) is not None for x in (leaf.name, stem, leaf.name.upper())
        )
        if is_random or self.sorts.listed_by(leaf) or self.variable_for(leaf):
            return None
        parameters = self.model.parameters(self.sorts.random)
        known = sorted(n for n in parameters if n.text == leaf.name) or sorted(
            n for n in parameters if n.text == stem
        )
        if not known and self.model.statements and self.sorts.random <= self.sorts.with_laws():
            raise NotationError(f"{leaf} is neither a variable nor a parameter of the model")
        name = known[0] if known else Name(stem, 0)
        if not name.arity:
            is_bold = isinstance(value, Vector)
            return Setting(name.text, 0, Symbol(leaf.name) if is_bold else self(value), True)
        is_element = isinstance(named, Indexed)
        if named != value or (
            is_element and (leaf.name != name.text or free_names(And(leaf.children)))
        ):
            raise NotationError(f"give all of {name.text} one value, as a sequence")
        return replace(own_setting(name, leaf.name), is_shown=not is_element)

    @cached_property
    def _free_parameters(self) -> set[Name]:
        """The parameters that densities of variables with no law are given."""
        found = {
            Name(each.name, each.rank)
            for part in self.sorts.parts
            if isinstance(part, Density) and part.law == "p"
            for each in part.settings
        }
        for call in (p for p in self.sorts.parts if isinstance(p, Apply) and p.name == "p"):
            written = self._with_subscripts_inside(call).given
            found |= {Name(s.name, s.rank) for s in map(self._setting, written) if s}
        return found

    def _again(self, quantity: Quantity) -> Term:
        """Its body may hold a name that has been declared random since, or been put there."""
        if isinstance(quantity, Expectation | Covariance):
            quantity = replace(
                quantity, of=tuple(self.sorts.randomised(self(x)) for x in quantity.of)
            )
        elif isinstance(quantity, Probability):
            quantity = replace(quantity, of=self._items(quantity.of, is_given=False))
        return self._settled(quantity)

    def _settled(self, quantity: Quantity) -> Term:
        """The quantity with a setting for each parameter on which it may depend."""
        if isinstance(quantity, Density) and quantity.law != "p":
            return quantity
        names = set(self._variables_in((*quantity.of, *quantity.given)))
        wanted = self.model.parameters(names)
        if any(
            not self.model.has_law(Random(n.text, (OO,) * n.arity))
            for n in self.model.ancestors(names)
        ):
            wanted |= self._free_parameters
        missing = wanted - {Name(each.name, each.rank) for each in quantity.settings}
        return replace(quantity, settings=(*quantity.settings, *map(own_setting, sorted(missing))))

    def _variables_in(self, terms: Sequence[Term]) -> Iterator[Name]:
        for part in (part for term in terms for part in term.walk()):
            if isinstance(part, Random):
                meant = self.sorts.listed_by(value_of(part)) or self.sorts.written_out(part)
                yield from {
                    key_of(p) for p in self.sorts.randomised(meant).walk() if isinstance(p, Random)
                }
            elif isinstance(part, Apply):
                yield from free_names(self.sorts.written_out(part)) & self.sorts.random


def _plain_value(item: Term) -> Term:
    if isinstance(item, Run):
        return replace(item, body=_plain_value(item.body))
    return item.value if isinstance(item, Outcome) else item


def _outcomes(whole: Term, value_name: str) -> Term:
    if isinstance(whole, Run):
        return replace(whole, body=_outcomes(whole.body, value_name))
    assert isinstance(whole, Indexed)
    return Outcome(Random(whole.name, whole.indices), Indexed(value_name, whole.indices))


def _bound_as_symbol(term: Term, element: Indexed) -> Term:
    if term == element:
        return Symbol(str(element))
    return term.map(lambda child: _bound_as_symbol(child, element))
