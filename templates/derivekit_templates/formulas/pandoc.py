"""LaTeX to MathML by pandoc: one run for a batch, and none for formulas that are known."""

import hashlib
import json
import re
import subprocess
import sys
import zlib
from collections.abc import Iterable, MutableMapping, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ..errors import DocumentError
from .syntax import formula_error, parse

_TIME_LIMIT = 120
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_MATHML = re.compile(r"<math\b[^>]*><semantics>(.*)<annotation\b", re.DOTALL)
# Commands that pandoc lacks, and what means the same to it.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"\\tbinom\b": r"\\binom",
        r"\\hphantom\b": r"\\phantom",
        r"\\dots(?=\s*([-+=<>]|\\(cdot|times|[lg]eq?|cup|cap)\b))": r"\\cdots",
        r"\\cfrac\b": r"\\dfrac",
        r"\\mathbbm\b": r"\\mathbb",
        # Pandoc would slant these letters, as it does for \boldsymbol.
        r"\\mathbf\b\s*(?:\{([A-Za-z]+)\}|([A-Za-z]))": r"{\\textbf{\1\2}}",
        r"\\(textnormal|textup)\b": r"\\text",
        r"\\([bB]igg?)m\b": r"\\\1",
        r"\{\\rm\b": r"\\mathrm{",
        r"\{\\bf\b": r"\\mathbf{",
        r"\{\\cal\b": r"\\mathcal{",
        r"\\math(open|close)\{\}|\\mathstrut\b": "",
        r"(?<=\d)\{,\}(?=\d)": r"\\text{,}",
    }.items()
]


class Formula(NamedTuple):
    latex: str
    display: bool


class Converter:
    """Remembers pandoc's MathML in `known`, under keys that change with pandoc itself."""

    def __init__(self, known: MutableMapping[str, str]) -> None:
        self.known = known

    def learn(self, formulas: Iterable[Formula]) -> None:
        """Convert the new ones together. One that fails is reported when it is asked for."""
        new = [formula for formula in dict.fromkeys(formulas) if self.recall(formula) is None]
        for formula, mathml in zip(new, run_pandoc(new), strict=True):
            if mathml is not None:
                self.known[_key(formula)] = _checksum(formula, mathml) + mathml

    def recall(self, formula: Formula) -> str | None:
        """A damaged entry is as good as none: it would print a line that was never checked."""
        entry = str(self.known.get(_key(formula), ""))
        return entry[8:] if entry[:8] == _checksum(formula, entry[8:]) else None

    def mathml(self, formula: Formula) -> str:
        if (known := self.recall(formula)) is not None:
            return known
        parse(formula.latex)
        output, complaints = _run([formula])
        if found := _MATHML.search(output):
            return found[1]
        cause = re.search(r"^\s*(unexpected .*)$", complaints, re.MULTILINE)
        detail = f": {cause[1].strip()}" if cause else ""
        raise formula_error(formula.latex, f"cannot be set in Typst or HTML{detail}")


def _checksum(formula: Formula, mathml: str) -> str:
    return f"{zlib.crc32((formula.latex + mathml).encode(errors='replace')):08x}"


def run_pandoc(formulas: Sequence[Formula]) -> list[str | None]:
    """The MathML of each formula, or None for one that is malformed or unknown to pandoc."""
    sound = [formula for formula in formulas if _is_sound(formula.latex)]
    paragraphs = _run(sound)[0].split("<p>")[1:] if sound else []
    found = {
        formula: match[1]
        for formula, paragraph in zip(sound, paragraphs, strict=True)
        if (match := _MATHML.search(paragraph))
    }
    return [found.get(formula) for formula in formulas]


def _is_sound(latex: str) -> bool:
    try:
        parse(latex)
    except DocumentError:
        return False
    return True


def _respell(latex: str) -> str:
    latex = _NOT_IN_XML.sub(" ", latex)
    for pattern, replacement in _RESPELLINGS:
        latex = pattern.sub(replacement, latex)
    return latex.strip() or "{}"


def _run(formulas: Sequence[Formula]) -> tuple[str, str]:
    # As nodes of pandoc's own tree, formulas meet only its maths reader, which opens no files
    # and defines no macros, and none of them can run into the next.
    blocks = [
        {"t": "Para", "c": [{"t": "Math", "c": [{"t": kind}, _respell(latex)]}]}
        for latex, display in formulas
        for kind in ["DisplayMath" if display else "InlineMath"]
    ]
    tree = {"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks}
    command = [str(_program()), "--sandbox", "--from=json", "--to=html", "--mathml", "--wrap=none"]
    try:
        run = subprocess.run(
            command,
            input=json.dumps(tree),
            capture_output=True,
            encoding="utf-8",
            timeout=_TIME_LIMIT,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise DocumentError(f"pandoc could not convert the formulas: {error}") from error
    return run.stdout, run.stderr


@cache
def _program() -> Path:
    # Importing pypandoc would start every pandoc on the machine to compare their versions.
    package = find_spec("pypandoc")
    name = "pandoc.exe" if sys.platform == "win32" else "pandoc"
    if (
        package
        and package.origin
        and (path := Path(package.origin).parent / "files" / name).exists()
    ):
        return path
    raise DocumentError("pandoc is missing; run: pip install --force-reinstall pypandoc-binary")


@cache
def _version() -> str:
    return f"{_program().stat().st_size} {_RESPELLINGS}"


@lru_cache(maxsize=4096)
def _key(formula: Formula) -> str:
    text = f"{_version()} {formula.display} {formula.latex}"
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()
