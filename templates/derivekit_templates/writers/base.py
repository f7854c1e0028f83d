"""What the writers share: templates in which every value is escaped for its format."""

import re
import traceback
import unicodedata
from abc import ABC, abstractmethod
from functools import cache, lru_cache
from pathlib import Path
from typing import ClassVar

import jinja2
from markupsafe import Markup

from ..errors import DocumentError
from ..layout.page import Page, Target
from ..model import Code, Emphasis, Inline, Math, Ref, Strong
from ..style import PAPERS, TEMPLATE_NAMES, Style

BUILT_IN = Path(__file__).parent.parent / "templates"
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_UNPRINTABLE = re.compile("[\ud800-\udfff\ufffe\uffff]")
_LONG_WORD = re.compile(r"\S{25,}")


class Writer(ABC):
    """Strings and prose that a template prints are escaped, unless they are marked `safe`."""

    language: ClassVar[str]

    def __init__(self, style: Style) -> None:
        self.is_extended = style.has_template(self.language)
        self.targets: dict[str, Target] = {}
        self.written_math = lru_cache(maxsize=4096)(self.math)
        built_in = jinja2.FileSystemLoader(BUILT_IN)
        prefixed = jinja2.PrefixLoader({"derivekit": built_in})
        own = [jinja2.FileSystemLoader(style.templates, "utf-8-sig")] if style.templates else []
        self.environment = jinja2.Environment(
            "<%", "%>", "<<", ">>", "<#", "#>",
            loader=jinja2.ChoiceLoader([*own, prefixed, built_in]),
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            undefined=jinja2.StrictUndefined,
            autoescape=True,
            finalize=self.escape,
            auto_reload=False,
        )  # fmt: skip
        self.environment.filters["strong"] = _as_strong
        self.environment.globals.update(
            style=style, paper=PAPERS[style.paper], writer=self, built_in=_built_in
        )

    def write(self, page: Page, **options: object) -> str:
        self.targets = dict(page.targets)
        name = TEMPLATE_NAMES[self.language]
        try:
            template = self.environment.get_template(name)
            if self.is_extended:
                self.check_blocks(template)
            return template.render(page=page, document=page.document, **options)
        except DocumentError:
            raise
        except Exception as error:
            if not self.is_extended:
                raise
            frames = traceback.extract_tb(error.__traceback__)
            places = [f"{f.filename}:{f.lineno}" for f in frames if f.filename.endswith(".j2")]
            cause = "no template " * isinstance(error, jinja2.TemplateNotFound) + str(error)
            raise DocumentError(f"{places[-1] if places else name}: {cause}") from error

    def check_blocks(self, template: jinja2.Template) -> None:
        """Jinja would pass over a block with a misspelt name in silence."""
        known = self.environment.get_template(f"derivekit/{template.name}").blocks
        if unknown := sorted(template.blocks.keys() - known.keys()):
            raise DocumentError(
                f"{template.filename}: no block is named {unknown[0]}; there are {', '.join(known)}"
            )

    def escape(self, value: object) -> Markup:
        if isinstance(value, Markup):
            return value
        if isinstance(value, int | float):
            return Markup(f"{round(value, 2):g}")
        if isinstance(value, tuple):
            return Markup("".join(map(self.inline, value)))
        return Markup(self.inline(value if isinstance(value, Math) else str(value)))

    def inline(self, inline: Inline) -> str:
        match inline:
            case str():
                return self.text(clean(inline))
            case Math():
                return self.written_math(inline)
            case Code(text):
                return self.code(clean(text))
            case Ref(label):
                return self.link(self.targets[label])
        return self.styled(inline)

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def math(self, math: Math) -> str: ...

    @abstractmethod
    def code(self, text: str) -> str: ...

    @abstractmethod
    def link(self, target: Target) -> str: ...

    @abstractmethod
    def styled(self, inline: Strong | Emphasis) -> str: ...


@cache
def _built_in(name: str) -> Markup:
    return Markup((BUILT_IN / name).read_text(encoding="utf-8").rstrip())


def _as_strong(value: str | tuple[Inline, ...]) -> tuple[Strong]:
    return (Strong(value if isinstance(value, tuple) else (value,)),)


@lru_cache(maxsize=4096)
def clean(text: str) -> str:
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("\ufffd", _CONTROLS.sub(" ", text)))


def split_long_words(text: str) -> list[str]:
    """Cut text wherever a line may have to break within a word, such as an address or a number."""
    if not _LONG_WORD.search(text):
        return [text]
    cuts = [
        cut
        for word in _LONG_WORD.finditer(text)
        for cut in range(word.start() + 8, word.end() - 3, 8)
        if not unicodedata.combining(text[cut])
    ]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
