"""Which points a claim is tried at, and how closely its sides must agree."""

import math
from collections.abc import Callable, Iterator

from derivekit_verify.binding import Name, free_names, substitute
from derivekit_verify.numeric.arithmetic.balls import may_be_zero, size
from derivekit_verify.numeric.compiling.landmarks import Landmark, own_landmarks
from derivekit_verify.numeric.compiling.precise import Precise
from derivekit_verify.numeric.effort import Effort, EvaluationError
from derivekit_verify.numeric.judging.comparison import Depth
from derivekit_verify.numeric.sampler.drawing import Style
from derivekit_verify.numeric.structure import (
    Loop,
    infinity,
    is_never_negative,
    needs_analysis,
    uses,
)
from derivekit_verify.terms import (
    ZERO,
    Add,
    Binder,
    Div,
    ForAll,
    Function,
    Indexed,
    Integral,
    Mul,
    Neg,
    Number,
    Relation,
    SimplexIntegral,
    Symbol,
    Term,
)

# Small and round points come first, so that the first counterexample is a simple one.
ESSENTIAL = (
    Style("round", 0, full=True),
    Style("round", 1, full=True),
    Style("round", 2, full=True),
    Style("generic", 2),
    Style("edge", 1),
    Style("generic", 3, full=True),
    Style("zero", 2, share=0.5),
    Style("tie", 2, full=True),
    Style("generic", 6, full=True),
    Style("generic", 1, signs="negative"),
    Style("small", 2, share=0.6, decades=1),
    Style("large", 2, share=0.6, decades=1),
    Style("threshold", 2, share=0.7),
    Style("zero", 1),
    Style("generic", 1, signs="unit"),
    Style("edge", 2, share=0.5),
    Style("generic", 11, full=True, signs="positive"),
    Style("generic", 4),
)
FURTHER = (
    Style("round", 1),
    Style("edge", 3, share=0.5),
    Style("tie", 3, share=0.5),
    Style("threshold", 3, share=0.7),
    Style("generic", 5),
    Style("zero", 3, share=0.3),
    Style("large", 3, share=0.5),
    Style("small", 3, share=0.5),
    Style("round", 3),
    Style("threshold", 1),
    Style("generic", 7),
    Style("edge", 1, share=0.7),
)
LAST = (
    Style("generic", 4, full=True),
    Style("generic", 5, full=True),
    Style("large", 1, decades=6),
    Style("small", 1, decades=6),
    Style("generic", 24, full=True),
    Style("large", 24, full=True, decades=2),
    Style("small", 11, full=True, decades=2),
)
SWEEP = tuple(Style("generic", reach, full=True) for reach in range(7, 11))
MOST_AIMS = 12
# Twenty-five digits.
DEEP_BITS = 83
# For a function that levels off, the bits to which it is that level at x.
_SATURATING: dict[str, Callable[[float], float]] = {
    "Phi": lambda x: 0.73 * x * x,
    "erf": lambda x: 1.45 * x * x,
    "tanh": lambda x: 2.89 * x,
}


def aims(claim: Term, never_negative: frozenset[Name]) -> list[Term]:
    """Conditions that put a point on a landmark of the claim, or to one side of it."""
    found: dict[Term, None] = {}
    for mark in _landmarks(claim):
        term = mark.term
        if isinstance(term, Symbol | Indexed) or needs_analysis(term) or not free_names(term):
            continue
        if mark.kind == "pole" and not is_never_negative(term, never_negative):
            found |= dict.fromkeys((term < ZERO, Relation("=", term, ZERO)))
        elif mark.kind == "peak":
            found[Relation("=", term, ZERO)] = None
        elif mark.kind == "kink":
            found |= dict.fromkeys((Relation("=", term, ZERO), term < ZERO, term > ZERO))
    return list(found)[:MOST_AIMS]


def _landmarks(term: Term, inside: bool = False) -> Iterator[Landmark]:
    if not isinstance(term, Relation) or inside:
        yield from own_landmarks(term)
    elif term.op in ("<", ">", "!="):
        yield from (mark._replace(kind="peak") for mark in own_landmarks(term))
    for at, child in enumerate(term.children):
        for mark in _landmarks(child, inside or isinstance(term, Relation)):
            if isinstance(term, SimplexIntegral):
                continue
            if at > 0 or not isinstance(term, Binder) or not uses(mark.term, term.variable):
                yield mark
            elif mark.kind == "kink" and _compares_labels(mark.term):
                # Round values and ties see to a test such as [x_n = k] without any aiming.
                continue
            elif isinstance(term, Loop | ForAll) and not infinity(term.lower):
                yield mark._replace(term=substitute(mark.term, {term.variable: term.lower}))


def _compares_labels(gap: Term) -> bool:
    match gap:
        case Add((Symbol() | Indexed(), Neg(Symbol() | Indexed() | Number()))):
            return True
    return False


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
