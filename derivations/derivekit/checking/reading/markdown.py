"""Reading Markdown, Quarto and R Markdown: markdown-it finds the blocks, and we the formulas."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from derivekit.checking.files import read_text
from derivekit.checking.reading.definitions import DEFINERS
from derivekit.checking.reading.note import Note
from derivekit.checking.reading.preambles import learn_macros
from derivekit.checking.reading.tokens import DISPLAY_ENVIRONMENTS, Place

MAX_DISPLAY_LINES = 1000
MAX_NESTING = 40

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=\S)(?s:.*?)^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_PREAMBLE = re.compile(r"(?<![\w./-])[\w./-]+\.(?:tex|sty)\b")
_INCLUDE = re.compile(r"\{\{< *include +\"?([^\s\"]+)\"? *>\}\}")
_DEFINER = "(?:" + "|".join(map(re.escape, [*DEFINERS, r"\let"])) + r")(?![a-zA-Z])"
_ENVIRONMENTS = "|".join(map(re.escape, [*DISPLAY_ENVIRONMENTS, "aligned", "split"]))
_OPENING = re.compile(
    rf"\\begin\{{(?P<environment>{_ENVIRONMENTS})\}}|{_DEFINER}|\\.|\$\$?|`+|<!--"
    r"|<(?P<tag>(?i:pre|code|script|style))\b"
)
_CLOSERS = {"$$": "$$", r"\[": r"\]", "<!--": "-->"}
_INLINE = {
    "$": re.compile(r"((?:\\.|\{[^{}\\]*\}|[^$\\`]){1,2000}+)\$(?!\d)", re.DOTALL),
    r"\(": re.compile(r"((?:\\[^()]|[^\\]){1,2000}+)\\\)", re.DOTALL),
}
_MATH_FENCES = ("math", "{math}")
_RAW_FENCES = ("{=latex}", "{=tex}")


def read_markdown(path: Path, note: Note) -> None:
    text, place = read_text(path), Place(str(path), 1)
    front = _FRONT_MATTER.match(text)
    for name in (*_PREAMBLE.findall(front[0] if front else ""), *_INCLUDE.findall(text)):
        if os.path.isfile(path.parent / name):
            learn_macros(path.parent / name, note)
    if front:
        _define_from_front_matter(front[0], place, note)
        text, place = text[front.end() :], place.below(front[0].count("\n"))
    with note.file():
        read_markdown_text(text, place, note)


def _define_from_front_matter(yaml: str, place: Place, note: Note) -> None:
    for number, line in enumerate(yaml.split("\n")):
        if (found := re.search(_DEFINER, line)) and line.count("{") == line.count("}"):
            note.expanded(line[found.start() :], place.below(number))


def read_markdown_text(text: str, place: Place, note: Note) -> None:
    for block, start in _blocks(text, place):
        _read_block(block, start, note)


@cache
def _parser() -> MarkdownIt:
    # Without HTML blocks, formulas inside <div> or <details> are found like any others.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * MAX_NESTING})
    parser.disable(["inline", "text_join", "reference"])
    parser.block.ruler.before("lheading", "span", _span_rule, {"alt": ["paragraph"]})
    return parser


def _blocks(text: str, place: Place) -> Iterator[tuple[str, Place]]:
    """The stretches that are not code, without the marks of lists and quotes around them."""
    previous = heading = ""
    for token in _parser().parse(text):
        if not token.map:
            continue
        start, language = place.below(token.map[0]), token.info.strip().lower()
        if token.level >= 2 * MAX_NESTING - 2:
            raise start.error(f"lists and quotes are nested more than {MAX_NESTING} deep")
        if token.type == "fence" and language in _MATH_FENCES:
            yield f"$$\n{token.content}$$", start
        elif token.type == "fence" and language in _RAW_FENCES:
            yield token.content, start.below(1)
        elif token.type == "heading_open":
            heading = "#" * int(token.tag[1]) + " "
        elif token.type == "inline":
            previous = token.content
            yield heading + token.content, start
            heading = ""
        elif token.type == "code_block" and previous.startswith(("!!! ", "??? ", "<div")):
            yield token.content, start


def _span_rule(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Keep a display or comment in one block, though its rows may look like lists or headings."""
    if state.is_code_block(first):
        return False
    last, line = first, state.src[state.bMarks[first] + state.tShift[first] : state.eMarks[first]]
    while span := _left_open(line):
        opening, closer = span
        horizon = state.eMarks[min(end - 1, last + MAX_DISPLAY_LINES)]
        if (found := state.src.find(closer, state.eMarks[last], horizon)) < 0:
            break
        closing = bisect_left(state.eMarks, found, last)
        # Only a display that starts its line may run over a blank one; other dollars may be money.
        may_span_gaps = closer == "-->" or not line[: opening.start()].strip()
        if not may_span_gaps and any(map(state.isEmpty, range(last, closing))):
            break
        last, line = closing, state.src[found + len(closer) : state.eMarks[closing]]
    if last > first and not silent:
        token = state.push("inline", "", 0)
        token.content = state.getLines(first, last + 1, state.blkIndent, False)
        token.map = [first, last + 1]
        state.line = last + 1
    return last > first


def _closer(opening: re.Match[str]) -> str | None:
    if opening["environment"]:
        return rf"\end{{{opening['environment']}}}"
    if opening["tag"]:
        return f"</{opening['tag']}>"
    return _CLOSERS.get(opening[0])


def _left_open(line: str) -> tuple[re.Match[str], str] | None:
    for opening, inside, _ in _spans(line):
        if inside is None and (closer := _closer(opening)):
            return opening, closer
    return None


def _spans(text: str) -> Iterator[tuple[re.Match[str], str | None, int]]:
    """Each opening mark, with what it encloses (None if it is not closed) and where it ends."""
    position = 0
    absent: set[str] = set()
    while opening := _OPENING.search(text, position):
        mark, position, inside = opening[0], opening.end(), None
        closer = mark if mark[0] == "`" else _closer(opening)
        if mark in _INLINE:
            if formula := _INLINE[mark].match(text, position):
                inside, position = formula[1], formula.end()
        elif closer and closer not in absent:
            if (found := text.find(closer, position)) < 0:
                absent.add(closer)
            else:
                inside, position = text[position:found], found + len(closer)
        yield opening, inside, position


def _read_block(text: str, place: Place, note: Note) -> None:
    prose, prose_place, done = [], place, 0
    for opening, inside, end in _spans(text):
        if opening.start() < done:
            continue
        mark = opening[0]
        prose.append(text[done : opening.start()])
        start = place.below(prose[-1].count("\n"))
        is_definition = mark in DEFINERS or mark == r"\let"
        if is_definition:
            end = _end_of_definition(text, opening.start())
            note.expanded(text[opening.start() : end], start)
        breaks = text.count("\n", opening.start(), end)
        place, done = start.below(breaks), end
        if inside is None and not is_definition:
            _refuse_if_left_open(opening, start)
            prose.append(mark.replace("$", r"\$") if mark[0] == "$" else mark)
        elif inside is None or mark[0] in "`<":
            if inside and mark == "<!--":
                note.add_comment(inside.strip("-"), start)
            prose.append("\n" * breaks or " ")
        elif mark in _INLINE:
            formula = note.formula(note.expanded(inside, start), start)
            prose.append(f"${formula}$" if formula.strip() else "")
            prose.append("\n" * (breaks - formula.count("\n")))
        else:
            note.add_prose("".join(prose), prose_place)
            _add_display(inside, opening["environment"] or "", start, place, note)
            prose, prose_place = [], place
    note.add_prose("".join([*prose, text[done:]]), prose_place)


def _refuse_if_left_open(opening: re.Match[str], place: Place) -> None:
    starts_line = opening.string[max(0, opening.start() - 1) : opening.start()] in ("", "\n")
    if opening["environment"] or (opening[0] == "$$" and starts_line):
        raise place.error(f"this display has no closing {_closer(opening)}")


def _end_of_definition(text: str, start: int) -> int:
    """The end of the first line at which the braces balance."""
    depth = 0
    for mark in re.compile(r"\\.|[{}\n]").finditer(text, start):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if mark[0] == "\n" and depth <= 0:
            return mark.start()
    return len(text)


def _add_display(latex: str, name: str, start: Place, end: Place, note: Note) -> None:
    tokens = note.expanded(_INCLUDE.sub("", latex), start)
    written = [token for token in tokens if not token.text.isspace()]
    inner = written[0].text.removeprefix(r"\begin{")[:-1] if written else ""
    # MathJax lets an environment stand inside `$$`.
    if not name and inner in DISPLAY_ENVIRONMENTS and written[-1].text == rf"\end{{{inner}}}":
        name, tokens = inner, tokens[tokens.index(written[0]) + 1 : tokens.index(written[-1])]
    if written:
        note.add_display(tokens, start, end, name)
