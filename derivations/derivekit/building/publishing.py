"""Moving staged files into the output folder: whole files only, and one build at a time."""

import os
import re
import shutil
import tempfile
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from derivekit.building.cache import digest, digest_of_file
from derivekit.errors import InputError, Source

_INCOMING = ".derivekit-incoming"
# What a `.tex` file includes is named by a hash of its bytes.
_PICTURE = re.compile(r"figure-[0-9a-f]{12}\.pdf")


def publish(staging: Path, out: Path, files: Mapping[str, str], inputs: Iterable[str]) -> list[str]:
    """Replace the files whose bytes differ, and return their names."""
    from filelock import FileLock

    protected = set(filter(None, map(_identity, inputs)))
    # One lock for each user, kept away from the output. It is held only while files are moved.
    user = digest(os.path.expanduser("~"))[:16]
    with FileLock(Path(tempfile.gettempdir(), f"derivekit-{user}.lock")):
        changed = [name for name, hashed in files.items() if digest_of_file(out / name) != hashed]
        for name in changed:
            _refuse_to_replace(out / name, protected)
        # Only a rename within one disk is atomic, so each file first waits beside its place.
        waiting = {name: (out / name).parent / _INCOMING / Path(name).name for name in changed}
        try:
            for name, path in waiting.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(staging / name, path, shutil.copyfile)
            for name, path in waiting.items():
                _rename(path, out / name)
        finally:
            for folder in {Path(name).parent for name in files}:
                shutil.rmtree(out / folder / _INCOMING, ignore_errors=True)
        for edition in {name.partition("/")[0] for name in files if "/" in name}:
            _sweep(out / edition, files, protected)
    return changed


def _refuse_to_replace(path: Path, protected: set[tuple[int, int]]) -> None:
    if _identity(path) in protected:
        cause = "the build reads this file, so it will not overwrite it; choose another folder"
        raise InputError(f"{cause} with -o, or rename the file", Source(str(path)))
    if path.is_dir():
        raise InputError("this folder stands where a file must be written", Source(str(path)))


def _rename(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except OSError as error:
        cause = f"{error.strerror}; if a viewer has the file open, close it and build again"
        raise InputError(cause, Source(str(target))) from None


def _sweep(folder: Path, current: Container[str], protected: set[tuple[int, int]]) -> None:
    """Remove our pictures that no `.tex` uses now: one may have moved into an answer."""
    ours = (path for path in folder.glob("*.pdf") if _PICTURE.fullmatch(path.name))
    unused = {path for path in ours if f"{folder.name}/{path.name}" not in current}
    for tex in folder.glob("*.tex") if unused else ():
        text = tex.read_bytes()
        unused = {path for path in unused if path.stem.encode() not in text}
    for path in unused:
        if _identity(path) not in protected:
            path.unlink()


def _identity(path: str | Path) -> tuple[int, int] | None:
    """What stays the same through links and changes of letter case."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
