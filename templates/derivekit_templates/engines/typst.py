"""The embedded Typst compiler, writing tagged PDF/UA-1."""

from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import typst

from ..errors import DocumentError
from ..formulas.typst import quote
from .logs import keep_log

FONTS = '("New Computer Modern", "New Computer Modern Math", "Libertinus Serif", "DejaVu Sans")'
# Whether to use this machine's fonts, and whether to use matplotlib's. The fonts that are installed
# with this package come first, so that every machine writes the same bytes. The last choice lets
# in a font of placeholders, which keeps a character in the text even though nothing can draw it.
_FONT_CHOICES = ((False, True), (True, False), (True, True))
_WORDS_PREAMBLE = f"""#set document(title: "Words", date: none)
#set page(width: auto, height: 17pt, margin: (x: 0pt, top: 12pt, bottom: 0pt), fill: none)
#set text(10pt, font: {FONTS}, fallback: "fallback" in sys.inputs, top-edge: "baseline")
"""


class Typst:
    def __init__(self, root: Path | None, logs: Path | None, warnings: list[str]) -> None:
        self.root = str(root or Path(__file__).parent)
        self.logs = logs
        self.warnings = warnings
        self.compilers: dict[tuple[bool, bool], typst.Compiler] = {}

    def compile(self, source: str, name: str) -> bytes:
        for choice in _FONT_CHOICES:
            is_last = choice == _FONT_CHOICES[-1]
            try:
                pdf, warnings = self.compiler(*choice).compile_with_warnings(
                    source.encode(), format="pdf", pdf_standards=["ua-1"]
                )
            except typst.TypstError as error:
                if "could not be displayed" in error.message and not is_last:
                    continue
                kept = keep_log(self.logs, name, error.diagnostic, source, ".typ")
                cause = error.message.splitlines()[0]
                raise DocumentError(f"Typst failed on {name}: {cause}\nlog: {kept}") from error
            messages = {w.message for w in warnings if not w.message.endswith(": dejavu sans")}
            if choice[0] or not any("unknown font" in message for message in messages):
                break
        assert isinstance(pdf, bytes)
        if is_last:
            messages.add("some characters print as boxes; install a font for their script")
        self.warnings += sorted({f"{name}: {message}" for message in messages} - {*self.warnings})
        return pdf

    def set_words(self, words: Iterable[tuple[str, bool]], name: str) -> bytes:
        """One page for each word, 1.7 em high with its baseline 0.5 em up, and bold or not."""
        pages = (f"#page({'strong' if bold else 'text'}({quote(word)}))" for word, bold in words)
        return self.compile(_WORDS_PREAMBLE + "\n".join(pages), name)

    def compiler(self, system: bool, bundled: bool) -> typst.Compiler:
        if (system, bundled) not in self.compilers:
            folders = [self.root, *([_matplotlib_fonts()] if bundled else [])]
            self.compilers[system, bundled] = typst.Compiler(
                root=self.root,
                font_paths=typst.Fonts(system, True, folders),
                sys_inputs={"fallback": "yes"} if system else {},
            )
        return self.compilers[system, bundled]


@cache
def _matplotlib_fonts() -> str:
    package = find_spec("matplotlib")
    assert package and package.origin
    return str(Path(package.origin).parent / "mpl-data" / "fonts" / "ttf")
