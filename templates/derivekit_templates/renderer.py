"""The entry point: documents in, bytes by file name out."""

from collections.abc import Iterable, MutableMapping
from pathlib import Path
from typing import Literal

from .model import Document
from .style import Style

Format = Literal["pdf", "tex", "fragment", "html", "anki"]
Engine = Literal["latex", "typst"]


def choose_engine(requested: str, style: Style) -> Engine:
    """Settle `auto`, `latex` or `typst`, refusing an engine that would drop a customisation."""
    raise NotImplementedError


class Renderer:
    """Renders documents in one style. Keep one for each process, and use it as a context."""

    def __init__(
        self,
        style: Style | None = None,
        engine: str = "auto",
        *,
        formulas: MutableMapping[str, str] | None = None,
        logs: Path | None = None,
    ) -> None:
        raise NotImplementedError

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        raise NotImplementedError

    def prepare(self, documents: Iterable[Document], formats: Iterable[Format]) -> None:
        raise NotImplementedError

    def render(self, document: Document, name: str, formats: Iterable[Format]) -> dict[str, bytes]:
        raise NotImplementedError
