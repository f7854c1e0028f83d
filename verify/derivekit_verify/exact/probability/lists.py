"""Lists of outcomes, such as `x_{1:t-1}, x_t`, in one form."""

from collections.abc import Iterable
from dataclasses import replace

from derivekit_verify.core.binding import canonical, substitute
from derivekit_verify.core.offsets import offset, shifted, simplified_offsets
from derivekit_verify.core.probability import Run
from derivekit_verify.core.terms import Term
from derivekit_verify.exact.probability.lowering import Lowering

MOST_LISTED = 8


def merged(items: Iterable[Term], lowering: Lowering) -> list[Term]:
    """The same list, with each run as long as it can be made, and short ones written out."""
    found = list(dict.fromkeys(x for each in items for x in _listed(simplified_offsets(each))))
    for run in [each for each in found if isinstance(each, Run)]:
        for other in found:
            if run in found and other != run and (longer := _joined(run, other, lowering)):
                return merged([*(x for x in found if x not in (run, other)), longer], lowering)
    return found


def element(run: Run, index: Term) -> Term:
    return simplified_offsets(substitute(run.body, {run.variable: index}))


def _listed(item: Term) -> list[Term]:
    if not isinstance(item, Run):
        return [item]
    length = offset(item.upper, item.lower)
    if length is None or length >= MOST_LISTED or item.style == "bold":
        return [item]
    return [x for n in range(length + 1) for x in _listed(element(item, shifted(item.lower, n)))]


def _joined(run: Run, other: Term, lowering: Lowering) -> Run | None:
    after, before = shifted(run.upper, 1), shifted(run.lower, -1)
    if canonical(other) == canonical(element(run, after)):
        longer = replace(run, upper=after)
    elif canonical(other) == canonical(element(run, before)):
        longer = replace(run, lower=before)
    elif (
        isinstance(other, Run)
        and offset(other.lower, after) == 0
        and canonical(element(other, run.variable)) == canonical(run.body)
        and lowering.shows(run.upper <= other.upper)
    ):
        longer = replace(run, upper=other.upper)
    else:
        return None
    return longer if lowering.shows(before <= run.upper) else None
