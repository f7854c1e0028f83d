"""Assumptions with their names given sorts: the model, and what else is said of its variables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from derivekit_verify.catalogue.distributions import DISTRIBUTIONS
from derivekit_verify.core.binding import (
    conjuncts,
    free_names,
    fresh_symbol,
    name_of,
    quantifiers,
    substitute,
)
from derivekit_verify.core.claims import Definition
from derivekit_verify.core.declarations import (
    Copies,
    Declaration,
    Distributed,
    Group,
    Independent,
    IsRandom,
    Surely,
)
from derivekit_verify.core.definitions import unfold_once
from derivekit_verify.core.inference import NotationError, key_of, kind_of
from derivekit_verify.core.offsets import offset, simplified_offsets
from derivekit_verify.core.probability import (
    Density,
    Event,
    Law,
    Outcome,
    OwnLaw,
    Parameter,
    Quantity,
    Random,
    Run,
    free_randoms,
    has_quantity,
    is_random,
    leaves_of,
    value_of,
)
from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    And,
    Apply,
    Cases,
    Condition,
    Derivative,
    ForAll,
    Indexed,
    IntegerIn,
    Integral,
    Number,
    Relation,
    Sum,
    Symbol,
    Term,
    Vector,
    any_indices,
    for_all_of,
    for_every,
    times,
)
from derivekit_verify.latex.assumptions import free_subscripts
from derivekit_verify.probability import arguments, laws
from derivekit_verify.probability.elaboration import Elaborator
from derivekit_verify.probability.model import Model, parents, subject
from derivekit_verify.probability.sorts import Sorts, as_values

_X = Symbol("#value")


class Statements:
    """`elaborate` gives terms their sorts under the assumptions, and `typed` an assumption."""

    def __init__(self, assumptions: Sequence[Term], claims: Sequence[Term] = ()) -> None:
        stated = [part for each in assumptions for part in conjuncts(each)]
        self.sorts = sorts = Sorts(stated, claims)
        self.elaborate = Elaborator(sorts, Model(()))
        named = [
            each
            for each in sorts.definitions
            if not isinstance(each.body, Group) and not sorts.has_meaning(each.head)
        ]
        self._note_derived([each for each in named if not self._has_probability(each.body)])
        self._laws = {each: found for each in stated if (found := self._law_in(each)) is not None}
        self.laws = _merged(list(self._laws.values()))
        sorts.statements = [_core(each) for each in self.laws]
        self.model = Model(self.laws)
        _refuse_unsound(self.model, self.laws)
        self.elaborate = Elaborator(sorts, self.model)
        self._note_derived(named)

    def statement_for(self, item: Term) -> Distributed | None:
        """The statement about just this variable or vector, or about an outcome of it."""
        (leaf,) = leaves_of(item)
        variable = leaf.variable if isinstance(leaf, Outcome) else leaf
        found = (
            self.model.statement(variable, renamed=False) if isinstance(variable, Random) else None
        )
        is_whole = found is not None and isinstance(found.variable, Run) == isinstance(item, Run)
        return found if is_whole else None

    def plate_index(self, variable: Term, at: Symbol) -> Symbol:
        """The letter that the model has for the subscript where `at` stands."""
        general = self.model.general.get(key_of(variable))
        own = subject(general).indices if general is not None else ()
        letters = (x for x, y in zip(own, variable.children, strict=False) if y == at)
        return next((each for each in letters if isinstance(each, Symbol)), at)

    def whole_variable(self, variable: Random) -> Term:
        """As an author names it: an element of a random vector has a law only with the others."""
        is_element = any(isinstance(x.variable, Run) for x in self.model.family(key_of(variable)))
        return Vector(variable.name) if is_element else value_of(variable)

    def _has_probability(self, term: Term) -> bool:
        calls = (part for part in term.walk() if isinstance(part, Apply))
        return has_quantity(term) or any(c.given or self.sorts.is_operator(c) for c in calls)

    def _note_derived(self, definitions: list[Definition]) -> None:
        derived = self.sorts.derived
        for _ in definitions:
            count = len(derived)
            for each in (d for d in definitions if all(d.head != known.head for known in derived)):
                typed = self.definition(each)
                own = set(map(name_of, typed.variables))
                if not self.sorts.names().isdisjoint(
                    free_names(self.sorts.written_out(typed.body)) - own
                ):
                    derived.append(typed)
            if len(derived) == count:
                return

    def definition(self, written: Definition) -> Definition:
        """`q(z) = p(z | x)` is for every z."""
        head = written.head
        is_density = isinstance(head, Apply) and head.name in self.sorts.densities
        values = (x for x in head.children if isinstance(x, Symbol) and self.sorts.is_random(x))
        variables = dict.fromkeys((*written.variables, *(values if is_density else ())))
        return Definition(head, self.elaborate(written.body), tuple(variables))

    def typed(self, assumption: Term) -> Iterator[Term]:
        """What the assumption comes to. Laws that are stated case by case come out as one."""
        for part in conjuncts(assumption):
            if part in self._laws:
                wanted = subject(_core(self._laws[part]))
                yield from (each for each in self.laws if subject(_core(each)) == wanted)
            elif isinstance(quantifiers(part)[1], Declaration):
                yield from self._declaration(part)
            elif isinstance(part, Definition) and isinstance(part.body, Group):
                yield part
            elif isinstance(part, Definition) and not self.sorts.has_meaning(part.head):
                yield self.definition(part)
            else:
                yield from self._condition(_as_equation(part))

    def _declaration(self, written: Term) -> Iterator[Term]:
        ranges, core = quantifiers(written)
        variables = self.elaborate.variables
        match core:
            case IsRandom(variable) | Distributed(variable):
                is_event = isinstance(variable, Event)
                inner, leaf = _as_plate(variable.variable if is_event else variable)  # type: ignore[attr-defined]
                if isinstance(leaf, Vector):
                    raise NotationError("vectors and matrices are not supported")
                if key_of(leaf) in self.sorts.random:
                    random = Random(key_of(leaf).text, leaf.children)
                    typed = IsRandom(Event(random) if is_event else random)
                    yield _under([*ranges, *inner], typed)
            case Independent(groups, given):
                made = Independent(
                    tuple(Group(variables(g.members)) for g in groups), variables(given)
                )
                yield from (_under(ranges, each) for each in self._of_events(made, given))
            case Copies(group, given, identical):
                plates = [_as_plate(each) for each in variables(group.members)]
                if any(inner != plates[0][0] for inner, _ in plates):
                    raise NotationError(f"the copies in {group} must have the same range")
                members = Group(tuple(leaf for _, leaf in plates))
                yield _under([*ranges, *plates[0][0]], Copies(members, variables(given), identical))
            case Surely(condition):
                yield _under(ranges, Surely(self.sorts.randomised(self.elaborate.event(condition))))
            case _:
                yield written

    def _of_events(self, stated: Independent, given: Sequence[Term]) -> Iterator[Term]:
        """Independence given an event says nothing of its complement."""
        if self.sorts.events.isdisjoint(map(key_of, stated.given)):
            yield stated
            return
        members = [x for group in stated.groups for x in group.members]
        if len(members) > len(stated.groups) or not {*map(key_of, members)} <= self.sorts.events:
            raise NotationError("only single events can be independent given an event")

        def chance(*events: Term) -> Term:
            return self.elaborate(Apply("P", tuple(map(as_values, events)), tuple(given)))

        for size in range(2, len(members) + 1):
            for some in combinations(members, size):
                yield Relation("=", chance(*some), times(*map(chance, some)))

    def _condition(self, written: Term) -> Iterator[Term]:
        """Said of a variable with no law, `X > 0` or `E[Y | X] = X` is said of all its values."""
        ranges, core = quantifiers(self.elaborate(written))
        general = self._for_every_value(core)
        sure = self.sorts.randomised(self.sorts.written_out(general))
        variables = list(free_randoms(sure))
        is_sure = bool(variables) and not any(map(self.model.has_law, variables))
        is_sure = is_sure and _is_about_all_values(sure)
        if is_sure:
            yield _under(ranges, Surely(sure))
        is_of_events = any(key_of(each) in self.sorts.events for each in variables)
        if not (is_sure and (is_of_events or has_quantity(sure))):
            yield _under(ranges, core)

    def _for_every_value(self, condition: Term) -> Term:
        """`E[Y | X = x] = 2x` is for every x, and so is `p(x) > 0` where X is random."""
        if not isinstance(condition, Relation):
            return condition
        values: dict[Term, Term] = {}
        for side, other in (condition.children, condition.children[::-1]):
            for quantity in (part for part in side.walk() if isinstance(part, Quantity)):
                for item in (*quantity.of, *quantity.given):
                    is_bound = isinstance(item, Condition) and not isinstance(item, Outcome)
                    shared = (
                        free_names(item) & free_names(other) if isinstance(item, Condition) else ()
                    )
                    if isinstance(item, Outcome) and isinstance(item.value, Symbol):
                        is_alias = str(item.value).upper() == str(item.variable)
                        if (is_alias or shared) and name_of(item.value) in free_names(condition):
                            values[item.value] = as_values(item.variable)
                    elif is_bound and shared and condition.op == "=" and side == quantity:
                        raise NotationError(
                            f"an assumption about {quantity} at every point is not supported: "
                            r"give the law with \sim"
                        )
        return substitute(condition, values)

    def _law_in(self, assumption: Term) -> Term | None:
        ranges, core = quantifiers(assumption)
        if isinstance(core, Definition):
            core = self._own_density(core)
        if not isinstance(core, Distributed):
            return None
        if isinstance(next(leaves_of(core.variable)), Random):
            return assumption
        variable, law, given = core.variable, core.law, core.given
        if not laws.is_of_vectors(law):
            inner, variable = _as_plate(variable)
            ranges += inner
            if isinstance(variable, Vector):
                raise NotationError("vectors and matrices are not supported")
        if isinstance(law, Law):
            law = arguments.law_named(law.family, law.args, self.sorts, variable) or law
            if not any(each.title == law.family for each in DISTRIBUTIONS):
                raise NotationError(f"{law.family} is not a distribution that is known")
        elif isinstance(law, Apply) and (law := self._defined_law(law, variable)) is None:  # type: ignore[assignment]
            return None
        if laws.is_of_vectors(law):
            size = next(each.upper for each in law.children if isinstance(each, Run))
            variable = arguments.vector([variable], self.sorts, (ONE, size))
        # `x_n | z_n = k ~ N(μ_k, 1)` is for every k.
        cases = [each for each in given if isinstance(each, Relation) and each.op == "="]
        named: dict[Term, Term] = {
            each.right: each.left for each in cases if isinstance(each.right, Symbol)
        }
        given = tuple(named.get(x.right, x) if x in cases else x for x in given)  # type: ignore[attr-defined]
        stated = Distributed(variable, substitute(law, named), given, core.independently)
        return self._closed(stated, ranges)

    def _closed(self, written: Distributed, ranges: list[ForAll]) -> Term:
        """The statement with no free name: each is a variable, a parameter or a plate's index."""
        (leaf,) = leaves_of(written.variable)
        indices = leaf.children[: -1 if isinstance(written.variable, Run) else None]
        by_index = {each.variable: each for each in ranges}
        plates: list[ForAll] = []
        stated: Term = written
        for index in (each for each in indices if not isinstance(each, Number)):
            letter = next(part for part in index.walk() if isinstance(part, Symbol))
            if (shift := offset(index, letter)) is None or letter in (p.variable for p in plates):
                raise NotationError(f"give the law of {leaf} for a plain subscript")
            plate = by_index.get(letter, for_every(letter, written))
            if shift:
                stated = simplified_offsets(substitute(stated, {letter: letter - shift}))
                ends = (
                    x if x in (OO, MINUS_OO) else simplified_offsets(x + shift)
                    for x in plate.children[2:]
                )
                plate = ForAll(plate.body, letter, *ends)
            plates.append(plate)
        assert isinstance(stated, Distributed)
        given = (self._whole(each) for each in stated.given)
        stated = self.sorts.randomised(self.sorts.written_out(replace(stated, given=tuple(given))))
        fixed = free_names(stated) - {name_of(each.variable) for each in plates}
        values = (Parameter(name.text, any_indices(name.arity)) for name in fixed)
        stated = substitute(stated, {value_of(each): each for each in values})
        if any(isinstance(part, Quantity | Apply | Vector) for part in stated.walk()):
            raise NotationError(f"write out the law of {leaf}")
        return _under(plates, stated)

    def _whole(self, given: Term) -> Term:
        """A parameter that is named whole before `~` adds nothing to the law."""
        if not isinstance(given, Symbol | Vector | Indexed):
            return given
        arity = self.sorts.arity(given.name)
        if arity is not None and arity > len(given.children):
            return self.sorts.whole(given, arity)
        return Parameter(given.name, ()) if isinstance(given, Vector) else given

    def _defined_law(self, call: Apply, variable: Term) -> Term | None:
        """`X ~ f`, where f is defined. If it is not, X is only said to be random."""
        heads = (each.head for each in self.sorts.definitions if isinstance(each.head, Apply))
        head = next((each for each in heads if each.name == call.name), None)
        if head is None or self.sorts.has_meaning(head):
            return None
        body = unfold_once(head, self.sorts.definitions)
        if len(head.args) != 1 or not isinstance(head.args[0], Symbol) or body is None:
            raise NotationError(f"a density must be defined as {call.name}(x) = …")
        return self._own_law(body, head.args[0], variable, is_discrete=False)

    def _own_density(self, definition: Definition) -> Term:
        """`p(x | θ) = …` or `P(X = k) = …`, for a variable with no other law, is its law."""
        head = definition.head
        if not self.sorts.has_meaning(head) or self._has_probability(definition.body):
            return definition
        assert isinstance(head, Apply)
        if kind_of(head) not in ("density", "probability") or len(head.args) != 1:
            return definition
        (value,) = head.args
        if is_mass := isinstance(value, Relation) and value.op == "=":
            variable, value = self.elaborate.variable_for(value.children[0]), value.children[1]
        else:
            variable = self.elaborate.variable_for((*head.indices, value)[0])
        is_general = isinstance(value, Symbol | Indexed) and (
            not is_mass or name_of(value) in free_names(definition.body) or str(value) in "kxy"
        )
        if (
            variable is None
            or not is_general
            or key_of(variable) in self.sorts.with_laws() | self.sorts.events
        ):
            return definition
        written = value_of(variable)
        aliases: dict[Term, Term] = {
            x: value_of(v)
            for x in head.given
            if (v := self.elaborate.variable_for(x)) and isinstance(x, Symbol)
        }
        law = self._own_law(substitute(definition.body, aliases), value, written, is_mass)
        return Distributed(written, law, tuple(aliases.get(x, x) for x in head.given))

    def _own_law(self, body: Term, value: Term, variable: Term, is_discrete: bool) -> OwnLaw:
        def at_value(term: Term) -> Term:
            is_it = isinstance(term, Symbol | Indexed) and key_of(term) in map(
                key_of, (value, variable)
            )
            return (
                _X
                if (is_it and len(term.children) == len(value.children)) or term == variable
                else term.map(at_value)
            )

        stated = tuple(at_value(quantifiers(each)[1]) for each in self.sorts.assumptions)
        is_discrete |= any(isinstance(each, IntegerIn) and each.term == _X for each in stated)
        letter = fresh_symbol(Symbol(key_of(variable).text.lower()), at_value(body))
        kind = Sum if is_discrete else Integral
        return OwnLaw(
            kind(substitute(at_value(body), {_X: letter}), letter, *laws.ends(_X, stated))
        )


def _is_about_all_values(condition: Term) -> bool:
    """`p(x) = 0.3`, and a slope that is zero, are about the value at hand."""
    parts = list(condition.walk())
    if any(isinstance(part, Derivative) for part in parts):
        return False
    if isinstance(condition, Relation) and condition.op == "=" and Density in map(type, parts):
        return all(map(is_random, condition.children)) or (
            ONE in condition.children and Sum in map(type, parts)
        )
    return True


def _core(statement: Term) -> Distributed:
    core = quantifiers(statement)[1]
    assert isinstance(core, Distributed)
    return core


def _as_plate(variable: Term) -> tuple[list[ForAll], Term]:
    """`x_1, …, x_N` as `x_n` for each n."""
    ranges = []
    while isinstance(variable, Run):
        ranges.append(ForAll(ONE, variable.variable, variable.lower, variable.upper))
        variable = variable.body
    return ranges, variable


def _under(ranges: Sequence[ForAll], condition: Term) -> Term:
    for each in reversed(ranges):
        condition = replace(each, body=condition)
    return condition


def _as_equation(assumption: Term) -> Term:
    if not isinstance(assumption, Definition):
        return assumption
    equation = Relation("=", assumption.head, assumption.body)
    running = (each for each in free_subscripts(equation) if not each.name.isupper())
    letters = (each for each in assumption.variables if isinstance(each, Symbol))
    return for_all_of(dict.fromkeys((*letters, *running)), equation)


def _merged(statements: list[Term]) -> list[Term]:
    """`T | D = 1 ~ Bernoulli(s)` and `T | D = 0 ~ Bernoulli(f)` as one law with cases."""
    alike: dict[Term, list[Term]] = {}
    for each in dict.fromkeys(statements):
        alike.setdefault(subject(_core(each)), []).append(each)
    found = []
    for variable, group in alike.items():
        cores = list(map(_core, group))
        tests = [And(tuple(x for x in c.given if isinstance(x, Condition))) for c in cores]
        if len(group) == 1 and not tests[0].conditions:
            found += group
            continue
        stated = [core.law for core in cores if isinstance(core.law, Law)]
        is_by_cases = all(each.conditions for each in tests) and len(set(tests)) == len(tests)
        are_scalars = not any(isinstance(x, Run) for law in stated for x in law.args)
        if (
            len(stated) < len(group)
            or len({law.family for law in stated}) > 1
            or not (is_by_cases and are_scalars)
        ):
            raise NotationError(f"give {variable} one law, or laws of one family case by case")
        conditions = tuple(
            each.conditions[0] if len(each.conditions) == 1 else each for each in tests
        )
        args = (
            Cases(values, conditions) for values in zip(*(law.args for law in stated), strict=True)
        )
        given = dict.fromkeys(r for core in cores for x in core.given for r in free_randoms(x))
        law = Law(stated[0].family, tuple(args))
        found.append(
            _under(quantifiers(group[0])[0], replace(cores[0], law=law, given=tuple(given)))
        )
    return found


def _refuse_unsound(model: Model, statements: Sequence[Term]) -> None:
    """A model has one law for each variable, and an order in which they can be drawn."""
    for name in {key_of(each.variable) for each in model.statements}:
        general = [
            s
            for s in model.statements
            if key_of(s.variable) == name and subject(s) not in model.starts.get(name, {})
        ]
        if len(general) > 1:
            raise NotationError(f"{subject(general[0])} has two laws")
        for each in model.family(name):
            own = subject(each)
            for parent in parents(each):
                if name not in model.ancestors([key_of(parent)]):
                    continue
                steps = [offset(a, b) for a, b in zip(own.indices, parent.indices, strict=False)]
                if (
                    len(steps) != 1
                    or steps[0] is None
                    or steps[0] < 0
                    or (steps[0] == 0 and _loops(model, own, parent))
                ):
                    raise NotationError(f"the law of {own} depends on {own} itself")
                if steps[0] and each in general and not model.starts.get(key_of(parent)):
                    raise NotationError(f"give the law of the first of the {parent.name}")


def _loops(model: Model, own: Random, parent: Random, depth: int = 0) -> bool:
    """Whether a variable is its own ancestor within one step of a chain."""
    statement = model.statement(parent)
    above = (
        (p for p in parents(statement) if p.indices == own.indices) if statement is not None else ()
    )
    return (
        parent == own
        or depth > len(model.statements)
        or any(_loops(model, own, p, depth + 1) for p in above)
    )
