"""How many digits a claim needs before a tie can be believed."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

from derivekit_verify.binding import free_names
from derivekit_verify.numeric.arithmetic.balls import may_be_zero, size
from derivekit_verify.numeric.compiling.formulas import Values
from derivekit_verify.numeric.compiling.precise import Precise
from derivekit_verify.numeric.effort import Effort, EvaluationError
from derivekit_verify.numeric.judging.comparison import Depth
from derivekit_verify.numeric.structure import (
    needs_analysis,
)
from derivekit_verify.terms import (
    Add,
    At,
    Binder,
    Div,
    Function,
    Integral,
    Mul,
    Neg,
    Number,
    SimplexIntegral,
    Sum,
    Term,
)

# Twenty-five digits.
DEEP_BITS = 83
# For a function that levels off, the bits to which it is that level at x.
_SATURATING: dict[str, Callable[[float], float]] = {
    "Phi": lambda x: 0.73 * x * x,
    "erf": lambda x: 1.45 * x * x,
    "tanh": lambda x: 2.89 * x,
}


def depth_for(claim: Term) -> Depth:
    """Deep enough to see the last digit of every decimal, and every tiny constant that is added."""
    required = 0.0
    for part in dict.fromkeys(claim.walk()):
        if isinstance(part, Number) and part.places > 4:
            digits = part.places + math.log10(1 + int(part.value))
            required = max(required, 3.33 * digits + 4)
        elif isinstance(part, Add):
            sizes = list(map(_constant_size, part.terms))
            spread = max(sizes) - min(sizes)
            required = max(required, spread + 8 if min(sizes) < -12 or spread > 40 else 0)
        elif isinstance(part, Function) and part.name in _SATURATING and not free_names(part):
            x = 2 ** min(_constant_size(part.args[0]), 30)
            required = max(required, _SATURATING[part.name](x) + 16 if x > 4 else 0)
    return Depth(max(DEEP_BITS, required + 24), required)


def is_left_to_grids(claim: Term) -> bool:
    """Whether the claim has integrals, and each moves with the variables over a natural range.

    Quadrature to many digits is slow. It is kept for where a tiny error could hide at every
    sample: an integral that is a constant, or one cut off at some number such as 10.
    """
    integrals = [part for part in claim.walk() if isinstance(part, Integral | SimplexIntegral)]
    ends = [part for each in integrals for end in each.children[2:] for part in end.walk()]
    cut_off = any(isinstance(part, Number) and part.value > 2 for part in ends)
    return bool(integrals) and all(map(free_names, integrals)) and not cut_off


def _constant_size(term: Term) -> float:
    """The base-2 logarithm of a term's constant factor."""
    match term:
        case Neg(inner):
            return _constant_size(inner)
        case Mul(factors):
            return sum(map(_constant_size, factors))
        case Div(top, bottom):
            return _constant_size(top) - _constant_size(bottom)
        case Number(value):
            return size(value) if value else 0.0
    if free_names(term) or needs_analysis(term):
        return 0.0
    try:
        value = Precise(Effort(5000)).compile(term)({})
    except EvaluationError:
        return 0.0
    return 0.0 if may_be_zero(value) else size(value)


def with_cut_offs(depth: Depth, claim: Term, effort: Effort, point: Values) -> Depth:
    """Deep enough to see the tail that is lost when a sum or integral stops at a number like 50."""
    required = depth.required
    counts = Counter(part for part in claim.walk() if isinstance(part, Number) and part.value > 2)
    for whole in _outermost_ranges(claim) if counts else ():
        in_ends = Counter(part for end in whole.children[2:] for part in end.walk())
        # A number that occurs elsewhere too has been allowed for, as in 1 - e^{-100}.
        unanswered = {number for number, count in counts.items() if in_ends[number] == count}
        for end in whole.children[2:]:
            if not unanswered.isdisjoint(end.walk()):
                with suppress(EvaluationError):
                    edge = At(whole.body, whole.variable, end)
                    total, last = (Precise(effort).compile(each)(point) for each in (whole, edge))
                    if (
                        not (may_be_zero(total) or may_be_zero(last))
                        and size(total) > size(last) + 8
                    ):
                        required = max(required, size(total) - size(last) + 20)
    return Depth(max(depth.wanted, required + 8), required)


def _outermost_ranges(term: Term) -> Iterator[Sum | Integral]:
    if isinstance(term, Sum | Integral):
        yield term
    elif not isinstance(term, Binder | SimplexIntegral):
        for child in term.children:
            yield from _outermost_ranges(child)
