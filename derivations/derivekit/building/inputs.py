"""Which files an author's code reads, so that a change to any of them is noticed."""

from __future__ import annotations

import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from derivekit.building.cache import STORE, digest, digest_of_file, toolkit_folders

_UNSEEN = frozenset({"subprocess.Popen", "os.system", "os.posix_spawn", "socket.connect"})
_EVENTS = _UNSEEN | {"open", "sqlite3.connect", "os.listdir", "os.scandir"}
_recorders: ContextVar[tuple[Inputs, ...]] = ContextVar("recorders", default=())

# A name is a path, or a path followed by one of these.
ALL_NAMES, FILE_NAMES = "\0all", "\0files"


@dataclass
class Inputs:
    """The state of each file and folder when it was first read. None means that it was missing."""

    states: dict[str, str | None] = field(default_factory=dict)
    # False once the code has used something that cannot be watched, such as another program.
    complete: bool = True

    def add(self, path: str | Path, suffix: str = "") -> None:
        name = os.path.abspath(path) + suffix
        if name not in self.states:
            self.states[name] = state_of(name)

    def add_folder(self, path: Path, without: Path) -> None:
        for folder, below, names in os.walk(path):
            below[:] = [name for name in below if name[0] != "." and name != "__pycache__"]
            below[:] = [name for name in below if Path(folder, name) != without.resolve()]
            self.add(folder, FILE_NAMES)
            for name in names:
                self.add(os.path.join(folder, name))

    def merge(self, other: Inputs) -> None:
        agree = [self.states.setdefault(name, s) == s for name, s in other.states.items()]
        self.complete &= other.complete and all(agree)

    @contextmanager
    def recording(self) -> Iterator[None]:
        _listen()
        token = _recorders.set((*_recorders.get(), self))
        try:
            yield
        finally:
            _recorders.reset(token)


@contextmanager
def not_recording() -> Iterator[None]:
    token = _recorders.set(())
    try:
        yield
    finally:
        _recorders.reset(token)


def report_reads(reads: Inputs) -> None:
    """Tell all that is recording now."""
    for recorder in _recorders.get():
        recorder.merge(reads)


def unchanged(states: Mapping[str, str | None]) -> bool:
    return all(state_of(name) == state for name, state in states.items())


def state_of(name: str) -> str | None:
    path, _, listed = name.partition("\0")
    if not listed:
        return digest_of_file(path) if os.path.isfile(path) else None
    try:
        with os.scandir(path) as entries:
            if name.endswith(ALL_NAMES):
                return digest(sorted(each.name for each in entries))
            # Editors keep such files beside the one that is open.
            kept = (each for each in entries if each.name[0] not in ".#" and each.name[-1] != "~")
            return digest(sorted(each.name for each in kept if each.is_file()))
    except OSError:
        return None


@cache
def _listen() -> None:
    _unwatched()
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not _recorders.get():
        return
    if event in _UNSEEN:
        report_reads(Inputs(complete=False))
        return
    if isinstance(arguments[0], int) or (event == "open" and arguments[2] & os.O_WRONLY):
        return
    path = os.path.abspath(os.fsdecode(arguments[0] or "."))
    is_listing = event.startswith("os.")
    if (
        path.startswith(_unwatched())
        or f"{os.sep}{STORE}{os.sep}" in path
        or (is_listing and sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"))
    ):
        return
    # A pipe or a device cannot be read twice.
    heard = Inputs(complete=is_listing or os.path.isfile(path) or not os.path.exists(path))
    with not_recording():
        heard.add(path, ALL_NAMES if is_listing else "")
    report_reads(heard)


@cache
def _unwatched() -> tuple[str, ...]:
    """What the cache's salt covers, and what libraries read to learn about the machine."""
    installed = (sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
    folders = (*installed, *map(str, toolkit_folders()), "/proc", "/sys")
    return (*(os.path.join(folder, "") for folder in folders), os.path.abspath(os.devnull))
