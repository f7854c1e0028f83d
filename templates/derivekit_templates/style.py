"""A course's own look."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from .errors import DocumentError

# The size of the body text, in points.
EM = 11.0
# Width and height in millimetres.
PAPERS = {"a4": (210.0, 297.0), "a5": (148.0, 210.0), "letter": (215.9, 279.4)}
TEMPLATE_NAMES = {"latex": "sheet.tex.j2", "typst": "sheet.typ.j2", "html": "sheet.html.j2"}
_LOADS = re.compile(
    r"\\(?:usepackage|RequirePackage|documentclass|LoadClass|input|includegraphics)"
    r"\s*(?:\[[^]]*\])?\s*\{([^}]+)\}"
)
_LOADABLE = ("", ".sty", ".cls", ".tex", ".pdf", ".png", ".jpg")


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
        for name in self.macros:
            if not re.fullmatch(r"\\?[A-Za-z]+", name):
                raise DocumentError(f"a macro is named {name!r}; a name has only letters")
        macros = {name.removeprefix("\\"): body for name, body in self.macros.items()}
        object.__setattr__(self, "macros", macros)
        names = TEMPLATE_NAMES.values()
        if self.templates is not None and not any(map(self.has_template, TEMPLATE_NAMES)):
            raise DocumentError(f"{self.templates} is no folder with any of {', '.join(names)}")

    def has_template(self, language: str) -> bool:
        return (
            self.templates is not None and Path(self.templates, TEMPLATE_NAMES[language]).is_file()
        )

    def customises(self, language: str) -> bool:
        preamble = self.latex_preamble if language == "latex" else self.typst_preamble
        return bool(preamble.strip()) or self.has_template(language)

    def files_named_in(self, latex: str) -> dict[str, bytes]:
        """Those files in the templates folder, such as a logo or a package, that LaTeX loads."""
        found: dict[str, bytes] = {}
        sources = [latex] if self.templates else []
        while sources:
            for names in _LOADS.findall(sources.pop()):
                for name, suffix in product(names.split(","), _LOADABLE):
                    path = Path(self.templates or "", Path(name.strip() + suffix).name)
                    if path.name not in found and path.is_file():
                        found[path.name] = path.read_bytes()
                        sources.append(found[path.name].decode(errors="replace"))
        return found

    @property
    def margin(self) -> float:
        """In millimetres, on every side."""
        return 15.0 if self.paper == "a5" else 24.0

    @property
    def text_width(self) -> float:
        """In ems of body text."""
        return (PAPERS[self.paper][0] - 2 * self.margin) / 25.4 * 72 / EM
