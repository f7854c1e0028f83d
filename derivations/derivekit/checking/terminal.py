"""Findings as text: `file:line` messages for editors, and annotations for GitHub Actions."""

import os
from collections.abc import Iterator
from pathlib import Path

from derivekit.checking.findings import Finding, Findings
from derivekit.errors import Source

MAX_WIDTH = 600


def describe(finding: Finding) -> str:
    """A step with its place and verdict, and below it all that helps to mend it."""
    lines = [f"{_heading(finding)}: {finding.latex}"]
    lines += [f"    {label + ':':<16}{text}" for label, text in details(finding)]
    return "\n".join(map(_tidy, lines))


def describe_briefly(finding: Finding) -> str:
    hint = f" ({finding.hint})" if finding.hint else ""
    return _tidy(f"{_heading(finding)}: {finding.reason}{hint}")


def details(finding: Finding) -> Iterator[tuple[str, str]]:
    if reading := finding.reading:
        yield "read as", reading.claim
        yield from zip(("left side", "right side"), reading.sides, strict=False)
        if reading.assumptions:
            yield "assuming", ";  ".join(reading.assumptions)
    yield "counterexample" if finding.verdict == "refuted" else "reason", finding.reason
    if finding.hint:
        yield "hint", finding.hint


def _heading(finding: Finding) -> str:
    if not finding.source:
        return finding.verdict
    if finding.sign:
        name = f" in cell {finding.cell}" if finding.cell else ""
    else:
        name = f" [{finding.id}]"
    return f"{finding.source}: {finding.verdict}{name}"


def _tidy(line: str) -> str:
    """One line of bounded length, with no control character that a terminal would act on."""
    shown = "".join(sign if sign.isprintable() else " " for sign in line[:MAX_WIDTH])
    return shown + " ..." * (len(line) > MAX_WIDTH)


def annotations(findings: Findings) -> Iterator[str]:
    """A workflow command for each failure and each error."""
    for step in findings.failures:
        lines = [step.latex, *(f"{label}: {text}" for label, text in details(step))]
        yield _annotation(step.source, f"derivekit: {step.verdict}", "\n".join(map(_tidy, lines)))
    for error in findings.errors:
        yield _annotation(error.source, "derivekit: bad input", error.cause)


def _annotation(source: Source | None, title: str, message: str) -> str:
    properties = {}
    if source:
        # GitHub wants the path from the top of the repository, whatever the working folder.
        path, top = Path(source.file).resolve(), Path(os.getenv("GITHUB_WORKSPACE", "")).resolve()
        properties["file"] = (
            path.relative_to(top) if path.is_relative_to(top) else path
        ).as_posix()
        if source.line:
            properties["line"] = str(source.line)
    properties["title"] = title
    listed = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in properties.items())
    return f"::error {listed}::{_escaped(message)}"


def _escaped(text: str, signs: str = "") -> str:
    return text.translate({ord(sign): f"%{ord(sign):02X}" for sign in "%\r\n" + signs})
