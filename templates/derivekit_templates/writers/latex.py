"""LaTeX source that needs only the fonts and packages of a basic TeX installation."""

import hashlib
import re
import unicodedata

from markupsafe import Markup

from ..layout.items import Fitted, Title
from ..layout.page import Page, Target
from ..layout.text import is_unbreakable
from ..model import Drawing, Emphasis, Math, Strong
from .base import Writer, clean, split_long_words
from .latex_characters import ascii_formula, is_foreign, spell, spell_code

# A right-to-left name must be set as one piece, or its words would come out in reverse order.
_WORDS = re.compile(r"([\u0590-\u08ff]\S*(?: [\u0590-\u08ff]\S*){0,3}|[\u2e80-\ud7ff]{1,6}|\S+)")
_PDF_SPECIAL = re.compile(r"[^A-Za-z0-9 .:]")


class LatexWriter(Writer):
    """After `write`, `figures` and `foreign` hold what must stand beside the source.

    Words that pdfLaTeX has no font for are included as pictures, one to a page of one PDF.
    """

    language = "latex"
    bold = False

    def write(self, page: Page, **options: object) -> str:
        # Several fragments may share one document, and their links must not meet.
        self.prefix = _digest(page.document.title.encode(errors="replace"))[:4] * (
            options["part"] == "fragment"
        )
        self.is_whole = options["part"] == "whole"
        self.figures: dict[str, bytes] = {}
        self.foreign: dict[tuple[str, bool], int] = {}
        source = super().write(page, **options)
        self.foreign_file = f"figure-{_digest(repr(self.foreign).encode())}.pdf"
        return source.replace("\0", self.foreign_file)

    def figure_file(self, drawing: Drawing) -> Markup:
        name = f"figure-{_digest(drawing.pdf)}.pdf"
        self.figures[name] = drawing.pdf
        return Markup(name)

    def pdf_string(self, text: str) -> Markup:
        """Text for the PDF's properties and outline."""
        return Markup(_PDF_SPECIAL.sub(lambda mark: rf"\unichar{{{ord(mark[0])}}}", clean(text)))

    def bookmark(self, title: Title) -> Markup:
        words = title.content if all(isinstance(word, str) for word in title.content) else ()
        text = self.pdf_string(" ".join(["Question", title.number, *map(str, words)]))
        return Markup(rf"\pdfbookmark[0]{{{text}}}{{question-{title.number}}}" * self.is_whole)

    def text(self, text: str) -> str:
        if not is_foreign(text):
            return r"\allowbreak{}".join(map(spell, split_long_words(text)))
        pieces = _WORDS.split(text)
        return "".join(
            self.word(piece) if is_foreign(piece) else self.text(piece) for piece in pieces
        )

    def word(self, text: str) -> str:
        if (
            not unicodedata.bidirectional(text[0]).startswith(("R", "AL"))
            and len(split_long_words(text)) > 1
        ):
            return "".join(map(self.word, split_long_words(text)))
        page = self.foreign.setdefault((text, self.bold), len(self.foreign) + 1)
        letters = "".join(filter(str.isalnum, text))
        return rf"\dkword{{{chr(0)}}}{{{page}}}{{{letters}}}"

    def math(self, math: Math) -> str:
        latex = ascii_formula(math.latex)
        if not isinstance(math, Fitted):
            return f"${{{latex}}}$" if is_unbreakable(math) else f"${latex}$"
        style = r"\displaystyle " * math.display
        return rf"\dkfit{{{math.room:.2f}}}{{${style}{latex or '{}'}$}}"

    def code(self, text: str) -> str:
        spelt = r"\allowbreak{}".join(map(self.code_line, split_long_words(text)))
        return rf"\texttt{{{spelt}}}"

    def code_line(self, text: str) -> Markup:
        pieces = re.split(r"([^ -~]+)", clean(text))
        pieces[::2] = map(spell_code, pieces[::2])
        pieces[1::2] = (rf"\textrm{{{self.text(piece)}}}" for piece in pieces[1::2])
        return Markup("".join(pieces))

    def link(self, target: Target) -> str:
        return rf"\dklink{{{self.prefix}{target.anchor}}}{{{self.text(target.text)}}}"

    def styled(self, inline: Strong | Emphasis) -> str:
        if isinstance(inline, Emphasis):
            return rf"\emph{{{self.escape(inline.content)}}}"
        outer, self.bold = self.bold, True
        content = self.escape(inline.content)
        self.bold = outer
        return rf"\textbf{{{content}}}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
