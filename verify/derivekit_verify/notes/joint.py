"""A random joint distribution of a few variables with a few values each."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from random import Random
from typing import Literal

from derivekit_verify.notes.goals import NoReading

Dependence = Literal["any", "independent", "identical"]
Key = tuple[str, tuple[Fraction, ...]]
Outcome = dict[Key, Fraction]

MOST_OUTCOMES = 260
_MOST_SHOWN = 9


@dataclass
class Joint:
    """A variable is keyed by its letter and subscripts. Each measure, p or q, has its own table."""

    seed: int
    dependence: Dependence
    supports: dict[Key, tuple[Fraction, ...]] = field(default_factory=dict)
    _tables: dict[str, list[tuple[Outcome, Fraction]]] = field(default_factory=dict)

    def add(self, key: Key, values: tuple[Fraction, ...]) -> None:
        if key not in self.supports:
            self.supports[key], self._tables = values, {}
        if math.prod(map(len, self.supports.values())) > MOST_OUTCOMES:
            raise NoReading

    def table(self, measure: str) -> list[tuple[Outcome, Fraction]]:
        if measure not in self._tables:
            points = product(*self.supports.values())
            outcomes = [dict(zip(self.supports, at, strict=True)) for at in points]
            weights = [self._weight(measure, outcome) for outcome in outcomes]
            mass = sum(weights)
            chances = (Fraction(weight, mass) for weight in weights)
            self._tables[measure] = list(zip(outcomes, chances, strict=True))
        return self._tables[measure]

    def _weight(self, measure: str, outcome: Outcome) -> int:
        def draw(*about: object) -> int:
            return Random(f"{self.seed} {measure} {about}").randint(1, 19)

        if self.dependence == "any":
            return draw(*sorted(outcome.items()))
        same = self.dependence == "identical"
        return math.prod(draw(key[0] if same else key, value) for key, value in outcome.items())

    def __str__(self) -> str:
        letters = (name + "".join(f"_{i}" for i in indices) for name, indices in self.supports)
        table = self.table("p")
        rows = [f"{chance} at ({', '.join(map(str, at.values()))})" for at, chance in table]
        rows[_MOST_SHOWN:] = ["…"] * (len(rows) > _MOST_SHOWN)
        return f"({', '.join(letters)}) has probability {', '.join(rows)}"
