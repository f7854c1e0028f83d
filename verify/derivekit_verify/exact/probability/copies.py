"""A sum of independent copies, or their counts, as one variable with a law of its own."""

from collections.abc import Sequence
from dataclasses import replace

from derivekit_verify.core.binding import Name, canonical, depends_on
from derivekit_verify.core.declarations import Distributed
from derivekit_verify.core.inference import key_of
from derivekit_verify.core.offsets import simplified_offsets
from derivekit_verify.core.probability import Law, Outcome, Random, Run, Setting, is_random
from derivekit_verify.core.terms import ZERO, And, Indicator, Relation, Sum, Term
from derivekit_verify.exact.probability.lowering import Lowering
from derivekit_verify.probability import laws

TOTAL = "#total"


def with_total_named(
    terms: Sequence[Term], lowering: Lowering, settings: Sequence[Setting]
) -> tuple[list[Term], Distributed | None]:
    """The terms with that variable in them, and its law, if the copies appear in no other way."""
    found: dict[Term, tuple[Name, Distributed]] = {}

    def named(term: Term) -> Term:
        match term:
            case Run(Outcome(Sum() as whole, value), index):
                counted = _counted(whole.body, index)
                if law := _law(counted, whole, term.children[2:], lowering, settings):
                    vector = replace(term, body=Random(TOTAL, (index,)))
                    found[canonical(whole)] = key_of(counted), Distributed(vector, law)
                    return replace(term, body=Outcome(vector.body, value))
            case Sum(body) if law := _law(body, term, (), lowering, settings):
                found[canonical(term)] = key_of(body), Distributed(Random(TOTAL), law)
                return Random(TOTAL)
            case Outcome(variable, value):
                return Outcome(named(variable), value)
        return term.map(named)

    renamed = list(map(named, terms))
    if len(found) != 1:
        return list(terms), None
    ((copy, statement),) = found.values()
    others = {key_of(p) for p in And(tuple(renamed)).walk() if isinstance(p, Random)}
    model = lowering.model
    is_alone = copy not in model.ancestors(others) and all(
        name.text == TOTAL or name in model.linked(copy) for name in others
    )
    if not is_alone:
        return list(terms), None
    lowering.facts.add("sum-of-copies")
    return renamed, statement


def _counted(body: Term, outcome: Term) -> Term:
    match body:
        case Indicator(Relation("=", one, other)) if outcome in (one, other):
            return one if other == outcome else other
    return ZERO


def _law(
    copy: Term, whole: Sum, size: tuple[Term, ...], lowering: Lowering, settings: Sequence[Setting]
) -> Law | None:
    """`size` is the range of the counts, which must be all the outcomes, or empty for a sum."""
    model = lowering.model
    if not isinstance(copy, Random) or copy.indices != (whole.variable,):
        return None
    statement = model.statement(copy, settings)
    if statement is None or not statement.independently or key_of(copy) in model.starts:
        return None
    if depends_on(And((statement.law, *statement.given)), whole.variable):
        return None
    sizes = [each.children[2:] for each in statement.law.children if isinstance(each, Run)]
    count = simplified_offsets(whole.upper - whole.lower + 1)
    if sizes != [size] * bool(size) or is_random(count) or not lowering.shows(count >= ZERO):
        return None
    return laws.sum_of_copies(statement.law, count)
