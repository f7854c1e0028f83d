"""The work of a build: plan, check, typeset into a staging folder, and publish."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import derivekit_templates as page
from derivekit.building.cache import cache_folder, digest
from derivekit.building.copies import Batch, Copy, Done, Workshop
from derivekit.building.inputs import Inputs
from derivekit.building.key import key_file
from derivekit.building.origins import Origin, Target, read_course
from derivekit.building.press import Folders, Look
from derivekit.building.publishing import publish
from derivekit.building.receipts import Receipt
from derivekit.building.request import BuiltSheet, Request
from derivekit.building.roster import Student, read_roster
from derivekit.building.variants import Deck
from derivekit.building.verdicts import check_each_step
from derivekit.errors import InputError, Source
from derivekit.parallel import ordered_map
from derivekit.sheet.course import Course
from derivekit.sheet.sheet import Sheet, with_lemmas

# Enough to share one run of the formula converter, and few enough to keep all cores busy.
COPIES_IN_A_BATCH = 16


@dataclass
class _Plan:
    """One sheet. `whole` has all of its copies."""

    whole: Batch
    built: BuiltSheet
    receipts: list[Receipt] = field(default_factory=list)

    def batches(self) -> Iterator[Batch]:
        copies, start, size = self.whole.copies, 0, 1
        # Small ones first, so that the time of the whole can be foreseen early.
        while start < len(copies):
            yield self.whole._replace(copies=copies[start : start + size], is_first=not start)
            start, size = start + size, min(4 * size, COPIES_IN_A_BATCH)

    def gather(self, done: Done) -> None:
        ours = self.whole.origin.inputs
        for name, state in done.inputs.states.items():
            if name.endswith(".py") and ours.states.get(name, state) != state:
                raise InputError("this file changed during the build; build again", Source(name))
        ours.merge(done.inputs)
        if not self.built.files:
            vars(self.built).update(done.receipts[0].counts)
        _claim(self.built.files, done.files)
        self.built.warnings += done.warnings
        self.receipts += [each._replace(slips=[]) for each in done.receipts]


def produce(
    reads: Mapping[Target, Inputs],
    current: list[BuiltSheet],
    request: Request,
    inputs: Inputs,
    jobs: int | None,
    surroundings: str | None,
) -> tuple[dict[Target, list[BuiltSheet]], list[str]]:
    """Build the targets, each of which notes what it reads. Returns them and the files written.

    `current` are the sheets of the same build that are up to date, and `inputs` what they read.
    """
    out, cache = request.out.resolve(), cache_folder()
    shared = Inputs()
    try:
        origins, plans = _plans(reads, current, request, shared)
    finally:
        inputs.merge(shared)
    with (
        tempfile.TemporaryDirectory(prefix="derivekit-") as staging,
        closing(
            Workshop(request, folders := Folders(out, Path(staging), cache), surroundings)
        ) as workshop,
    ):
        for edition in request.editions:
            (folders.staging / edition).mkdir(exist_ok=True)
        _check_first_copies(origins, plans, workshop, cache, jobs)
        work = [(plan, batch) for plan in plans for batch in plan.batches()]
        # A sheet that was made in memory cannot be loaded again by another process.
        jobs = jobs if all(isinstance(target, Path) for target in reads) else 1
        results = ordered_map(workshop, [batch for _, batch in work], unit="batch", jobs=jobs)
        with closing(results):
            for (plan, _), done in zip(work, results, strict=True):
                plan.gather(done)
        files: dict[str, str] = {}
        for plan in plans:
            if request.is_for_a_class:
                _finish_class(plan, request, workshop)
            _claim(files, plan.built.files)
        protected = [name for each in (inputs, *reads.values()) for name in each.states]
        written = publish(folders.staging, out, files, protected)
    # Only now, because a change to the roster changes no student's own copy.
    for each in reads.values():
        each.merge(shared)
    made = {each.target: [p.built for p in plans if p.whole.origin is each] for each in origins}
    return made, written


def _plans(
    reads: Mapping[Target, Inputs], current: list[BuiltSheet], request: Request, shared: Inputs
) -> tuple[list[Origin], list[_Plan]]:
    if request.roster:
        shared.add(request.roster)
    students = read_roster(request.roster, request.id_column) if request.roster else []
    course = request.course
    course = read_course(course, shared) if isinstance(course, str | Path) else course
    origins = [Origin(target, noted) for target, noted in reads.items()]
    found = [
        (origin, BuiltSheet(name, str(sheet.source), sheet.parameters.accepted()))
        for origin in origins
        for name, sheet in origin.sheets.items()
    ]
    for origin in origins:
        if not origin.sheets and len(origins) + len(current) == 1:
            raise InputError("this file has no sheet and no derivation", Source(str(origin.target)))
    request.refuse_conflicts([*current, *(built for _, built in found)])
    plans = []
    for origin, built in found:
        sheet = origin.sheets[built.name]
        look = _look(course or sheet.course, request, origin.inputs, sheet.source)
        with origin.running():
            copies = _copies(sheet, request, students)
        built.engine = look.engine if "pdf" in request.formats else ""
        built.students = len(copies) if request.is_for_a_class else 0
        plans.append(_Plan(Batch(origin, built.name, course or sheet.course, look, copies), built))
    return origins, plans


def _look(course: Course, request: Request, inputs: Inputs, source: Source | None) -> Look:
    style, templates = course.style(), Inputs()
    if style.templates:
        templates.add_folder(style.templates, without=request.out)
    inputs.merge(templates)
    try:
        is_needed = "pdf" in request.formats
        engine = page.choose_engine(request.engine, style) if is_needed else request.engine
    except page.DocumentError as error:
        raise InputError(str(error), source) from error
    return Look(style, engine, digest(style, sorted(templates.states.items())))


def _copies(sheet: Sheet, request: Request, students: list[Student]) -> list[Copy]:
    given = {k: value for k, value in request.values.items() if k in sheet.parameters.declared}
    if not request.is_for_a_class:
        return [Copy(None, sheet.parameters.settle(given))]
    deck = Deck(sheet, given)
    if request.variants:
        numbered = enumerate(deck.numbered(request.variants, request.seed), 1)
        return [Copy(Student(str(number)), values) for number, values in numbered]
    return list(map(Copy, students, deck.dealt(students, request.seed, request.redraw)))


def _check_first_copies(
    origins: list[Origin], plans: list[_Plan], workshop: Workshop, cache: Path, jobs: int | None
) -> None:
    """Report all wrong steps together, and settle the general ones before workers repeat them."""
    derivations = [each for plan in plans for each in workshop.preview(plan.whole).derivations]
    for origin in origins:
        with origin.running():
            derivations += with_lemmas(origin.derivations)
    where = plans[0].whole.copies[0].description if len(plans) == 1 else ""
    check_each_step(dict.fromkeys(derivations), cache, jobs, where)


def _finish_class(plan: _Plan, request: Request, workshop: Workshop) -> None:
    whole, files = plan.whole, plan.built.files
    first: dict[str, Copy] = {}
    for receipt, copy in zip(plan.receipts, whole.copies, strict=True):
        if (other := first.setdefault(receipt.likeness, copy)) is not copy:
            assert other.student and copy.student
            raise InputError(
                f"{other.student.id} and {copy.student.id} would be asked the same questions, "
                "although their parameters differ; show each drawn parameter in a question",
                whole.origin.sheets[whole.name].source,
            )
    press = workshop.press(whole.look)
    files |= press.add(f"{whole.name}-key.csv", key_file([each.key_row for each in plan.receipts]))
    for edition in dict.fromkeys(request.editions):
        parts = [f"{edition}/{copy.stem(whole.name, edition)}.pdf" for copy in whole.copies]
        if edition != "solutions" and all(name in files for name in parts):
            merged = f"{whole.name}-{edition}-merged.pdf"
            files |= press.merge(merged, {name: files[name] for name in parts})


def _claim(files: dict[str, str], more: Mapping[str, str]) -> None:
    for name, hashed in more.items():
        if files.setdefault(name, hashed) != hashed:
            raise InputError(f"two documents would both be written to {name}")
