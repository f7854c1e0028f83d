"""The equations of a document, as rules for writing a name out."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from derivekit_verify.core.binding import canonical, free_names, name_of, substitute
from derivekit_verify.core.definitions import match
from derivekit_verify.core.terms import (
    TWO,
    Apply,
    At,
    Binder,
    Derivative,
    Function,
    Indexed,
    Integral,
    Limit,
    Pow,
    Sum,
    Symbol,
    Term,
)
from derivekit_verify.notes.laws import family_of
from derivekit_verify.notes.statements import HOLDS, Statement
from derivekit_verify.notes.vocabulary import is_operator

# How many displays back, and ahead, a statement still counts as context.
BEHIND, AHEAD = 60, 12
_DEFINING = re.compile(r"\b(where|with|defin\w+|denot\w+|given by|let|using)\b", re.I)

# Only a standard deviation is known to be the positive root of its square.
_SPREAD = re.compile(r"\\(sigma|tau)|^[sS](_|$)")


def is_name(term: Term) -> bool:
    """Whether a term only names a quantity, so that an equation may say what it is."""
    match term:
        case Symbol() | Indexed():
            return True
        case Apply():
            return not (term.given and family_of(term))
        case Pow(base, exponent):
            return exponent == TWO and isinstance(base, Symbol | Indexed)
        case Derivative(Symbol() | Derivative() | Apply() | Function() as inner):
            return is_name(inner)
        case Function("log", (Apply() as inner,)) | At(inner) | Limit(inner):
            return is_name(inner) and not isinstance(inner, Symbol | Indexed | Pow)
    return False


shape_of = lru_cache(maxsize=1 << 14)(canonical)


@lru_cache(maxsize=1 << 14)
def key(term: Term) -> Hashable:
    """What all the terms that one rule could rewrite have in common."""
    match term:
        case Symbol() | Indexed():
            return name_of(term)
        case Apply(name, args, given, indices):
            return (
                term
                if is_operator(term) and not _subscripts(term)
                else (name, len(args), len(given), len(indices))
            )
        case Sum() | Integral():
            return shape_of(term)
    return type(term).__name__, key(term.children[0])


def _subscripts(term: Term) -> list[Term]:
    return [
        i
        for part in term.walk()
        if isinstance(part, Indexed)
        for i in part.indices
        if isinstance(i, Symbol)
    ]


@dataclass(frozen=True)
class Rule:
    """`head` may be written `body`. An assumption or a convention has no source."""

    head: Term
    body: Term
    source: Statement | None = None
    sides: tuple[int, int] = (0, 0)
    is_guess: bool = False
    is_assumed: bool = False

    @cached_property
    def variables(self) -> set[Term]:
        head = self.head
        while not isinstance(head, Symbol | Indexed | Apply | Sum | Integral):
            head = head.children[0]
        found = set(_subscripts(head))
        if isinstance(head, Apply) and not is_operator(head):
            inside = free_names(self.body)
            found |= {
                p
                for arg in head.args
                for p in arg.walk()
                if isinstance(p, Symbol) and name_of(p) in inside
            }
        return set() if isinstance(head, Binder) else found

    @property
    def verdicts(self) -> set[str]:
        return self.source.between(*self.sides) if self.source else set()

    @property
    def is_special_case(self) -> bool:
        """`p = 1/2` or `μ = μ_0` is more often a case under discussion than a standing fact."""
        renames = all(isinstance(each, Symbol | Indexed) for each in (self.head, self.body))
        return not self.is_assumed and (renames or not free_names(self.body))

    def applied(self, term: Term) -> Term | None:
        if isinstance(self.head, Sum | Integral):
            same = type(term) is type(self.head) and shape_of(term) == shape_of(self.head)
            return self.body if same else None
        if isinstance(self.head, Pow) and not isinstance(term, Pow):
            is_spread = _SPREAD.search(str(self.head.base))
            values = match(self.head.base, term, self.variables) if is_spread else None
            return None if values is None else Function("sqrt", (substitute(self.body, values),))
        if type(term) is not type(self.head):
            return None
        values = match(self.head, term, self.variables)
        return None if values is None else substitute(self.body, values)

    def rewrite(self, term: Term) -> Term:
        """Write the head out everywhere. Its letters may be captured, as the author intends."""
        if isinstance(term, Binder) and self.applied(term.variable) is not None:
            return term
        if not term.children and not isinstance(term, Symbol):
            return term
        if (body := self.applied(term)) is not None:
            return body
        if isinstance(term, Derivative):
            if self.applied(term.variable) is not None:
                return term
            return Derivative(self.rewrite(term.body), term.variable, term.order)
        if isinstance(term, Apply):
            if not _is_about_values(term):
                return term
            args, given = (tuple(map(self.rewrite, each)) for each in (term.args, term.given))
            return Apply(term.name, args, given, term.indices, term.separator)
        return term.map(self.rewrite)

    def __str__(self) -> str:
        return f"{self.head} = {self.body}"


def _is_about_values(term: Apply) -> bool:
    """False for `p(y | τ)`, which would be another function if τ were written out."""
    return term.name not in ("p", "q") or not all(map(is_name, (*term.args, *term.given)))


@lru_cache(maxsize=1 << 14)
def names_in(term: Term) -> tuple[Term, ...]:
    """The parts that a rule might rewrite, outermost first."""
    own = (term,) if is_name(term) or isinstance(term, Sum | Integral) else ()
    if isinstance(term, Apply):
        parts = (*term.args, *term.given) if _is_about_values(term) else ()
    else:
        parts = () if isinstance(term, Indexed) else term.children
    bound = term.variable if isinstance(term, Binder) else None
    inner = (name for part in parts for name in names_in(part) if name != bound)
    return tuple(dict.fromkeys((*own, *inner)))


class Equations:
    def __init__(self, statements: list[Statement]) -> None:
        self._rules: dict[Hashable, list[Rule]] = defaultdict(list)
        self._pairs: dict[frozenset[Term], list[Rule]] = defaultdict(list)
        for statement in statements:
            for rule in _rules(statement):
                self._pairs[frozenset(map(shape_of, (rule.head, rule.body)))].append(rule)
                if can_rewrite(rule):
                    self._rules[key(rule.head)].append(rule)
                    if isinstance(rule.head, Pow):
                        self._rules[key(rule.head.base)].append(rule)

    def restated(self, left: Term, right: Term, at: Statement) -> list[Rule]:
        """The earlier places that state this very equation."""
        found = self._pairs.get(frozenset(map(shape_of, (left, right))), [])
        return [
            rule
            for rule in found
            if rule.source and rule.source.order < at.order and _is_near(rule, at)
            if not rule.source.is_claim
        ]

    def about(self, name: Term, at: Statement, ahead: bool = True) -> list[Rule]:
        """The rules for a name, nearest first. What a theorem claims is never among them."""
        before, after = [], []
        for rule in self._rules.get(key(name), ()):
            source = rule.source
            assert source is not None
            if isinstance(rule.head, Binder) and rule.verdicts <= HOLDS:
                continue
            if source is at or source.is_claim or not _is_near(rule, at):
                continue
            if source.order < at.order:
                before.append(rule)
            elif ahead and _is_introduced(source, at) and source.section == at.section:
                after.append(rule)
        before.sort(key=lambda rule: -rule.source.order if rule.source else 0)
        usable = (rule for rule in (*before, *after) if rule.applied(name) is not None)
        return list({(rule.head, rule.body): rule for rule in usable}.values())

    def derived_for(self, claim: Statement, name: Term) -> list[Rule]:
        """What the proof of a claim starts from, and what it reaches by steps that hold."""
        later = [
            (source.order, abs(rule.sides[0] - rule.sides[1]), rule)
            for rule in self._rules.get(key(name), ())
            if (source := rule.source) and source.order > claim.order and not source.is_claim
            if source.is_displayed and _is_near(rule, claim, BEHIND) and rule.head == name
        ]
        found: list[Rule] = []
        for _, _, rule in sorted(later, key=lambda each: each[:2]):
            starts = not found or found[0].source is rule.source
            if not rule.verdicts <= {"proved", "checked", "definition" if starts else "proved"}:
                break
            found.append(rule)
        return found


def _is_near(rule: Rule, at: Statement, ahead: int = AHEAD) -> bool:
    return rule.source is not None and -ahead <= at.place - rule.source.place <= BEHIND


def _is_introduced(statement: Statement, at: Statement) -> bool:
    """Whether a later equation says what a name in an earlier one meant."""
    if statement.chain.link == "explains":
        return True
    return (
        statement.piece is not at.piece
        and not statement.is_solved
        and bool(_DEFINING.search(statement.sentence))
    )


def _rules(statement: Statement) -> Iterator[Rule]:
    """For each side, the others that it equals, the last and most explicit first."""
    for side in range(len(statement.sides)):
        if (head := statement.term(side)) is None:
            continue
        others = statement.equal_to(side)[::-1]
        for other in others if side == 0 or is_name(head) else others[:1]:
            if (body := statement.term(other)) is not None:
                yield Rule(head, body, statement, (side, other))


def can_rewrite(rule: Rule) -> bool:
    if isinstance(rule.head, Sum | Integral):
        closed = not any(isinstance(part, Sum | Integral) for part in rule.body.walk())
        return closed and rule.sides[0] == 0 and not is_name(rule.body)
    head = rule.head.base if isinstance(rule.head, Pow) else rule.head
    return is_name(rule.head) and all(part != head for part in names_in(rule.body))
