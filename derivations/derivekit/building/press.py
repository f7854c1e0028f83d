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


class Order(NamedTuple):
    document: page.Document
    edition: str
    stem: str
    formats: tuple[page.Format, ...]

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

    def run(self, orders: Sequence[Order], is_first: bool) -> dict[str, str]:
        """Stage the files of each order, and return their paths with their hashes.

        The formulas of a sheet's first copy are kept for later builds.
        """
        files: dict[str, str] = {}
        due: list[tuple[Order, str, list[page.Format]]] = []
        for order in orders:
            key = digest(order.stem, digest_of_page(order.document), self._look.digest)
            missing = [each for each in order.formats if not self._reuse(key, each, files)]
            missing += self._outdated(order, key)
            due += [(order, key, missing)] * bool(missing)
        if due:
            formats = {each for _, _, missing in due for each in missing}
            with self._formulas.lasting(is_first):
                self._renderer.prepare([order.document for order, _, _ in due], sorted(formats))
        for order, key, missing in due:
            files |= self._typeset(order, key, missing)
        return dict(sorted(files.items()))

    def _typeset(self, order: Order, key: str, formats: list[page.Format]) -> dict[str, str]:
        files: dict[str, str] = {}
        for name, data in self._renderer.render(order.document, order.stem, formats).items():
            files |= self.add(f"{order.edition}/{name}", data)
        if self._renderer.warnings:
            # It is not remembered, because the cure may be a font, which no hash here covers.
            self.warnings += self._renderer.warnings
            self._renderer.warnings.clear()
            return files
        documents = {each: order.path(each) for each in formats}
        beside_tex = [name for name in files if name not in documents.values()]
        for each, path in documents.items():
            names = [path, *beside_tex] if path.endswith(".tex") else [path]
            self._made[f"{key} {each}"] = self._engine_for(each), {n: files[n] for n in names}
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

    def _outdated(self, order: Order, key: str) -> Iterable[page.Format]:
        """Formats left by an earlier build, which could still show what the author has removed."""
        for format in ("pdf", "tex", "html", "fragment"):
            name = order.path(format)
            if format not in order.formats and (found := digest_of_file(self._folders.out / name)):
                _, made = self._made.get(f"{key} {format}", (None, {}))
                if made.get(name) != found:
                    yield format

    def _engine_for(self, format: page.Format) -> str:
        engine = self._look.engine if format == "pdf" else ""
        return engine + (latex_version() if engine == "latex" else "")


def digest_of_page(document: page.Document | page.Blocks) -> str:
    text = repr(document)
    drawings = page.walk(document) if "Drawing(" in text else ()
    pictures = [hashlib.sha256(each).digest() for each in drawings if isinstance(each, bytes)]
    return digest(text, pictures)
