"""The work on a few copies of one sheet, which any process can do: fill, check and typeset."""

from __future__ import annotations

import atexit
import re
from collections import Counter
from typing import Any, NamedTuple, cast

import derivekit_templates as page
from derivekit.building.cache import digest
from derivekit.building.editions import compose_and_count
from derivekit.building.figures import Easel
from derivekit.building.inputs import Inputs
from derivekit.building.key import key_row
from derivekit.building.origins import Origin
from derivekit.building.press import Folders, Look, Press, Slip
from derivekit.building.receipts import Receipt, Receipts
from derivekit.building.request import Request, account
from derivekit.building.roster import Student
from derivekit.building.verdicts import check_copy
from derivekit.errors import InputError, Source
from derivekit.sheet.content import Ready
from derivekit.sheet.course import Course
from derivekit.sheet.domains import typed
from derivekit.sheet.parameters import Values
from derivekit.sheet.sheet import Filled

SUBTITLES = {"handout": "", "solutions": "Solutions", "gaps": "Fill in the gaps", "cards": "Cards"}


class Copy(NamedTuple):
    """One student's sheet or, with no student, everyone's."""

    student: Student | None
    values: Values

    def stem(self, name: str, edition: str) -> str:
        return f"{name}-{edition}" + (f"-{self.student.file_part}" if self.student else "")

    @property
    def description(self) -> str:
        settings = " ".join(f"--set '{name}={typed(value)}'" for name, value in self.values.items())
        return f"In the variant for {self.student.id} ({settings}):" if self.student else ""


class Batch(NamedTuple):
    origin: Origin
    name: str
    course: Course
    look: Look
    copies: list[Copy]
    is_first: bool = True


class Done(NamedTuple):
    inputs: Inputs
    files: dict[str, str]
    receipts: list[Receipt]
    warnings: list[str]


class Workshop:
    """Called with batches. A worker process gets its own, with its own presses."""

    def __init__(self, request: Request, folders: Folders, surroundings: str | None) -> None:
        self._arguments = request, folders, surroundings
        self._request = request
        self._folders = folders
        self._easel = Easel(folders.cache)
        self._receipts = Receipts(surroundings if request.is_for_a_class else None, folders.cache)
        self._presses: dict[str, Press] = {}
        self._filled: dict[tuple[str, Student | None], Filled] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _opened_in_a_worker, self._arguments

    def close(self) -> None:
        for press in self._presses.values():
            press.close()

    def press(self, look: Look) -> Press:
        if (key := look.digest + look.engine) not in self._presses:
            self._presses[key] = Press(look, self._folders)
        return self._presses[key]

    def preview(self, batch: Batch) -> Filled:
        """The batch's first copy, which is kept so that the author's code runs only once for it."""
        first = batch.copies[0]
        self._filled[batch.name, first.student] = filled = self._fill(batch, first)
        return filled

    def __call__(self, batch: Batch) -> Done:
        press, inputs = self.press(batch.look), batch.origin.inputs
        files: dict[str, str] = {}
        receipts: list[Receipt] = []
        orders: list[tuple[Slip, page.Document]] = []
        for copy in batch.copies:
            identity = self._identity(batch, copy)
            receipt = self._receipts.recall(identity, inputs)
            if not receipt or any(press.reuse(slip, files) for slip in receipt.slips):
                receipt, documents = self._compose(batch, copy)
                self._receipts.keep(identity, inputs, receipt)
                orders += zip(receipt.slips, documents, strict=True)
            receipts.append(receipt)
        try:
            files |= press.run(orders, batch.is_first)
        except page.DocumentError as error:
            filled = self._fill(batch, batch.copies[0])
            raise InputError(str(error), _source_of(str(error), filled)) from error
        warnings, press.warnings = press.warnings, []
        return Done(inputs, dict(sorted(files.items())), receipts, warnings)

    def _identity(self, batch: Batch, copy: Copy) -> str:
        student = copy.student and copy.student._replace(row=0)
        sheet = str(batch.origin.target), batch.name, batch.course, batch.look.digest
        return digest(sheet, student, copy.values, self._request.editions, self._request.formats)

    def _fill(self, batch: Batch, copy: Copy) -> Filled:
        if filled := self._filled.pop((batch.name, copy.student), None):
            return filled
        try:
            with batch.origin.running():
                filled = batch.origin.sheets[batch.name].fill(copy.values)
                for derivation in filled.derivations:
                    derivation.steps  # noqa: B018 (their code runs now, beside its siblings)
        except InputError as error:
            cause = "\n".join(filter(None, [error.cause, copy.description.rstrip(":")]))
            raise InputError(cause, error.source) from error
        return filled

    def _compose(self, batch: Batch, copy: Copy) -> tuple[Receipt, list[page.Document]]:
        filled = self._fill(batch, copy)
        counts = check_copy(filled.derivations, self._folders.cache, copy.description)
        editions = dict.fromkeys(self._request.editions)
        with batch.origin.running():
            needed = {**editions, "handout": None} if copy.student else editions
            bodies, roles = compose_and_count(filled, needed, self._easel.draw)
        counts += roles
        sheet, course, student = filled.sheet, batch.course, copy.student or Student("")
        overridden = course != sheet.course
        slips, documents = [], []
        for edition in editions:
            document = page.Document(
                sheet.title,
                bodies[edition],
                course=course.name,
                author=(overridden and course.author) or sheet.author or course.author,
                date=sheet.date or course.date,
                edition=SUBTITLES[edition],
                student_name=student.name,
                student_id=student.id,
                closing=_closing(counts) if edition == "solutions" else "",
            )
            stem = copy.stem(batch.name, edition)
            key = digest(stem, _digest_of(document), batch.look.digest)
            slips.append(Slip(edition, stem, self._formats(edition), key))
            documents.append(document)
        if not copy.student:
            return Receipt(slips, counts, {}, ""), documents
        row = key_row(copy.student, filled)
        return Receipt(slips, counts, row, _digest_of(bodies["handout"])), documents

    def _formats(self, edition: str) -> list[page.Format]:
        formats = [*self._request.formats]
        formats += ["tex"] * ("pdf" in formats) + ["anki"] * (edition == "cards")
        return cast("list[page.Format]", list(dict.fromkeys(formats)))


def _opened_in_a_worker(request: Request, folders: Folders, surroundings: str | None) -> Workshop:
    workshop = Workshop(request, folders, surroundings)
    atexit.register(workshop.close)
    return workshop


def _digest_of(document: page.Document | page.Blocks) -> str:
    text = repr(document)
    drawings = page.walk(document) if "Drawing(" in text else ()
    return digest(text, [each for each in drawings if isinstance(each, bytes)])


def _source_of(message: str, filled: Filled) -> Source | None:
    """The author's line with the formula or unknown command that an engine complains of."""
    unknown = re.search(r"Undefined control sequence near .*(\\[a-zA-Z]+)'", message)
    for item in filled.items():
        for node in page.walk(item.blocks if isinstance(item, Ready) else ()):
            if isinstance(node, page.Math | page.Display) and (
                f"${node.latex}$" in message or (unknown and unknown[1] in node.latex)
            ):
                return item.source
    return filled.sheet.source and filled.sheet.source._replace(line=None)


def _closing(counts: Counter[str]) -> str:
    return f"{account(counts)}; prose and tables are not checked."
