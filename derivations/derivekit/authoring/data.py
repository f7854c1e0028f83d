"""Numbers for a result's variables, held to the assumptions that it was derived under."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import ceil, floor
from typing import Any

from derivekit.authoring.having_values import conditions_for_values
from derivekit.authoring.known import Known
from derivekit.authoring.naming import variable_named
from derivekit.authoring.possible_values import conditions_on_tallies, ranges_of_moments
from derivekit.authoring.tables import as_number, cells, lookup
from derivekit.errors import InputError
from derivekit.notation.abbreviations import Abbreviations, leaves
from derivekit.notation.tidy import tidy
from derivekit_verify import exact, numeric
from derivekit_verify.conventions import integer_conventions
from derivekit_verify.core.binding import (
    Name,
    SubstitutionError,
    conjuncts,
    depends_on,
    free_names,
    name_of,
    quantifiers,
    substitute,
)
from derivekit_verify.core.claims import Definition
from derivekit_verify.core.declarations import is_declaration
from derivekit_verify.core.definitions import unfold_once
from derivekit_verify.core.probability import Random, Setting, has_quantity
from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    ZERO,
    Add,
    And,
    Apply,
    Binder,
    Defined,
    Derivative,
    Extreme,
    ForAll,
    Function,
    Indexed,
    Indicator,
    IntegerIn,
    Mul,
    Number,
    Pow,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
    as_term,
    for_every,
    times,
    total,
)
from derivekit_verify.probability.posing import written_out_probability
from derivekit_verify.problem import pose
from derivekit_verify.verdicts import Held, Proof

Table = dict[tuple[int, ...], Term]
LARGEST_TABLE = 2000
# Checking a sum over a table that is looked up costs the square of its length.
_LONGEST_KEPT_WHOLE = 12
_MOST_BITS = 2000


class Data:
    def __init__(self, result: Known, given: Mapping[Any, Any]) -> None:
        self._about = (result.statement, *result.hypotheses)
        self._scalars: dict[Term, Term] = {}
        self._tables: dict[Name, Table] = {}
        self._lists: dict[Name, Any] = {}
        for key, value in given.items():
            self._take(key, value)
        definitions = [each for each in result.hypotheses if isinstance(each, Definition)]
        kept = [each for each in definitions if not self._is_given(each.head)]
        self._names = Abbreviations(kept)
        self._infer_sizes()
        self._values: dict[Term, Term] = {}
        self._unsettled = Abbreviations(kept)
        self._work_out_names()
        overridden = (Relation("=", *d.parts[:2]) for d in definitions if self._is_given(d.head))
        conditions = [
            each
            for each in _in_scalars(result.statement, result.hypotheses)
            if not isinstance(each, Definition)
        ]
        claims = (result.statement, *(step.claim for step in result.steps))
        conditions += dict.fromkeys(fact for claim in claims for fact in integer_conventions(claim))
        conditions += (each for each in overridden if isinstance(each.left, Symbol))
        replaced = (each for each in definitions if self._is_given(each.head))
        tallies = [x for each in replaced for x in conditions_on_tallies(each, conditions)]
        conditions += filter(self.fixes, tallies)
        for_values = [x for x in conditions_for_values(claims, kept) if not has_quantity(x)]
        for condition in (*conditions, *for_values):
            self._require(condition)
        values = (*self._scalars.values(), *(v for t in self._tables.values() for v in t.values()))
        self.has_decimals = any(
            isinstance(p, Number) and p.places for v in values for p in v.walk()
        )
        left_open = [each for each in conditions if not self.fixes(each)]
        self._left_open = [*left_open, *(each for each in for_values if not self.fixes(each))]
        self.open_conditions = tuple(map(self.put_into, left_open))
        is_narrowed = self.open_conditions != tuple(map(self._unfolded, left_open))
        if is_narrowed and not _can_hold(self.open_conditions):
            assumed = ", ".join(map(str, left_open))
            raise InputError(
                f"the result assumes {assumed}, and nothing fits that with these values"
            )

    def _take(self, key: Any, value: Any) -> None:
        is_table = hasattr(value, "__len__") and not isinstance(value, str)
        quantified = [p.variable for p in self._about[0].walk() if isinstance(p, ForAll)]
        variable = variable_named(key, (*self._about, *quantified), is_table)
        if not is_table:
            self._scalars[variable] = as_number(value)
            return
        table = dict(cells(value))
        if not 0 < len(table) <= LARGEST_TABLE:
            raise InputError(f"{key} needs 1 to {LARGEST_TABLE} values, but has {len(table)}")
        shape = [range(1, size + 1) for size in max(table)]
        if set(table) != set(product(*shape)):
            raise InputError(f"the rows of {key} must all be equally long")
        name = Name(name_of(variable).text, len(shape))
        if not any(name in free_names(each) for each in self._about):
            raise InputError(
                f"{variable} has {len(variable.children)} subscripts, but {key} does not"
            )
        self._tables[name] = table
        self._lists[name] = list(value)

    def _is_given(self, head: Term) -> bool:
        return head in self._scalars or (
            isinstance(head, Indexed) and name_of(head) in self._tables
        )

    def _work_out_names(self) -> None:
        """In order, so that a long chain of names is never written out."""
        varied = (p.children[1] for t in self._about for p in t.walk() if _is_calculus(p))
        if any(each in self._scalars for each in varied):
            return
        for each in self._names.in_order(*self._about):
            earlier = (d for part in leaves(each.body) for d in self._unsettled.of(part))
            if not _is_a_number(each) or any(map(_is_a_number, earlier)):
                continue
            with suppress(InputError, SubstitutionError):
                value = self.number(self.put_into(each.body)) if self.fixes(each.body) else None
                if isinstance(value, Fraction) and _bits(value) < _MOST_BITS:
                    self._values[each.head] = as_term(value)
                    self._unsettled.remove(each)

    def named_values(self, term: Term) -> list[Term]:
        """The names behind a term that are worth a fraction, each after those that it uses."""
        return [each.head for each in self._names.in_order(term) if each.head in self._values]

    def provisos(self) -> list[Term]:
        """The conditions that the data leave open, with the data put in."""
        return [tidy(self.put_into(each, longest=0)) for each in self._left_open]

    def _infer_sizes(self) -> None:
        """A sum from 1 to K over a sequence that was given makes K its length."""
        # The t of a running total `c_t = Σ_{m ≤ t} x_m` is any index, and not a length.
        running = {v for d in self._about if isinstance(d, Definition) for v in d.variables}
        for part in (part for term in self._about for part in term.walk()):
            if isinstance(part, Sum | Product | Extreme | ForAll) and part.lower == ONE:
                is_open = isinstance(part.upper, Symbol) and self.meaning(part.upper) == part.upper
                is_open = is_open and part.upper not in running
                for size in self._extents(part.variable, part.body) if is_open else ():
                    stated = self._scalars.setdefault(part.upper, as_term(size))
                    if stated != as_term(size):
                        raise InputError(f"{part.upper} cannot be both {stated} and {size}")

    def _extents(self, index: Term, term: Term) -> Iterator[int]:
        """How many values were given for each sequence that this index is a subscript of."""
        for part in term.walk():
            if (
                isinstance(part, Indexed)
                and name_of(part) in self._tables
                and index in part.indices
            ):
                yield max(self._tables[name_of(part)])[part.indices.index(index)]

    def _require(self, condition: Term) -> None:
        if not self.fixes(condition):
            return
        if isinstance(condition, ForAll):
            for value in self._range(condition) or ():
                self._require(substitute(condition.body, {condition.variable: as_term(value)}))
        elif isinstance(condition, Defined):
            _require_a_value(condition.term, self.put_into(condition.term))
        elif not self.number(Indicator(self.spelt_out(self._unfolded(condition)))):
            shown = self.spelt_out(self._unfolded(condition))
            raise InputError(f"the result assumes {condition}, but these values make that {shown}")

    def _range(self, binder: Sum | Product | Extreme | ForAll) -> range | None:
        if binder.lower == MINUS_OO:
            size = min(self._extents(binder.variable, self._unfolded(binder.body)), default=0)
            return range(1, size + 1) if size else None
        ends = [self.put_into(end) for end in (binder.lower, binder.upper)]
        if any(map(free_names, ends)) or any(p.parts == ("oo",) for e in ends for p in e.walk()):
            return None
        return range(int(self.number(ends[0])), int(self.number(ends[1])) + 1)

    def length(self, binder: Sum | Product | Extreme) -> int:
        """The number of terms, if the data fix it and it is small enough to write out, or 0."""
        size = len(self._range(binder) or ())
        return size if size <= LARGEST_TABLE else 0

    def _bodies(self, binder: Sum | Product | Extreme) -> Iterator[Term]:
        for value in self._range(binder) or ():
            yield substitute(binder.body, {binder.variable: as_term(value)})

    def meaning(self, term: Term) -> Term:
        """What a defined name stands for. Any other term stands for itself."""
        body = unfold_once(term, self._names.of(term))
        return term if body is None else body

    def _unfolded(self, term: Term) -> Term:
        def unfold(part: Term) -> Term:
            meaning = self._values.get(part) or self.meaning(part)
            return part.map(unfold) if meaning == part else unfold(meaning)

        self._unsettled.refuse_too_long(term)
        return unfold(term)

    def fixes(self, term: Term) -> bool:
        """Whether the data leave no variable of the term open."""
        return free_names(self._unfolded(term)) <= {*self._tables, *map(name_of, self._scalars)}

    def put_into(self, term: Term, longest: int = _LONGEST_KEPT_WHOLE) -> Term:
        """The general term, with each sequence replaced by a choice among its values."""
        return self._looked_up(substitute(self._unfolded(term), self._scalars), longest)

    def _looked_up(self, term: Term, longest: int) -> Term:
        if isinstance(term, Sum | Product | Extreme) and self._is_written_out(term, longest):
            return _joined(
                term, tuple(self._looked_up(each, longest) for each in self._bodies(term))
            )
        term = term.map(lambda child: self._looked_up(child, longest))
        if isinstance(term, Indexed) and name_of(term) in self._lists:
            if not any(map(free_names, term.indices)):
                return self._cell(Indexed(term.name, tuple(map(self._index, term.indices))))
            return lookup(self._lists[name_of(term)], term.indices)
        return term

    def _is_written_out(self, binder: Sum | Product | Extreme, longest: int) -> bool:
        """So is a short one whose index sets the length of a sum inside, which may be long."""
        ends = (each.upper for each in binder.body.walk() if isinstance(each, Sum | Product))
        sets_a_length = any(depends_on(each, binder.variable) for each in ends)
        return self.length(binder) > (0 if sets_a_length else longest)

    def spelt_out(self, term: Term, quantity: Callable[[Term], Term | None] | None = None) -> Term:
        """The term as one would fill it in on paper. `quantity` may supply a part's value."""

        def spell(part: Term) -> Term:
            if quantity and (value := quantity(part)) is not None:
                return value
            if self.meaning(part) != part:
                return spell(self.meaning(part))
            match part:
                case Indexed(name, indices):
                    element = Indexed(name, tuple(self._index(spell(each)) for each in indices))
                    return self._cell(element)
                case Sum() | Product() if self._range(part) == range(0):
                    return _joined(part, ())
                case Sum() | Product() | Extreme() if self.length(part):
                    return _joined(part, tuple(map(spell, self._bodies(part))))
                case Indicator() if self.fixes(part):
                    return as_term(self.number(part.map(spell)))
                case Mul(factors) if any(map(self._is_switched, factors)):
                    kept = (x for x in factors if not self._is_switched(x) or self._power(x))
                    return times(
                        *(spell(x.children[0] if self._is_switched(x) else x) for x in kept)
                    )
            if isinstance(part, Binder | Derivative):
                return self.put_into(part, longest=0)
            return self._scalars.get(part) or part.map(spell)

        return spell(term)

    def _is_switched(self, factor: Term) -> bool:
        """As `μ^{x_n}` is by data that are 0 or 1: on paper it is either there or left out."""
        if not isinstance(factor, Pow) or not self.fixes(factor.exponent):
            return False
        tables = [self._tables.get(name, {}) for name in free_names(factor.exponent) if name.arity]
        is_binary = all(each and set(each.values()) <= {ZERO, ONE} for each in tables)
        return bool(tables) and is_binary and self._power(factor) in (0, 1)

    def _power(self, factor: Term) -> Any:
        return self.number(self.put_into(factor.children[1]))

    def _index(self, term: Term) -> Term:
        return term if isinstance(term, Number) or free_names(term) else as_term(self.number(term))

    def _cell(self, element: Indexed) -> Term:
        table = self._tables.get(name_of(element))
        if table is None:
            return element
        place = tuple(int(i.value) if isinstance(i, Number) else 0 for i in element.indices)
        if place not in table:
            raise InputError(f"the result needs {element}, which is not among the values given")
        return table[place]

    def label(self, term: Term) -> Term:
        """The left side, with the single numbers put in and its names kept."""
        if isinstance(term, Setting) and not term.is_shown:
            return term
        if isinstance(term, Binder) or any(isinstance(part, Derivative) for part in term.walk()):
            with suppress(SubstitutionError):
                return substitute(term, self._scalars)
            return term
        filled = self._scalars.get(term) or term.map(self.label)
        return tidy(filled) if isinstance(filled, Indexed | Random) else filled

    def free_indices(self, equation: Term) -> dict[Term, range]:
        """The subscripts that were not given, each with the values that it can take."""
        ranges: dict[Term, range] = {}
        limits = [each for each in self._about if isinstance(each, IntegerIn)]
        stated_for, equation = quantifiers(equation)
        limits += [IntegerIn(*each.parts[1:]) for each in stated_for]
        subscripts = (i for p in equation.walk() if isinstance(p, Indexed) for i in p.indices)
        for index in dict.fromkeys(subscripts):
            if isinstance(index, Symbol) and name_of(index) in free_names(equation):
                stated = (
                    ForAll(equation, index, *each.parts[1:])
                    for each in limits
                    if each.term == index
                )
                values = self._range(next(stated, for_every(index, equation)))
                if values and index not in self._scalars:
                    ranges[index] = values
        return ranges

    def instances(self, equation: Term) -> Iterator[Relation]:
        """The equation at each value of its free subscripts."""
        ranges = self.free_indices(equation)
        stated_for, equation = quantifiers(equation)
        for each in stated_for:
            if each.variable in self._scalars:
                self._require(IntegerIn(*each.parts[1:]))
        for values in product(*ranges.values()):
            chosen = dict(zip(ranges, map(as_term, values), strict=True))
            for condition in self._left_open:
                if any(depends_on(condition, index) for index in chosen):
                    self._require(substitute(condition, chosen))
            instance = substitute(equation, chosen)
            assert isinstance(instance, Relation)
            yield instance

    @staticmethod
    @lru_cache(maxsize=4096)
    def number(term: Term) -> Any:
        try:
            return numeric.evaluate(term)
        except (ArithmeticError, ValueError) as error:
            raise InputError(f"{term} has no value: {error}") from error


@lru_cache(maxsize=64)
def _in_scalars(statement: Term, hypotheses: tuple[Term, ...]) -> Sequence[Term]:
    """The hypotheses, with a model standing for the supports and ranges of its laws."""
    if not any(map(is_declaration, hypotheses)):
        return hypotheses
    stated = [part for each in hypotheses for part in conjuncts(each)]
    conditions = written_out_probability(statement, stated).conditions
    ranges = [x for each in conditions for x in ranges_of_moments(each)]
    return [*(each for each in conditions if not has_quantity(each)), *ranges]


def _is_a_number(definition: Definition) -> bool:
    """Rather than a function, or a whole sequence."""
    return not (definition.variables or isinstance(definition.head, Apply))


def _bits(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _is_calculus(term: Term) -> bool:
    is_discrete = isinstance(term, Sum | Product | Extreme | ForAll)
    return isinstance(term, Binder | Derivative) and not is_discrete


def _require_a_value(general: Term, closed: Term) -> None:
    try:
        numeric.evaluate(closed)
    except numeric.EvaluationError as error:
        if not isinstance(exact.prove(pose(Defined(closed), ())), Proof):
            raise InputError(
                f"the result assumes that {general} has a value, but with these values {error}"
            ) from error


@lru_cache(maxsize=256)
def _can_hold(conditions: tuple[Term, ...]) -> bool:
    """Whether the variables that the data leave open have values that meet the conditions."""
    if any(all(map(_can_hold, shares)) for shares in _even_shares(conditions)):
        return True
    return isinstance(numeric.sample(pose(And(conditions), conditions)), Held)


def _even_shares(conditions: tuple[Term, ...]) -> Iterator[list[tuple[Term, ...]]]:
    """Sampling seldom hits a long total. 100 values can add up to 37 if each may be 0 or 1."""
    for stated in conditions:
        match stated:
            case Relation("=", Number(whole), Add((Indexed(name, (_,)), *rest))) if (
                whole.denominator == 1 and all(each.parts[:1] == (name,) for each in rest)
            ):
                share, every = whole / (len(rest) + 1), Indexed(name, (Symbol("#n"),))
                yield [
                    tuple(substitute(c, {every: as_term(value)}) for c in conditions if c != stated)
                    for value in (floor(share), ceil(share))
                ]


def _joined(binder: Term, parts: tuple[Term, ...]) -> Term:
    if isinstance(binder, Extreme):
        return Function(binder.kind, parts) if len(parts) > 1 else parts[0]
    return total(*parts) if isinstance(binder, Sum) else times(*parts)
