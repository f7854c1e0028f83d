"""Typst source, in which an author's text appears only within string literals."""

from markupsafe import Markup

from ..engines.typst import FONTS
from ..formulas.conversion import as_typst
from ..formulas.pandoc import Converter
from ..formulas.typst import quote
from ..layout.items import Fitted
from ..layout.page import Target, formula_of
from ..model import Emphasis, Math, Strong
from ..style import Style
from .base import Writer, clean, split_long_words


class TypstWriter(Writer):
    language = "typst"
    fonts = FONTS

    def __init__(self, style: Style, converter: Converter) -> None:
        super().__init__(style)
        self.converter = converter
        self.environment.filters["string"] = lambda text: Markup(quote(clean(text)))
        self.environment.filters["lines"] = lambda lines: Markup(quote("\n".join(map(clean, lines))))
        self.environment.filters["svg"] = lambda drawing: Markup(quote(drawing.svg.decode()))

    def text(self, text: str) -> str:
        return "#box();".join(f"#{quote(piece)};" for piece in split_long_words(text) if piece)

    def math(self, math: Math) -> str:
        formula = formula_of(math)
        arguments = as_typst(formula, self.converter.mathml(formula))
        if isinstance(math, Fitted):
            name = "shown" if math.display else "fitted"
            return f"#{name}({math.room:.2f}*u, {arguments});"
        return f"#said({arguments});"

    def code(self, text: str) -> str:
        return "#box();".join(f"#raw({quote(piece)});" for piece in split_long_words(text))

    def link(self, target: Target) -> str:
        return f"#link(<{target.anchor}>, {quote(target.text)});"

    def styled(self, inline: Strong | Emphasis) -> str:
        return f"#{'strong' if isinstance(inline, Strong) else 'emph'}[{self.escape(inline.content)}];"
