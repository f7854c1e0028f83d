"""What a document says round one of its steps."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from derivekit_verify.binding import Name, free_names, substitute
from derivekit_verify.claims import Definition
from derivekit_verify.distributions import Distribution
from derivekit_verify.latex import ReadError, read, read_assumptions
from derivekit_verify.latex.assumptions import close
from derivekit_verify.latex.tokens import spelling
from derivekit_verify.notes.conventions import conventions
from derivekit_verify.notes.equations import AHEAD, BEHIND, Equations, Rule, is_name
from derivekit_verify.notes.laws import DISCRETE_UNIFORM, Law, family_of
from derivekit_verify.notes.notation import UNSTATED, Notation
from derivekit_verify.notes.pieces import Display, Piece
from derivekit_verify.notes.statements import Statement, read_statements
from derivekit_verify.notes.vocabulary import MEAN, MOMENTS, is_density, looks_random
from derivekit_verify.terms import (
    ONE,
    ZERO,
    And,
    Apply,
    Binder,
    Derivative,
    Indexed,
    Number,
    Pow,
    Relation,
    Sum,
    Symbol,
    Term,
)

_CONDITION_SIGNS = {"<", ">", r"\le", r"\ge", r"\ne", r"\in"}
_CASE = re.compile(r"\b(if|when|whenever|case|otherwise|under|for (large|small))\b", re.IGNORECASE)
_AFRESH = re.compile(
    r"\b(instead|now (let|suppose|consider|assume|take)|another|different|alternativ\w+)\b",
    re.IGNORECASE,
)
_CONSTANTS = {*"abcdkmnpt", r"\alpha", r"\beta", r"\lambda", r"\mu", r"\sigma", r"\theta"}
_I = Symbol("i")


class Document:
    """Everything that is gathered once for all steps."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.statements, self.notations = read_statements(pieces)
        self.equations = Equations(self.statements)
        self.laws = {each: list(self._laws(each)) for each in self.statements}
        self.conditions = {each: self._conditions(each) for each in self.statements}

    def qualifiers(self, statement: Statement) -> list[Statement]:
        """What stands beside a statement in its row."""
        following = self.statements[statement.order + 1 : statement.order + 6]
        return list(
            takewhile(
                lambda each: (
                    each.piece is statement.piece and each.chain.link not in ("row", "arrow")
                ),
                following,
            )
        )

    def _laws(self, statement: Statement) -> Iterator[Law]:
        """`X \\sim Bin(n, p)`, or a density such as `Gam(λ; a, b)` wherever it stands."""
        measure = "q" if statement.chain.label == "Q" else "p"
        for side, sign in enumerate(statement.chain.signs):
            if sign.text == r"\sim" and (found := _family(statement, side + 1)):
                subjects = [statement.term(each) for each in (side, *statement.equal_to(side))]
                for subject in self._listed(statement) if subjects[0] is None else subjects:
                    if isinstance(subject, Symbol | Indexed):
                        yield Law(subject, *found, measure=measure)
        for part in (part for term in statement.terms for part in term.walk()):
            if isinstance(part, Apply) and part.given and (found := family_of(part)):
                yield from (Law(at, *found) for at in part.args if isinstance(at, Symbol | Indexed))

    def _listed(self, statement: Statement) -> list[Term | None]:
        """The subjects of `X_1, \\dots, X_n \\sim` and `X, Y \\sim`."""
        written = spelling(statement.chain.sides[0])
        if family := re.match(r"(\w)_1,.*\\dots", written):
            return [Indexed(family[1], (_I,))]
        return [Symbol(name) for name in written.split(",") if len(name) == 1]

    def _conditions(self, statement: Statement) -> tuple[Term, ...]:
        signs = {sign.text for sign in statement.chain.signs}
        listed = signs == {"="} and r"\dots," in spelling(statement.chain.sides[-1]) + ","
        if statement.is_claim or not (signs <= _CONDITION_SIGNS or listed):
            return ()
        try:
            stated = self.notations[statement.section].condition(statement.chain.tokens())
        except ReadError:
            return ()
        parts = stated.conditions if isinstance(stated, And) else (stated,)
        return tuple(p for p in parts if not any(isinstance(each, Apply) for each in p.walk()))


def _family(statement: Statement, side: int) -> tuple[Distribution, tuple[Term, ...]] | None:
    written = statement.term(side)
    if squared := re.fullmatch(
        r"\\chi(?:\^2_?(.+)|_(.+)\^2)", spelling(statement.chain.sides[side])
    ):
        with suppress(ReadError):
            written = Apply("chi2", (read(squared[1] or squared[2]),))
    return None if written is None else family_of(written)


class Context:
    """The part of a document that bears on one statement."""

    def __init__(self, document: Document, statement: Statement) -> None:
        self.document, self.statement = document, statement
        self._rules: dict[tuple[Term, bool], list[Rule]] = {}
        self._said: dict[str, bool] = {}
        self.notation: Notation = document.notations[statement.section]

    @cached_property
    def nearby(self) -> list[Statement]:
        """This statement, then those before it and those after it, nearest first."""
        every, here = self.document.statements, self.statement
        reach = 4 * BEHIND
        before = every[max(0, here.order - reach) : here.order][::-1]
        after = every[here.order + 1 : here.order + reach]
        return [
            here,
            *(each for each in after if each.piece is here.piece),
            *(each for each in before if here.place - each.place <= BEHIND),
            *(
                each
                for each in after
                if each.place - here.place <= AHEAD
                and each.section == here.section
                and each.piece is not here.piece
            ),
        ]

    @cached_property
    def section(self) -> list[Statement]:
        return [each for each in self.nearby if each.section == self.statement.section]

    @cached_property
    def _prose(self) -> str:
        return " ".join(
            dict.fromkeys(
                text
                for each in self.section
                for text in (each.lead, each.tail, *(s.words for s in each.chain.signs))
            )
        )

    def says(self, pattern: str, nearby: bool = False) -> bool:
        """Whether the section's prose, or only that which leads to this statement, has the words."""
        if nearby:
            return bool(re.search(pattern, self.statement.lead, re.IGNORECASE))
        if pattern not in self._said:
            self._said[pattern] = bool(re.search(pattern, self._prose, re.IGNORECASE))
        return self._said[pattern]

    def quotes(self, pattern: str) -> set[str]:
        """What the pattern's group matches anywhere in the section's prose."""
        return set(re.findall(pattern, self._prose))

    @cached_property
    def terms(self) -> list[Term]:
        return [term for each in self.section for term in each.terms]

    def is_case(self, statement: Statement) -> bool:
        """Whether a statement holds only in one of several cases."""
        qualifiers = self.document.qualifiers(statement)
        worded = any(
            each.chain.link == "qualifies" and not self.document.conditions[each]
            for each in qualifiers
        )
        return worded or (bool(_CASE.search(statement.sentence)) and not statement.is_claim)

    def vouches_for(self, rule: Rule) -> bool:
        """Whether a rule is surely about the same thing as this statement, and so can accuse it."""
        source, here = rule.source, self.statement
        if source is None:
            return not rule.is_guess
        if (
            source.episode != here.episode
            or rule.is_special_case
            or not free_names(rule.body)
            or "refuted" in rule.verdicts
        ):
            return False
        between = self.document.statements[source.order + 1 : here.order + 1]
        return not self.is_case(source) and not any(
            _AFRESH.search(each.sentence)
            for each in between
            if each.piece is not source.piece and each.is_displayed
        )

    @cached_property
    def names(self) -> frozenset[Name]:
        return frozenset().union(*map(free_names, self.terms))

    @cached_property
    def laws(self) -> list[Law]:
        """The nearest distribution of each variable. A `\\sim` goes before a density."""
        stated = sorted(
            self.section, key=lambda s: all(sign.text != r"\sim" for sign in s.chain.signs)
        )
        found: dict[tuple[Name, str], Law] = {}
        for law in (law for each in stated for law in self.document.laws[each]):
            if law.family.title == "uniform" and self.says("discrete uniform"):
                law = replace(law, family=DISCRETE_UNIFORM)
            if law.is_vector and isinstance(law.variable, Symbol):
                law = replace(law, size=self.length_of(law.variable.name))
            found.setdefault((_name(law.variable), law.measure), law)
        return list(found.values())

    @cached_property
    def doubts_its_laws(self) -> bool:
        """Whether a distribution is from another example, or the notes give it another density."""
        stated: dict[tuple[Name, str], set[Law]] = {}
        for each in self.section:
            is_declared = any(sign.text == r"\sim" for sign in each.chain.signs)
            for law in self.document.laws[each] if each.episode == self.statement.episode else ():
                stated.setdefault((_name(law.variable), law.measure), set()).update(
                    [law] * is_declared
                )
        if len(stated) < len(self.laws) or any(len(laws) > 1 for laws in stated.values()):
            return True
        densities = (
            each for each in self.section[1:] if (head := each.term(0)) and is_density(head)
        )
        return any(each.verdicts.get(0) in ("undecided", "refuted") for each in densities)

    def law_of(self, variable: Term, measure: str = "p") -> Law | None:
        """The distribution of a variable, or of the capital whose value it is."""
        if not isinstance(variable, Symbol | Indexed):
            return None
        text, arity = _name(variable)
        for name in (Name(text, arity), Name(text.upper(), arity)):
            for law in self.laws:
                if (_name(law.variable), law.measure) == (name, measure):
                    indices = dict(zip(law.variable.children, variable.children, strict=True))
                    if not all(isinstance(index, Symbol) for index in indices):
                        continue
                    parameters = tuple(substitute(each, indices) for each in law.parameters)
                    return replace(law, parameters=parameters)
        return None

    def is_random(self, variable: Term) -> bool:
        if not isinstance(variable, Symbol | Indexed):
            return False
        return looks_random(variable) or variable.name in self._random_names

    @cached_property
    def _random_names(self) -> set[str]:
        """Those that have a distribution or a variance, and capitals that have a mean."""
        found = (
            set()
            if self.says("prior|posterior")
            else {_name(law.variable).text for law in self.laws}
        )
        for part in (part for term in self.terms for part in term.walk()):
            if isinstance(part, Apply) and part.name in MOMENTS:
                letters = (arg.base if isinstance(arg, Pow) else arg for arg in part.args)
                for name in (each.name for each in letters if isinstance(each, Symbol | Indexed)):
                    if name not in _CONSTANTS or (part.name != MEAN and name[0] == "\\"):
                        found.add(name)
        return found

    def range_of(self, index: Term) -> tuple[Term, Term] | None:
        """The limits that this letter has as an index elsewhere, the widest if they differ."""
        known = self.notation.scope.ranges.get(index, ())
        limits = sorted(known, key=lambda pair: (pair[0] != ONE, len(str(pair[1])), str(pair)))
        return (
            (self.notation.normal(limits[0][0]), self.notation.normal(limits[0][1]))
            if limits
            else None
        )

    def length_of(self, sequence: str) -> Term:
        for part in (part for term in self.terms for part in term.walk()):
            if not isinstance(part, Indexed) or part.name != sequence:
                continue
            if len(part.indices) == 1 and (limits := self.range_of(part.indices[0])):
                return limits[1]
        return Symbol("n")

    @cached_property
    def assumed(self) -> tuple[Term, ...]:
        """What comments and settings assume, and what the display itself says with "for" or "if"."""
        piece = self.statement.piece
        stated = read_assumptions(piece.assume) if isinstance(piece, Display) else ()
        return (
            *map(self.notation.normal, stated),
            *close(
                c
                for each in self.document.qualifiers(self.statement)
                for c in self.document.conditions[each]
            ),
        )

    @cached_property
    def stated(self) -> list[Term]:
        """The nearest condition on each set of variables, and constraints such as Σ p_i = 1."""
        found: dict[frozenset[Name], list[Term]] = {}
        for each in self.section[1:]:
            if (
                each.is_displayed
                and each.order > self.statement.order
                and each.chain.link not in ("qualifies", "explains")
            ):
                continue
            groups: dict[frozenset[Name], list[Term]] = {}
            for condition in (*self.document.conditions[each], *self._constraints(each)):
                groups.setdefault(free_names(condition), []).append(condition)
            found = groups | found
        return list(close(each for group in found.values() for each in group))

    def _constraints(self, statement: Statement) -> list[Term]:
        left, right = statement.term(0), statement.term(-1)
        if (
            left is None
            or right is None
            or statement.is_claim
            or statement.order > self.statement.order
        ):
            return []
        if statement.between(0, len(statement.sides) - 1) & {
            "proved",
            "checked",
            "refuted",
        } or not statement.equal_to(0):
            return []
        if isinstance(left, Number):
            left, right = right, left
        plain = not any(isinstance(part, Apply) or part == UNSTATED for part in left.walk())
        is_total = right == ONE or (
            isinstance(left, Sum) and (right == ZERO or isinstance(right, Symbol))
        )
        return [Relation("=", left, right)] if plain and is_total and not is_name(left) else []

    def rules_for(self, name: Term, ahead: bool = True) -> list[Rule]:
        equations, here = self.document.equations, self.statement
        if here.is_claim and name == here.term(0):
            return equations.derived_for(here, name)[::-1]
        if (name, ahead) not in self._rules:
            found = equations.about(name, here, ahead) or self._elementwise(name)
            is_own = name == here.term(0) and not isinstance(name, Apply | Derivative)
            self._rules[name, ahead] = found or ([] if is_own else conventions(name, self))
        return self._rules[name, ahead]

    def _elementwise(self, name: Term) -> list[Rule]:
        """An equation between whole sequences, such as y = a + b x + ε, says what y_i is."""
        if not isinstance(name, Indexed) or len(name.indices) != 1:
            return []

        def element(term: Term) -> Term:
            if isinstance(term, Symbol) and Name(term.name, 1) in self.names:
                return Indexed(term.name, (_I,))
            return term if isinstance(term, Binder) else term.map(element)

        whole = self.document.equations.about(Symbol(name.name), self.statement)
        return [
            replace(rule, head=element(rule.head), body=element(rule.body))
            for rule in whole
            if isinstance(rule.head, Symbol) and element(rule.body) != rule.body
        ]

    @cached_property
    def constrained_names(self) -> frozenset[Name]:
        """The names that an equation among the assumptions could tie to others."""
        conditions = (
            *self.stated,
            *self.assumed,
            *(c for law in self.laws if law.is_vector for c in law.holds(law.variable)),
        )
        equations = (each for each in conditions if any(_is_equation(part) for part in each.walk()))
        return frozenset().union(*map(free_names, equations))


def _is_equation(term: Term) -> bool:
    return isinstance(term, Definition) or (isinstance(term, Relation) and term.op == "=")


def _name(variable: Term) -> Name:
    assert isinstance(variable, Symbol | Indexed)
    return Name(variable.name, len(variable.children))
