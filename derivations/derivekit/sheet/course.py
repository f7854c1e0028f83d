"""What all the sheets of one course share: the title block and the look."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from derivekit.errors import InputError, caller
from derivekit_templates import Style


@dataclass(frozen=True)
class Course:
    """`templates` is a folder, relative to the file in which the course is written."""

    name: str = ""
    author: str = field(default="", kw_only=True)
    date: str = field(default="", kw_only=True)
    paper: str = field(default="a4", kw_only=True)
    macros: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    latex_preamble: str = field(default="", kw_only=True)
    typst_preamble: str = field(default="", kw_only=True)
    css: str = field(default="", kw_only=True)
    templates: str | Path | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.templates is not None:
            source = caller()
            folder = (Path(source.file if source else "").parent / self.templates).resolve()
            if not folder.is_dir():
                raise InputError(f"there is no folder of templates at {folder}", source)
            object.__setattr__(self, "templates", folder)
        self.style()  # so that a wrong paper or macro is reported at the author's line

    def style(self) -> Style:
        return Style(
            paper=self.paper,
            macros=self.macros,
            latex_preamble=self.latex_preamble,
            typst_preamble=self.typst_preamble,
            css=self.css,
            templates=Path(self.templates) if self.templates else None,
        )
