"""Join PDFs for printing, holding only one of them in memory at a time."""

from __future__ import annotations

import hashlib
import io
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from pypdf import PdfReader
from pypdf.errors import PyPdfError
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    IndirectObject,
    NameObject,
    NullObject,
    PdfObject,
)

from ..errors import DocumentError

_CATALOGUE, _PAGES = 1, 2
_MOST_REMEMBERED = 20_000
# Links and tags lead to the rest of their own document, and paper needs neither.
_PRINTED = ("/Type", "/Resources", "/Contents", "/MediaBox", "/CropBox", "/Rotate", "/Group")


def merge(paths: Iterable[Path], output: BinaryIO) -> None:
    merged = _MergedFile(output)
    for path in paths:
        try:
            with open(path, "rb") as file:
                merged.append(PdfReader(file))
        except PyPdfError as error:
            raise DocumentError(f"{path} cannot be merged: {error}") from error
    merged.finish()


class _MergedFile:
    """Writes each object as it is met. pypdf's own writer would keep them all until the end."""

    def __init__(self, output: BinaryIO) -> None:
        self.output = output
        self.size = output.write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
        self.offsets = array("Q", [0, 0, 0])
        self.pages = array("L")
        self.recent: dict[bytes, int] = {}

    def reserve(self) -> int:
        self.offsets.append(0)
        return len(self.offsets) - 1

    def write(self, number: int, content: bytes) -> None:
        self.offsets[number] = self.size
        self.size += self.output.write(b"%d 0 obj\n%s\nendobj\n" % (number, content))

    def add(self, content: bytes) -> int:
        """Students' sheets share most fonts and figures, which need be stored only once."""
        digest = hashlib.sha256(content).digest()
        if digest not in self.recent:
            if len(self.recent) > _MOST_REMEMBERED:
                self.recent.clear()
            self.recent[digest] = self.reserve()
            self.write(self.recent[digest], content)
        return self.recent[digest]

    def append(self, reader: PdfReader) -> None:
        numbers: dict[int, int] = {}

        def renumbered(value: PdfObject) -> PdfObject:
            if isinstance(value, IndirectObject) and value.pdf is not None:
                if value.idnum not in numbers:
                    target = value.get_object()
                    numbers[value.idnum] = self.add(
                        written(NullObject() if target is None else target)
                    )
                return IndirectObject(numbers[value.idnum], 0, None)
            if isinstance(value, DictionaryObject | ArrayObject):
                for key, child in list(value.items()):
                    value[key] = renumbered(child)
            return value

        def written(value: PdfObject) -> bytes:
            content = io.BytesIO()
            renumbered(value).write_to_stream(content)
            return content.getvalue()

        pages = [
            DictionaryObject({key: value for key, value in page.items() if key in _PRINTED})
            for page in reader.pages
        ]
        if len(pages) % 2:
            blank = {
                key: value for key, value in pages[-1].items() if key in ("/Type", "/MediaBox")
            }
            pages.append(DictionaryObject({**blank, NameObject("/Resources"): DictionaryObject()}))
        for page in pages:
            page[NameObject("/Parent")] = IndirectObject(_PAGES, 0, None)
            self.pages.append(self.reserve())
            self.write(self.pages[-1], written(page))

    def finish(self) -> None:
        kids = b" ".join(b"%d 0 R" % number for number in self.pages)
        self.write(_PAGES, b"<< /Type /Pages /Count %d /Kids [%s] >>" % (len(self.pages), kids))
        self.write(_CATALOGUE, b"<< /Type /Catalog /Pages %d 0 R >>" % _PAGES)
        self.output.write(b"xref\n0 %d\n0000000000 65535 f \n" % len(self.offsets))
        self.output.writelines(b"%010d 00000 n \n" % offset for offset in self.offsets[1:])
        trailer = b"trailer\n<< /Size %d /Root %d 0 R >>\nstartxref\n%d\n%%%%EOF\n"
        self.output.write(trailer % (len(self.offsets), _CATALOGUE, self.size))
