"""Typesetting documents into a staging folder, unless the output folder already has them."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import derivekit_templates as page
from derivekit.building.cache import LOGS, Store, digest, digest_of_file, latex_version

ENDINGS: dict[page.Format, str] = {
    "pdf": ".pdf",
    "tex": ".tex",
    "html": ".html",
    "fragment": "-fragment.tex",
    "anki": ".txt",
}


class Folders(NamedTuple):
    out: Path
    staging: Path
    cache: Path


class Look(NamedTuple):
    """A style, the engine that it gets, and a hash of all else that its pages depend on."""

    style: page.Style
    engine: str
    digest: str


class Slip(NamedTuple):
    """Where a document goes, in which formats, and a hash of it and of its look."""

    edition: str
    stem: str
    formats: list[page.Format]
    key: str

    def path(self, format: page.Format) -> str:
        return f"{self.edition}/{self.stem}{ENDINGS[format]}"


class Press:
    def __init__(self, look: Look, folders: Folders) -> None:
        self._look = look
        self._folders = folders
        self._made = Store("files", folders.cache, most_in_memory=16)
        self._formulas = Store("formula", folders.cache)
        self.warnings: list[str] = []

    def close(self) -> None:
        if "_renderer" in vars(self):
            self._renderer.close()

    @cached_property
    def _renderer(self) -> page.Renderer:
        logs = self._folders.cache / LOGS
        return page.Renderer(
            self._look.style, self._look.engine, formulas=self._formulas, logs=logs
        )

    def reuse(self, slip: Slip, files: dict[str, str]) -> list[page.Format]:
        """Stage what is current, adding it to `files`, and return the formats that are not."""
        missing = [each for each in slip.formats if not self._reuse(slip.key, each, files)]
        return [*missing, *self._outdated(slip)]

    def run(self, orders: Sequence[tuple[Slip, page.Document]], is_first: bool) -> dict[str, str]:
        """Stage the files of each order, and return their paths with their hashes.

        The formulas of a sheet's first copy are kept for later builds.
        """
        files: dict[str, str] = {}
        due = [(*order, missing) for order in orders if (missing := self.reuse(order[0], files))]
        if due:
            formats = {each for _, _, missing in due for each in missing}
            with self._formulas.lasting(is_first):
                self._renderer.prepare([document for _, document, _ in due], sorted(formats))
        for slip, document, missing in due:
            files |= self._typeset(slip._replace(formats=missing), document)
        return files

    def _typeset(self, slip: Slip, document: page.Document) -> dict[str, str]:
        files: dict[str, str] = {}
        for name, data in self._renderer.render(document, slip.stem, slip.formats).items():
            files |= self.add(f"{slip.edition}/{name}", data)
        if self._renderer.warnings:
            # It is not remembered, because the cure may be a font, which no hash here covers.
            self.warnings += self._renderer.warnings
            self._renderer.warnings.clear()
            return files
        documents = {each: slip.path(each) for each in slip.formats}
        beside_tex = [name for name in files if name not in documents.values()]
        for each, path in documents.items():
            names = [path, *beside_tex] if path.endswith(".tex") else [path]
            self._made[f"{slip.key} {each}"] = self._engine_for(each), {n: files[n] for n in names}
        return files

    def add(self, name: str, data: bytes) -> dict[str, str]:
        (self._folders.staging / name).write_bytes(data)
        return {name: hashlib.sha256(data).hexdigest()}

    def merge(self, name: str, parts: dict[str, str]) -> dict[str, str]:
        """One PDF of staged ones, in the order given."""
        key, files = digest(name, parts), dict[str, str]()
        if not self._reuse(key, "pdf", files):
            path = self._folders.staging / name
            with path.open("wb") as merged:
                page.merge_pdfs([self._folders.staging / each for each in parts], merged)
            files[name] = str(digest_of_file(path))
            self._made[f"{key} pdf"] = self._engine_for("pdf"), files
        return files

    def _reuse(self, key: str, format: page.Format, files: dict[str, str]) -> bool:
        """Stage copies, because another build may replace the originals before this one ends."""
        engine, made = self._made.get(f"{key} {format}", (None, {}))
        if engine != self._engine_for(format):
            return False
        for name, expected in made.items():
            try:
                data = (self._folders.out / name).read_bytes()
            except OSError:
                return False
            if hashlib.sha256(data).hexdigest() != expected:
                return False
            self.add(name, data)
        files |= made
        return True

    def _outdated(self, slip: Slip) -> Iterable[page.Format]:
        """Formats left by an earlier build, which could still show what the author has removed."""
        for format in ("pdf", "tex", "html", "fragment"):
            name = slip.path(format)
            if format not in slip.formats and (found := digest_of_file(self._folders.out / name)):
                _, made = self._made.get(f"{slip.key} {format}", (None, {}))
                if made.get(name) != found:
                    yield format

    def _engine_for(self, format: page.Format) -> str:
        engine = self._look.engine if format == "pdf" else ""
        return engine + (latex_version() if engine == "latex" else "")
