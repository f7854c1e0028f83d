"""Keep the log of a run that went wrong."""

import hashlib
import tempfile
from pathlib import Path


def keep_log(folder: Path | None, name: str, log: str, source: str, suffix: str) -> Path:
    """The source is kept beside the log, whose line numbers refer to it."""
    folder = folder or Path(tempfile.mkdtemp(prefix="derivekit-log-"))
    folder.mkdir(parents=True, exist_ok=True)
    stem = f"{name}-{hashlib.sha256(source.encode()).hexdigest()[:6]}"
    (folder / f"{stem}{suffix}").write_text(source, encoding="utf-8")
    path = folder / f"{stem}.log"
    path.write_text(log, encoding="utf-8")
    return path
