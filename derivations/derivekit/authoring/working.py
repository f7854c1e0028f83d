"""What a derivation leaves behind: lines to print, and the steps that those lines claim."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from derivekit.errors import Source
from derivekit_verify.proofs import Obligation
from derivekit_verify.verdicts import STRONGEST_FIRST, Status, Verdict

if TYPE_CHECKING:
    from derivekit.authoring.derivation import Derivation


@dataclass(frozen=True)
class Step:
    """One claim of a derivation. `latex` shows it whole, with both sides."""

    id: str
    source: Source
    latex: str
    obligation: Obligation


@dataclass(frozen=True)
class Line:
    """A printed row, in LaTeX. An empty `left` continues the row above.

    `qualifier` is a formula such as `k = 1, \\dots, K`. `reason` is prose with `$…$` formulas, and
    does not name the `lemmas`: the page adds a link to each. A row that states a definition or a
    premise claims nothing, so it has no step.
    """

    left: str
    relation: str
    right: str
    qualifier: str = ""
    reason: str = ""
    lemmas: tuple[Derivation, ...] = ()
    step: Step | None = None
    is_result: bool = False
    is_gap: bool = False


@dataclass(frozen=True)
class Display:
    """Rows that are aligned at their relation signs."""

    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Remark:
    """Prose between displays, with `$…$` formulas. It is printed and not checked."""

    text: str


@dataclass(frozen=True)
class Report:
    """The verdict on each step. It is true when there are steps and all of them hold."""

    verdicts: tuple[tuple[Step, Verdict], ...]

    @property
    def counts(self) -> Counter[Status]:
        return Counter(verdict.status for _, verdict in self.verdicts)

    @property
    def status(self) -> Status:
        """The status of the weakest step."""
        return max(self.counts, key=STRONGEST_FIRST.index, default="undecided")

    def __bool__(self) -> bool:
        return self.status in ("proved", "checked")

    def __str__(self) -> str:
        return "\n".join(f"{s.source}: {s.latex}\n    {verdict}" for s, verdict in self.verdicts)

    def _repr_markdown_(self) -> str:
        return "\n".join(f"- ${s.latex}$ **{v.status}**" + _why(v) for s, v in self.verdicts)


def _why(verdict: Verdict) -> str:
    return "" if verdict.holds else f": `{verdict.reason}` {verdict.hint}"
