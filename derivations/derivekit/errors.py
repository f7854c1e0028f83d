"""Errors for people: a cause, and the line of their own file that it belongs to."""

import inspect
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import NamedTuple

_HERE = Path(__file__).parent
_WRITTEN_AS_A_USER = (_HERE / "library", _HERE / "sheets")
_INSTALLED = {sysconfig.get_paths()[kind] for kind in ("stdlib", "purelib", "platlib")}
_PACKAGES = {"derivekit", "derivekit_verify", "derivekit_templates"}


class Source(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class InputError(Exception):
    """Bad input or a misuse of the API. The command line prints it and exits with status 2."""

    def __init__(self, cause: str, source: Source | None = None) -> None:
        super().__init__(cause, source)
        self.cause = cause
        self.source = source

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}" if self.source else self.cause


def caller() -> Source | None:
    """The author's line that is running now."""
    return _first_authors_line(traceback.walk_stack(inspect.currentframe()))


@contextmanager
def blaming_the_author(fallback: Source | None = None) -> Iterator[None]:
    """Turn whatever an author's code raises into an `InputError` at the author's own line."""
    try:
        yield
    except SyntaxError as error:
        source = Source(error.filename, error.lineno) if error.filename else fallback
        raise InputError(error.msg, source) from error
    except Exception as error:
        if isinstance(error, InputError) and error.source:
            raise
        frames = list(traceback.walk_tb(error.__traceback__))
        source = _first_authors_line(reversed(frames)) or fallback
        ours = frames[-1][0].f_globals.get("__name__", "").partition(".")[0] in _PACKAGES
        cause = str(error) if ours else f"{type(error).__name__}: {error}"
        raise InputError(cause, source) from error


def _first_authors_line(frames: Iterable[tuple[FrameType, int]]) -> Source | None:
    for frame, line in frames:
        if is_authors(frame.f_code.co_filename, frame.f_globals.get("__name__", "")):
            return Source(frame.f_code.co_filename, line)
    return None


@cache
def is_authors(file: str, module: str) -> bool:
    if any(map(Path(file).is_relative_to, _WRITTEN_AS_A_USER)):
        return True
    return not (
        module.partition(".")[0] in _PACKAGES
        or file.startswith("<frozen")
        or any(map(Path(file).is_relative_to, _INSTALLED))
    )
