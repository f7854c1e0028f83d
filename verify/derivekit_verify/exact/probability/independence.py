"""Which variables are independent given which, by the semigraphoid rules."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, product

from derivekit_verify.core.binding import quantifiers, substitute
from derivekit_verify.core.declarations import Copies, Distributed, Independent
from derivekit_verify.core.inference import key_of
from derivekit_verify.core.offsets import offset, simplified_offsets
from derivekit_verify.core.probability import Random, Run, is_random
from derivekit_verify.core.terms import Relation, Term
from derivekit_verify.exact.probability.lowering import Lowering
from derivekit_verify.exact.work import Stuck
from derivekit_verify.probability.model import parents, subject

MOST_VARIABLES = 9
Variables = frozenset[Term]
# The first are independent of the second, given the third.
Statement = tuple[Variables, Variables, Variables]
Pair = tuple[int, int, int]


class Independence:
    """Subscripts that are spelt differently must be known to differ: see `may_coincide`."""

    def __init__(self, lowering: Lowering) -> None:
        self.lowering, self.model = lowering, lowering.model
        self.is_silent = not (self.model.statements or self.model.copies or self.model.independent)
        cores = (quantifiers(each)[1] for each in self.model.copies)
        self.copies = [each for each in cores if isinstance(each, Copies)]

    def holds(self, one: Iterable[Term], other: Iterable[Term], given: Iterable[Term] = ()) -> bool:
        behind = frozenset(given)
        first, second = frozenset(one) - behind, frozenset(other) - behind
        if not first or not second:
            return True
        if first & second or self.is_silent:
            return False
        statements = tuple(self.statements(first | second | behind))
        order = sorted(first.union(second, behind, *chain(*statements)), key=repr)
        if len(order) > MOST_VARIABLES:
            raise Stuck("there are too many random variables in one term")

        def numbered(statement: Statement) -> tuple[tuple[int, ...], ...]:
            return tuple(tuple(sorted(map(order.index, group))) for group in statement)

        known = _closure(frozenset(map(numbered, statements)))
        ones, others, rest = numbered((first, second, behind))
        # By contraction, it is enough to take the variables in turn.
        return all(
            _pair(a, b, _mask((*rest, *ones[:i], *others[:j]))) in known
            for i, a in enumerate(ones)
            for j, b in enumerate(others)
        )

    def statements(self, variables: Collection[Term]) -> Iterator[Statement]:
        """What the declarations say of these variables, and of those that come between."""
        names = set(map(key_of, variables))
        copies = [
            each for each in self.copies if not names.isdisjoint(map(key_of, each.group.members))
        ]
        found = set(variables).union(*(each.given for each in copies))
        found = found.union(*(each.given for each in self._stated(variables)))
        for above in self._parents(found).values():
            found |= above
        for each in self._stated(found):
            groups = [frozenset(group.members) & found for group in each.groups]
            for place, group in enumerate(groups):
                yield group, frozenset().union(*groups[:place]), frozenset(each.given)
        for stated in copies:
            yield from _of_copies(stated, found)
        for variable, above in self._parents(found, within=True).items():
            others = (x for x in found - above - {variable} if self._is_apart(x, variable))
            yield frozenset([variable]), frozenset(others), frozenset(above)
        for statement in (each for each in self.model.statements if each.independently == "all"):
            linked = self.model.linked(key_of(statement.variable))
            own = frozenset(x for x in found if key_of(x) in linked)
            yield own, frozenset(filter(self.model.has_law, found)) - own, frozenset()

    def _stated(self, variables: Collection[Term]) -> list[Independent]:
        indices = sorted(
            {i for x in variables if isinstance(x, Random) for i in x.indices}, key=repr
        )
        found = []
        for ranges, core in map(quantifiers, self.model.independent):
            letters: list[Term] = [each.variable for each in ranges]
            for values in product(indices, repeat=len(ranges)):
                stated = simplified_offsets(
                    substitute(core, dict(zip(letters, values, strict=True)))
                )
                assert isinstance(stated, Independent)
                members = [x for group in stated.groups for x in group.members]
                is_plain = len({*members, *stated.given}) == len(members) + len(stated.given)
                if is_plain and not set(members).isdisjoint(variables):
                    found.append(stated)
        return found

    def _parents(self, variables: Collection[Term], within: bool = False) -> dict[Term, set[Term]]:
        """The parents of these variables and, unless only those `within` them count, of ancestors.

        A chain is followed back only as far as the earliest of the variables.
        """
        found: dict[Term, set[Term]] = {}
        asked = sorted((x for x in variables if isinstance(x, Random)), key=repr)
        pending = list(asked)
        for variable in pending:
            if variable in found or (statement := self.statement(variable)) is None:
                continue
            above = [simplified_offsets(each) for each in parents(statement)]
            if any(map(self.is_vector, (variable, *above))) or any(
                is_random(index) for each in above for index in each.children
            ):
                continue
            if not within or set(above) <= set(variables):
                found[variable] = set(above)
            for each in (x for x in above if isinstance(x, Random) and not within):
                steps = (offset(each.indices[0], x.indices[0]) for x in asked if x.indices)
                if not self.model.is_chain(key_of(each)) or any(
                    s is not None and s >= 0 for s in steps
                ):
                    pending.append(each)
        return found

    def is_vector(self, variable: Term) -> bool:
        return any(isinstance(each.variable, Run) for each in self.model.family(key_of(variable)))

    def has_one_law(self, variable: Random, *known: Term) -> bool:
        """Whether its subscript is known to be one of the starts, or past them all."""
        starts = self.model.starts.get(key_of(variable), {})
        return variable in starts or all(
            self.lowering.shows(each.children[0] < variable.indices[0], *known) for each in starts
        )

    def statement(self, variable: Random) -> Distributed | None:
        return self.model.statement(variable) if self.has_one_law(variable) else None

    def _is_apart(self, other: Term, variable: Term) -> bool:
        """Whether the other is surely no descendant, and the model links it to the variable."""
        model, name = self.model, key_of(variable)
        above = model.ancestors([key_of(other)])
        lawless = {each for each in above if not model.family(each)}
        if key_of(other) not in model.linked(name) or not lawless <= model.ancestors([name]):
            return False
        if name not in above:
            return True
        if not (isinstance(other, Random) and variable.children and other.indices):
            return False
        links = [
            (subject(statement).indices, parent.indices)
            for statement in (each for n in above for each in model.family(n))
            for parent in parents(statement)
            if name in model.ancestors([key_of(parent)])
        ]
        if all(own[: len(theirs)] == theirs for own, theirs in links):
            is_its_own = other.indices[: len(variable.children)] == variable.children
            return model.is_plate(name) and not is_its_own
        is_in_time = all(
            len(own) == len(theirs) == 1 and offset(*own, *theirs) is not None
            for own, theirs in links
        )
        return is_in_time and self.lowering.shows(other.indices[0] < variable.children[0])

    def may_coincide(self, variables: Sequence[Random]) -> tuple[int, Term, Term] | None:
        """A place among the subscripts, and two that stand there and may or may not be equal."""
        for one, other in combinations(variables, 2):
            for place, (a, b) in enumerate(zip(one.indices, other.indices, strict=False)):
                if a != b and not self.differ(a, b):
                    return place, a, b
        return None

    def differ(self, one: Term, other: Term) -> bool:
        said = (Relation("!=", one, other), Relation("!=", other, one))
        return bool(offset(one, other)) or any(each in self.lowering.local for each in said)


def _of_copies(stated: Copies, variables: Collection[Term]) -> Iterator[Statement]:
    names = set(map(key_of, stated.group.members))
    own = [x for x in variables if isinstance(x, Random) and key_of(x) in names]
    if not any(each.children for each in stated.given):
        for copy in {x.indices or (x,) for x in own}:
            one = frozenset(x for x in own if (x.indices or (x,)) == copy)
            yield one, frozenset(own) - one, frozenset(stated.given)


def _mask(places: Iterable[int]) -> int:
    return sum(1 << place for place in places)


def _pair(a: int, b: int, given: int) -> Pair:
    return min(a, b), max(a, b), given


@lru_cache(maxsize=256)
def _closure(statements: frozenset[tuple[tuple[int, ...], ...]]) -> set[Pair]:
    """All `a ⊥ b | K` that follow, by one rule: in it and `a ⊥ c | K, b`, swap b and c."""
    pending: list[Pair] = []
    for ones, others, given in statements:
        for a, b in product(ones, others):
            rest = [x for x in (*ones, *others) if x not in (a, b)]
            subsets = (some for size in range(len(rest) + 1) for some in combinations(rest, size))
            pending += [_pair(a, b, _mask((*given, *some))) for some in subsets]
    known = set(pending)
    every = {x for each in statements for group in each for x in group}
    for first, second, mask in pending:
        for (a, b), c in product(((first, second), (second, first)), every - {first, second}):
            base = mask & ~(1 << c)
            one = {_pair(a, b, base), _pair(a, c, base | 1 << b)}
            other = {_pair(a, c, base), _pair(a, b, base | 1 << c)}
            if one <= known or other <= known:
                pending += sorted((one | other) - known)
                known |= one | other
    return known
