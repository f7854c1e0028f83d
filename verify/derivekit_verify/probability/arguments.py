"""The arguments of a named distribution, among which a letter may stand for a whole vector."""

from collections.abc import Sequence
from dataclasses import replace

from derivekit_verify.catalogue.distributions import distribution_named
from derivekit_verify.core.binding import Name, fresh_symbol
from derivekit_verify.core.inference import NotationError, key_of
from derivekit_verify.core.offsets import offset, shifted
from derivekit_verify.core.probability import Law, Outcome, Quantity, Random, Run
from derivekit_verify.core.terms import (
    ONE,
    PI,
    Cases,
    Indexed,
    Relation,
    Symbol,
    Term,
    Vector,
    as_term,
)
from derivekit_verify.probability import laws
from derivekit_verify.probability.sorts import Sorts

Ends = tuple[Term, Term]


def law_named(
    name: str, args: Sequence[Term], sorts: Sorts, subject: Term | None = None
) -> Law | None:
    """The law with this name, if there is one. Its `subject` may show how long a vector is."""
    if (family := distribution_named(name)) is None:
        return None
    count = len(family.parameters)
    if laws.takes_vector(family, count - 1) and len(args) >= count:
        whole = vector(
            args[count - 1 :], sorts, None if subject is None else _size_of(subject, sorts)
        )
        args = (*args[: count - 1], whole)
    if len(args) != count:
        raise NotationError(
            f"the {family.title} distribution takes the arguments {', '.join(family.parameters)}"
        )
    return Law(family.title, tuple(args))


def _size_of(subject: Term, sorts: Sorts) -> Ends | None:
    if isinstance(subject, Run):
        return subject.lower, subject.upper
    name = key_of(subject)
    whole = Name(name.text, name.arity + (not isinstance(subject, Vector)))
    is_vector = isinstance(subject, Vector) or whole in sorts.random
    return sorts.extent(whole, whole.arity - 1) if is_vector else sorts.integer_range(subject)


def vector(written: Sequence[Term], sorts: Sorts, ends: Ends | None = None) -> Run:
    r"""`α_1, …, α_K`, `1, 2, 3`, `\boldsymbol{α} + \mathbf{N}` or the row `A_i`, as one run."""
    index = fresh_symbol(Symbol("k"), *written)
    if len(written) > 1:
        if any(isinstance(each, Run) for each in written):
            raise NotationError(r"write a vector as α_1, \dots, α_K, or list all its elements")
        tests = tuple(Relation("=", index, as_term(n)) for n in range(1, len(written)))
        return Run(Cases(tuple(written), tests), index, ONE, as_term(len(written)))
    (whole,) = written
    if isinstance(whole, Run):
        if whole.lower != ONE:
            raise NotationError(f"the elements of {whole} must be counted from 1")
        return whole
    has_bold = any(isinstance(part, Vector) for part in whole.walk())
    found: list[Indexed] = []

    def at_index(part: Term) -> Term:
        if isinstance(part, Vector) or (part == whole and not has_bold and part.parts):
            named = Symbol(r"\pi") if part == PI else part
            if isinstance(named, Symbol | Indexed | Vector):
                found.append(Indexed(named.name, (*named.children, index)))
                return found[-1]
        return part.map(at_index)

    body = at_index(whole)
    sizes = (sorts.extent(key_of(each), len(each.indices) - 1) for each in found)
    ends = next(filter(None, (*sizes, ends)), None)
    if not found or ends is None or ends[0] != ONE:
        raise NotationError(rf"the length of {whole} is not known: list it, as in θ_1, \dots, θ_K")
    return Run(body, index, *ends, "bold")


def with_element_bound(term: Term, element: Indexed, bound: Symbol) -> Term:
    """The term with a run that ends in the element split there, and that value now `bound`."""
    term = term.map(lambda child: with_element_bound(child, element, bound))
    if not isinstance(term, Quantity):
        return term

    def split(item: Term) -> tuple[Term, ...]:
        if not isinstance(item, Run) or not isinstance(item.body, Outcome):
            return (item,)
        value = item.body.value
        if not isinstance(value, Indexed) or key_of(value) != key_of(element):
            return (item,)
        place = element.indices[-1]
        own = Outcome(Random(key_of(item.body.variable).text, element.indices), bound)
        after, before = offset(place, item.upper), offset(item.lower, place)
        if len(element.indices) == 1 and 0 in (after, before):
            shorter = {"upper": shifted(place, -1)} if after == 0 else {"lower": shifted(place, 1)}
            return (replace(item, **shorter), own)[:: 1 if after == 0 else -1]  # type: ignore[arg-type]
        if len(element.indices) == 1 and max(after or 0, before or 0) > 0:
            return (item,)
        raise NotationError(f"{element} is summed over, and may be one of {item}: list it apart")

    of, given = (tuple(x for each in items for x in split(each)) for items in (term.of, term.given))
    return replace(term, of=of, given=given)
