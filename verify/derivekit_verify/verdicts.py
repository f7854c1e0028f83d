"""What each route answers, and the verdict that the two answers make."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["proved", "checked", "undecided", "refuted"]
STRONGEST_FIRST: tuple[Status, ...] = ("proved", "checked", "undecided", "refuted")


@dataclass(frozen=True)
class Proof:
    """The exact route's yes, with the names of the facts that it took on trust."""

    facts: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Held:
    """The numeric route's yes: the number of valid samples, and a phrase that describes them."""

    samples: int
    description: str


@dataclass(frozen=True)
class Counterexample:
    """A point that the assumptions allow and where the claim fails, as text for people.

    `values` pairs each variable's LaTeX with its value. A side with no value says why.
    """

    values: tuple[tuple[str, str], ...]
    left: str
    right: str

    def __str__(self) -> str:
        point = ", ".join(f"{name} = {value}" for name, value in self.values)
        sides = f"the left side is {self.left} and the right side is {self.right}"
        return f"at {point}, {sides}" if point else sides


@dataclass(frozen=True)
class Unknown:
    """A route's "cannot tell", with the reason and what the author can do."""

    reason: str


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str
    facts: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    hint: str = ""

    @property
    def holds(self) -> bool:
        return self.status in ("proved", "checked")

    def __bool__(self) -> bool:
        # So that `assert check(...)` cannot pass on a refuted step.
        return self.holds

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}" + (f" ({self.hint})" if self.hint else "")
