"""Abstract steps in p(a | b), E, Var and Cov, worked out for one random finite distribution."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from derivekit_verify.core.terms import (
    MINUS_OO,
    OO,
    And,
    Apply,
    At,
    Binder,
    Condition,
    Derivative,
    Indexed,
    Indicator,
    Integral,
    Number,
    Or,
    Pow,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
    as_term,
    node,
)
from derivekit_verify.notes import vocabulary as names
from derivekit_verify.notes.folding import Value, added, folded, multiplied
from derivekit_verify.notes.goals import NoReading
from derivekit_verify.notes.joint import MOST_OUTCOMES, Joint, Key, Outcome
from derivekit_verify.notes.moments import information, moment
from derivekit_verify.notes.notation import is_unstated

Values = Mapping[Term, Fraction]

_MOST_WORK = 40_000
_COMPARE: dict[str, Callable[[Fraction, Fraction], bool]] = {
    "=": Fraction.__eq__,
    "<": Fraction.__lt__,
    "<=": Fraction.__le__,
    ">": Fraction.__gt__,
    ">=": Fraction.__ge__,
    "!=": lambda a, b: a != b,
}


class _Restart(Exception):
    """One more letter has been given its values, so what was worked out is stale."""


@dataclass
class World:
    """A joint distribution over whichever variables the terms turn out to mention.

    A variable and its values go by one letter: `x` in `p(x)` is a value of X. Letters that size
    a sum become `size`, and other letters stay as they are.
    """

    is_random: Callable[[Term], bool]
    joint: Joint
    size: int
    values: tuple[int, ...]
    fixed: dict[Term, Fraction] = field(default_factory=dict)
    _known: dict[object, Value] = field(default_factory=dict)
    _work: int = 0

    def evaluate(self, terms: tuple[Term, ...]) -> list[Term]:
        while True:
            try:
                self._note_ranges(terms)
                return [as_term(self._value(term, {}, None)) for term in terms]
            except _Restart:
                self._known = {}
            except (ZeroDivisionError, OverflowError):
                raise NoReading from None

    def __str__(self) -> str:
        return str(self.joint) + "".join(f", {name} = {at}" for name, at in self.fixed.items())

    def _note_ranges(self, terms: tuple[Term, ...]) -> None:
        """A sum from 0 to n over p(x) says which values X takes, and so does P(X = 0)."""
        for part in (part for term in terms for part in term.walk()):
            if isinstance(part, Sum) and not is_unstated(part) and not _is_infinite(part):
                outcomes = (p for p in part.body.walk() if names.is_density(p))
                if any(part.variable in each.children for each in outcomes):
                    self.joint.add((part.variable.name.lower(), ()), tuple(self._range(part, {})))
        named: dict[Key, set[Fraction]] = {}
        for part in (part for term in terms for part in term.walk()):
            match part:
                case Relation("=", Symbol(name) as variable, Number(value)) if self.is_random(
                    variable
                ):
                    named.setdefault((name.lower(), ()), {Fraction(self.values[1])}).add(value)
        for key, values in named.items():
            self.joint.add(key, tuple(sorted({*values, Fraction(self.values[2])})))

    def _key(self, variable: Term, bound: Values, is_event: bool = False) -> Key:
        if not isinstance(variable, Symbol | Indexed):
            raise NoReading
        key = (
            variable.name.lower(),
            tuple(self._integer(index, bound) for index in variable.children),
        )
        if key not in self.joint.supports:
            values = self.values[:2] if key[1] or len(self.joint.supports) > 1 else self.values
            self.joint.add(key, tuple(map(Fraction, (0, 1) if is_event else values)))
            raise _Restart
        return key

    def _integer(self, term: Term, bound: Values) -> Fraction:
        for part in term.walk():
            if isinstance(part, Symbol) and part not in bound and part not in self.fixed:
                self.fixed[part] = Fraction({"i": 1, "j": 2}.get(part.name, self.size))
                raise _Restart
        return self._number(term, bound, None)

    def _number(self, term: Term, bound: Values, outcome: Outcome | None) -> Fraction:
        value = self._value(term, bound, outcome)
        if not isinstance(value, Fraction):
            raise NoReading
        return value

    def _range(self, term: Sum | Product, bound: Values) -> Iterator[Fraction]:
        lower, upper = (int(self._integer(end, bound)) for end in (term.lower, term.upper))
        if upper - lower > MOST_OUTCOMES:
            raise NoReading
        return map(Fraction, range(lower, upper + 1))

    def _value(self, term: Term, bound: Values, outcome: Outcome | None) -> Value:
        self._work += 1
        if self._work > _MOST_WORK:
            raise NoReading
        match term:
            case Number(value):
                return value
            case Symbol() | Indexed():
                return self._variable(term, bound, outcome)
            case Apply():
                return self._applied(term, bound, outcome)
            case Indicator(condition):
                return Fraction(self._holds(condition, bound, outcome))
            case Sum() | Product() | Integral() if (
                points := self._points(term, bound)
            ) is not None:
                parts = [
                    self._value(term.body, {**bound, term.variable: at}, outcome) for at in points
                ]
                return multiplied(parts) if isinstance(term, Product) else added(parts)
            case At(body, variable, Number(value)) if not isinstance(body, Derivative):
                return self._value(body, {**bound, variable: value}, outcome)
            case Binder() | Derivative():
                own = term.children[1]
                if own in self.fixed or any(
                    names.is_density(p) and own in p.walk() for p in term.walk()
                ):
                    raise NoReading
                return term.map(
                    lambda t: t if t == own else as_term(self._value(t, bound, outcome))
                )
            case Condition():
                raise NoReading
        return folded(term, [self._value(child, bound, outcome) for child in term.children])

    def _points(self, term: Sum | Product | Integral, bound: Values) -> list[Fraction] | None:
        if not (is_unstated(term) or _is_infinite(term)):
            return None if isinstance(term, Integral) else list(self._range(term, bound))
        subscript = any(isinstance(p, Indexed) and term.variable in p.indices for p in term.walk())
        if subscript and not isinstance(term, Integral):
            return [Fraction(index) for index in range(1, self.size + 1)]
        if not any(map(names.is_density, term.body.walk())):
            raise NoReading
        return list(self.joint.supports[self._key(term.variable, bound)])

    def _variable(self, term: Symbol | Indexed, bound: Values, outcome: Outcome | None) -> Value:
        if term in bound or term in self.fixed:
            return bound[term] if term in bound else self.fixed[term]
        if self.is_random(term):
            key = self._key(term, bound)
            return self.joint.supports[key][-1] if outcome is None else outcome[key]
        if isinstance(term, Symbol):
            return term
        return Indexed(term.name, tuple(as_term(self._integer(i, bound)) for i in term.indices))

    def _applied(self, term: Apply, bound: Values, outcome: Outcome | None) -> Value:
        if term.name in names.MOMENTS and term.name != names.MEAN:
            if term.indices:
                raise NoReading
            return self._value(moment(term.name, term.args, term.given), bound, outcome)
        if term.name in names.INFORMATIONS:
            inside, measure = information(term, self.is_random)
            return self._mean(inside, (), bound, measure)
        if term.name == names.MEAN and len(term.args) == 1:
            under = "".join(str(index)[0] for index in term.indices) or "p"
            if under not in ("p", "q"):
                raise NoReading
            given = self._conditions(term.given, (), bound, outcome)
            return self._mean(term.args[0], given, bound, under)
        if term.name == "F" and len(term.indices) == len(term.args) == 1:
            term = Apply("P", (term.indices[0] <= term.args[0],))
        if not names.is_density(term):
            if names.is_operator(term):
                raise NoReading
            return replace(
                term, args=tuple(as_term(self._value(a, bound, outcome)) for a in term.args)
            )
        named = (
            term.indices
            if len(term.indices) == len((*term.args, *term.given))
            and all(str(i).lower()[0] in "rstuvwxyz\\" for i in term.indices)
            else ()
        )
        measure = term.name.lower().replace("f", "p") + ("" if named else str(term.indices or ""))
        event = self._conditions(term.args, named, bound, outcome)
        given = self._conditions(term.given, named[len(term.args) :], bound, outcome)
        return self._mean(Indicator(And(event)), given, bound, measure)

    def _conditions(
        self,
        stated: tuple[Term, ...],
        named: tuple[Term, ...],
        bound: Values,
        outcome: Outcome | None,
    ) -> tuple[Term, ...]:
        """Each argument of a probability as a condition on the variables of the distribution."""
        found: list[Term] = []
        for place, each in enumerate(stated):
            if isinstance(each, Condition):
                found.append(self._stated(each, bound))
            elif not named and (event := names.event_named(each)):
                found.append(_Is(self._key(event[0], bound, is_event=True), Fraction(event[1])))
            else:
                key = self._key(named[place] if named else _variable_of(each), bound)
                for part in each.walk() if not isinstance(each, Indexed) else ():
                    if isinstance(part, Symbol) and not self.is_random(part):
                        support = self.joint.supports[key]
                        self._fix(part, bound, support[-1], support[0] if named else support[-1])
                if isinstance(each, Indexed) and not self.is_random(each):
                    found.append(_Is(key, self.joint.supports[key][-1]))
                else:
                    found.append(_Is(key, self._number(each, bound, outcome)))
        return tuple(found)

    def _fix(self, symbol: Symbol, bound: Values, value: Fraction, spare: Fraction) -> None:
        if symbol not in bound and symbol not in self.fixed:
            # Two letters with one value would pass for each other.
            is_taken = list(self.fixed.values()).count(value) > len(self.fixed) / 2
            self.fixed[symbol] = spare if is_taken else value
            raise _Restart

    def _stated(self, condition: Term, bound: Values) -> Term:
        if isinstance(condition, And | Or):
            return condition.map(lambda each: self._stated(each, bound))
        if not isinstance(condition, Relation):
            raise NoReading
        left = condition.left
        if names.event_named(left) and isinstance(condition.right, Number):
            return _Is(
                self._key(left, bound, is_event=True),
                Fraction((condition.op == "=") == bool(condition.right.value)),
            )
        letters = [part for part in condition.walk() if isinstance(part, Symbol | Indexed)]
        if letters and not any(map(self.is_random, letters)):
            raise NoReading
        for part in letters:
            if isinstance(part, Symbol) and not self.is_random(part) and part.name not in "ij":
                self._fix(part, bound, Fraction(self.values[1]), Fraction(self.values[0]))
        return condition

    def _holds(self, condition: Term, bound: Values, outcome: Outcome | None) -> bool:
        if isinstance(condition, And | Or):
            results = [self._holds(each, bound, outcome) for each in condition.conditions]
            return all(results) if isinstance(condition, And) else any(results)
        if isinstance(condition, _Is) and outcome is not None:
            return outcome[condition.key] == condition.value
        if not isinstance(condition, Relation) or condition.op not in _COMPARE:
            raise NoReading
        left, right = (self._number(side, bound, outcome) for side in condition.children)
        return _COMPARE[condition.op](left, right)

    def _mean(self, term: Term, given: tuple[Term, ...], bound: Values, measure: str) -> Value:
        inside = set(term.walk()).union(*(each.walk() for each in given))
        memo = term, given, measure, tuple(item for item in bound.items() if item[0] in inside)
        if memo not in self._known:
            rows = [
                (o, w) for o, w in self.joint.table(measure) if self._holds(And(given), bound, o)
            ]
            mass = sum(weight for _, weight in rows)
            weights: dict[Value, Fraction] = {}
            for outcome, weight in rows:
                value = self._value(term, bound, outcome)
                weights[value] = weights.get(value, 0) + weight / mass
            if not rows:
                raise NoReading
            self._known[memo] = added(
                [multiplied([weight, value]) for value, weight in weights.items()]
            )
        return self._known[memo]


@node
class _Is(Condition):
    key: Key
    value: Fraction


def _variable_of(value: Term) -> Term:
    """The variable whose value this is: X for a bare number, as in p(0)."""
    if isinstance(value, Number):
        return Symbol("x")
    return value.base if isinstance(value, Pow) else value


def _is_infinite(term: Sum | Product | Integral) -> bool:
    return (term.lower, term.upper) == (MINUS_OO, OO)
