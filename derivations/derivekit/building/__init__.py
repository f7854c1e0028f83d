"""From sheets to files: check every step, typeset what changed, then publish all of it at once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from derivekit.building.request import Built, CheckFailed, Request

if TYPE_CHECKING:
    from derivekit.authoring.derivation import Derivation
    from derivekit.sheet import Course, Sheet

__all__ = ["Built", "CheckFailed", "build"]


def build(
    *targets: Sheet | Derivation | str | Path,
    out: str | Path = "out",
    editions: str | Iterable[str] = ("handout", "solutions"),
    formats: str | Iterable[str] = ("pdf",),
    engine: str = "auto",
    values: Mapping[str, object] | None = None,
    course: Course | str | Path | None = None,
    variants: int | None = None,
    roster: str | Path | None = None,
    id_column: str | None = None,
    seed: int | str = 0,
    redraw: str | Iterable[str] = (),
    renumber: bool = False,
    jobs: int | None = 1,
) -> Built:
    """Do what `derivekit build` does, for sheets, derivations, shipped names, files or folders.

    Raises `CheckFailed` if a step does not hold and `InputError` on bad input; neither writes a
    file. `jobs=None` uses all cores, which needs `if __name__ == "__main__":` in a script.
    """
    from derivekit.building.pipeline import run

    request = Request(
        out=Path(out),
        editions=_several(editions),
        formats=_several(formats),
        engine=engine,
        values=dict(values or {}),
        course=course,
        variants=variants,
        roster=Path(roster) if roster else None,
        id_column=id_column,
        seed=str(seed),
        redraw=_several(redraw),
        renumber=renumber,
    )
    return run(targets, request, jobs=jobs)


def _several(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
