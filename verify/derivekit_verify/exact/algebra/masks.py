"""Sets of possible signs, as bit masks, and their arithmetic."""

NEGATIVE, NOUGHT, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
# Two more properties that a fact can state.
INTEGER, DEFINED = 8, 16

OF_RELATION = {
    "<": NEGATIVE,
    "=": NOUGHT,
    ">": POSITIVE,
    "<=": NONPOSITIVE,
    "!=": NONZERO,
    ">=": NONNEGATIVE,
}


def negated(signs: int) -> int:
    return signs & NOUGHT | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2


def of_product(left: int, right: int) -> int:
    return (
        (right if left & POSITIVE else 0)
        | (negated(right) if left & NEGATIVE else 0)
        | left & NOUGHT
    )


def of_sum(left: int, right: int) -> int:
    either = (left | right) & NONZERO
    return ANY if either == NONZERO else either | left & right & NOUGHT


def of_magnitude(signs: int) -> int:
    return signs & NOUGHT | (POSITIVE if signs & NONZERO else 0)
