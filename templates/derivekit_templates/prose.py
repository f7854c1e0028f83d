"""Read an author's string as prose. The few marks below have a meaning; all else is text."""

import re

from .errors import DocumentError
from .model import Blocks, Code, Display, Emphasis, Inline, Math, Paragraph, Prose, Ref, Strong

_FORMULA = r"(?:\\.|[^\\$])+"
# Stars within a formula or code do not end emphasis.
_MARKED = rf"(?=[^\s*])(?:\\.|\${_FORMULA}\$|`[^`]+`|[^\\$`])+?(?<=\S)"
_MARKS = re.compile(
    rf"""\\(?P<escaped>[$*`]|\[(?=@))
    | `(?P<code>[^`]+)`
    | \$(?P<math>{_FORMULA})\$(?!\d)
    | \[@(?P<ref>[^\]]+)\]
    | (?<![\w*])\*\*(?P<strong>{_MARKED})\*\*(?![\w*])
    | (?<![\w*])\*(?P<emphasis>{_MARKED})(?<!\*)\*(?![\w*])
    | (?P<dollar>\$)""",
    re.VERBOSE,
)
_DISPLAY = re.compile(rf"(?<!\\)\$\$({_FORMULA})\$\$", re.DOTALL)


def inlines(text: str) -> Prose:
    r"""Read `$maths$`, `**bold**`, `*emphasis*`, `` `code` ``, `[@label]` and `\$`."""
    text = re.sub(r"[ \t\r\n]+", " ", text).strip(" ")
    parts: list[Inline] = []
    end = 0
    for mark in _MARKS.finditer(text):
        _append(parts, text[end : mark.start()])
        _append(parts, _read_mark(mark))
        end = mark.end()
    _append(parts, text[end:])
    return tuple(parts)


def paragraphs(text: str) -> Blocks:
    """Read text in which a blank line starts a paragraph and `$$...$$` is a display."""
    blocks: list[Paragraph | Display] = []
    for paragraph in re.split(r"\n\s*\n", text):
        for position, piece in enumerate(_DISPLAY.split(paragraph)):
            if piece.strip():
                blocks.append(Display(piece.strip()) if position % 2 else Paragraph(inlines(piece)))
    return tuple(blocks)


def _read_mark(mark: re.Match[str]) -> Inline:
    content = mark[mark.lastgroup or 0]
    match mark.lastgroup:
        case "escaped":
            return content
        case "code":
            return Code(content)
        case "math":
            return Math(content.strip())
        case "ref":
            return Ref(content)
        case "strong":
            return Strong(inlines(content))
        case "emphasis":
            return Emphasis(inlines(content))
    excerpt = mark.string[mark.start() : mark.start() + 30]
    raise DocumentError(f"the formula at '{excerpt}' has no closing $; write \\$ for a dollar")


def _append(parts: list[Inline], part: Inline) -> None:
    if isinstance(part, str) and parts and isinstance(parts[-1], str):
        parts[-1] += part
    elif part:
        parts.append(part)
