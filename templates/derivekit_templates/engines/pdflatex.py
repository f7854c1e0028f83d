"""Run pdfLaTeX once for each PDF, and read its log."""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..errors import DocumentError
from .logs import keep_log

# All that stands above this line of a source is the same from one document to the next.
END_OF_PACKAGES = "% End of packages.\n"
_RUNS_BEFORE_PRECOMPILING = 3
_TIME_LIMIT = 300
_SETTINGS = {
    "SOURCE_DATE_EPOCH": "0",
    "FORCE_SOURCE_DATE": "1",
    "max_print_line": "10000",
    "openout_any": "p",
}
_FAULT = re.compile(
    r"^! (.*)|^(Missing character: .*?)!?$|^.*Warning: ((?:Reference|Citation) .* undefined)"
    r"|^pdfTeX warning \(dest\): (.* does not exist)",
    re.MULTILINE,
)
_OVERFULL = re.compile(r"^Overfull \\[hv]box \(([\d.]+)pt too (?:wide|high)\)", re.MULTILINE)


class Pdflatex:
    """Loading packages is most of a run, so a batch loads them once, into a format file."""

    def __init__(self, logs: Path | None, warnings: list[str], may_precompile: bool) -> None:
        self.may_precompile = may_precompile
        self.logs = logs
        self.warnings = warnings
        self.scratch = tempfile.TemporaryDirectory(prefix="derivekit-")
        self.runs = 0
        self.precompiled = ""

    def close(self) -> None:
        self.scratch.cleanup()

    def compile(self, source: str, name: str, files: Mapping[str, bytes]) -> bytes:
        self.runs += 1
        packages, marker, rest = source.partition(END_OF_PACKAGES)
        if self.may_precompile and self.runs == _RUNS_BEFORE_PRECOMPILING:
            self.precompile(packages)
        with tempfile.TemporaryDirectory(dir=self.scratch.name) as path:
            folder = Path(path)
            pdf = folder / "sheet.pdf"
            for file_name, content in files.items():
                (folder / file_name).write_bytes(content)
            if marker and packages == self.precompiled:
                same_line_numbers = "%\n" * packages.count("\n") + marker + rest
                log = _run(folder, "sheet", same_line_numbers, "-fmt=../packages")
            if not pdf.exists():
                log = _run(folder, "sheet", source)
            if (fault := _FAULT.search(log)) or not pdf.exists():
                cause = fault[fault.lastindex or 0] if fault else "no PDF was written"
                context = re.search(r"^l\.\d+ (.*)", log, re.MULTILINE)
                near = f" near '{context[1][-50:].strip()}'" if context else ""
                kept = keep_log(self.logs, name, log, source, ".tex")
                raise DocumentError(
                    f"pdflatex failed on {name}: {cause.rstrip('.')}{near}\nlog: {kept}"
                )
            if (excess := max(map(float, _OVERFULL.findall(log)), default=0.0)) > 0.5:
                kept = keep_log(self.logs, name, log, source, ".tex")
                self.warnings.append(f"{name}: a box is overfull by {excess:.0f} pt\nlog: {kept}")
            return pdf.read_bytes()

    def precompile(self, packages: str) -> None:
        """If this fails, every document is compiled in full, which is only slower."""
        folder = Path(self.scratch.name)
        log = _run(folder, "packages", packages + "\\dump\n", "-ini", "&pdflatex")
        if not _FAULT.search(log) and (folder / "packages.fmt").exists():
            self.precompiled = packages


def _run(folder: Path, job: str, source: str, *options: str) -> str:
    (folder / f"{job}.tex").write_text(source, encoding="utf-8", newline="\n")
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-no-shell-escape"]
    try:
        run = subprocess.run(
            [*command, f"-jobname={job}", *options, f"{job}.tex"],
            cwd=folder,
            env=os.environ | _SETTINGS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIME_LIMIT,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise DocumentError(f"pdflatex could not finish: {error}") from error
    log = folder / f"{job}.log"
    return (log.read_bytes() if log.exists() else run.stdout + run.stderr).decode(errors="replace")
