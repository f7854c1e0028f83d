"""Subscripts that turn out to be labels, once all the formulas are terms."""

from collections.abc import Callable, Sequence

from derivekit_verify.core.declarations import Distributed
from derivekit_verify.core.probability import Law, Run
from derivekit_verify.core.terms import (
    ONE,
    And,
    Apply,
    Boundary,
    Defined,
    Derivative,
    Extreme,
    ForAll,
    Indexed,
    IntegerIn,
    Integral,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
)
from derivekit_verify.latex.elaboration.scope import Scope


def with_labels(terms: Sequence[Term], scope: Scope) -> list[Term]:
    """Make `σ_X`, `μ_x` and `z_{α/2}` plain names: their subscripts do not count anything."""
    parts = [part for term in terms for part in term.walk()]
    counted = set[Term](map(Symbol, "ijklmn"))
    continuous = set[Term]()
    for part in parts:
        if isinstance(part, Sum | Product | Extreme | ForAll | IntegerIn | Run):
            counted.update(each for end in part.children[-3:] for each in end.walk())
        elif isinstance(part, Distributed) and isinstance(law := part.law, Law):
            counted.update([part.variable] * (law.family in ("categorical", "Bernoulli")))
        elif isinstance(part, Integral | Boundary | Derivative):
            continuous.add(part.variable)
    continuous |= _said_to_be_real(terms) - counted
    counted -= continuous
    sequences = {
        p.name for p in parts if isinstance(p, Indexed | Apply) and counted & set(p.indices)
    }

    def is_tag(letter: Symbol, name: str) -> bool:
        if letter in counted or (name in sequences and letter not in continuous):
            return False
        if letter.name.isupper():
            return letter.name not in scope.alone
        return letter in continuous or letter.name[0] in "xyz\\"

    def is_label(term: Indexed | Apply) -> bool:
        if isinstance(term, Apply) and scope.has_declarations:
            return False
        inside = [part for index in term.indices for part in index.walk()]
        letters = [part for part in inside if isinstance(part, Symbol)]
        nested = any(isinstance(part, Indexed) for part in inside)
        return bool(letters) and not nested and all(is_tag(each, term.name) for each in letters)

    return [_labelled(term, is_label) for term in terms]


def _said_to_be_real(terms: Sequence[Term]) -> set[Term]:
    """The letters that are assumed to be in ℝ or [0, 1], so that a subscript does not count."""
    parts = [x for each in terms for x in (each.conditions if isinstance(each, And) else (each,))]
    real = {each.term for each in parts if isinstance(each, Defined)}
    bounds = (each for each in parts if isinstance(each, Relation) and each.op in ("<", "<="))
    return real | {each.left for each in bounds if each.right == ONE}


def _labelled(term: Term, is_label: Callable[[Indexed | Apply], bool]) -> Term:
    """The term with the chosen subscripts made part of their names."""
    if isinstance(term, Indexed | Apply) and term.indices and is_label(term):
        name = str(Indexed(term.name, term.indices))
        if isinstance(term, Indexed):
            return Symbol(name)
        term = Apply(name, term.args, term.given, (), term.separator, term.brackets)
    return term.map(lambda child: _labelled(child, is_label))
