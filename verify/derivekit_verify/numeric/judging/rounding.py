"""How close the sides of `≈` have to be."""

from fractions import Fraction

from derivekit_verify.core.terms import Div, Mul, Neg, Number, Pow, Relation, Term
from derivekit_verify.numeric.arithmetic.balls import Real, absolute, sign
from derivekit_verify.numeric.effort import OutOfReach


def half_unit(relation: Relation) -> Term:
    """Half a unit in the last place shown, on the side that is a written number."""

    def unit(term: Term, scaled: bool) -> Term | None:
        match term:
            case Number(_, places):
                return Number(Fraction(1, 2 * 10**places))
            case Neg(inner):
                return unit(inner, scaled)
            case Mul((Number(_, places) as number, *rest)) if (scaled and places) or (
                len(rest) == 1 and isinstance(rest[0], Pow) and rest[0].base == Number(Fraction(10))
            ):
                return Mul((unit(number, scaled) or number, *rest))
            case Div(Number(_, places) as number, bottom) if (
                scaled and places
            ) or bottom == Number(Fraction(100)):
                return Div(unit(number, scaled) or number, bottom)
        return None

    for scaled in (False, True):
        units = [u for side in (relation.right, relation.left) if (u := unit(side, scaled))]
        if units:
            numbers = [each for each in units if isinstance(each, Number)]
            return max(numbers, key=lambda n: n.value) if len(numbers) == 2 else units[0]
    raise OutOfReach("neither side of ≈ is a decimal, so nothing says how close they must be")


def may_be_rounded(side: Term, gap: Real) -> bool:
    """Whether the side is a number such as 1200, and the gap too small to change its 12."""
    if not isinstance(side, Number) or side.places or not side.value or side.value % 10:
        return False
    unit = 10
    while side.value % (10 * unit) == 0:
        unit *= 10
    return sign(2 * absolute(gap) - unit) <= 0
