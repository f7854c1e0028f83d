"""Numbers, terms and results, as they are printed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from derivekit.authoring.derivation import Derivation
from derivekit.authoring.evaluation import Evaluation, as_decimal
from derivekit_verify.terms import Term, as_term

Number: TypeAlias = int | float | Fraction


@dataclass(frozen=True)
class Rounded:
    number: Number | Evaluation
    places: int


Value: TypeAlias = "str | Number | Term | Evaluation | Rounded | Sequence[Value]"


def rounded(number: Number | Evaluation, places: int = 3) -> Rounded:
    """A number, or a result of `.at(...)`, to be printed with this many decimal places."""
    if places < 0:
        raise ValueError(f"places is {places}; it accepts 0 or more")
    return Rounded(number, places)


def latex_of(value: Value) -> str:
    """A string is LaTeX already, and several values are separated by commas."""
    return ", ".join(spread(value))


def spread(value: Value) -> list[str]:
    """The LaTeX of each value that this stands for."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, Sequence):
        return list(map(latex_of, value))
    if isinstance(value, Evaluation):
        return spread(value.exact if value.places is None else Rounded(value, value.places))
    if isinstance(value, Derivation):
        raise TypeError(f'"{value.title}" has no value yet: put numbers in with .at(...)')
    if isinstance(value, Rounded):
        exact = value.number.value if isinstance(value.number, Evaluation) else value.number
        numbers = exact if isinstance(exact, tuple) else (exact,)
        return [str(as_decimal(each, value.places)) for each in numbers]
    return [str(as_term(value))]


def results_in(value: Value) -> Iterator[Derivation]:
    """The derivations that a value comes from, which must hold before it is printed."""
    if isinstance(value, Derivation):
        yield value
    elif isinstance(value, Rounded):
        yield from results_in(value.number)
    elif isinstance(value, Sequence) and not isinstance(value, str):
        for each in value:
            yield from results_in(each)
