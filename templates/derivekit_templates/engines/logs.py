"""Keep the log of a run that went wrong."""

import hashlib
from pathlib import Path


def keep_log(folder: Path | None, name: str, log: str, source: str, suffix: str) -> str:
    """A line that says where the log is, if it could be kept. Its source is kept beside it."""
    if folder is None:
        return ""
    stem = f"{name}-{hashlib.sha256(source.encode()).hexdigest()[:6]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{stem}{suffix}").write_text(source, encoding="utf-8")
        (path := folder / f"{stem}.log").write_text(log, encoding="utf-8")
    except OSError:
        return ""
    return f"\nlog: {path}"
