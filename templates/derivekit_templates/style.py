"""A course's own look."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .errors import DocumentError

# Width and height in millimetres.
PAPERS = {"a4": (210.0, 297.0), "a5": (148.0, 210.0), "letter": (215.9, 279.4)}


@dataclass(frozen=True)
class Style:
    r"""`macros` maps a name to its LaTeX, such as {"E": r"\mathbb{E}[#1]"}, in every format."""

    paper: str = "a4"
    macros: Mapping[str, str] = field(default_factory=dict)
    latex_preamble: str = ""
    typst_preamble: str = ""
    css: str = ""
    templates: Path | None = None

    def __post_init__(self) -> None:
        if self.paper not in PAPERS:
            raise DocumentError(f"paper is {self.paper!r}; it accepts {', '.join(PAPERS)}")
