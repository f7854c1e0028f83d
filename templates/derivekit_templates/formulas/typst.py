"""Write a formula in Typst's notation for mathematics."""

from itertools import pairwise

from ..errors import DocumentError
from .tree import LARGE, SCRIPTED, SIGNS, Node

_ACCENTS = {
    "\u0302": "hat", "\u0303": "tilde", "\u0307": "dot", "\u0308": "dot.double", "\u030c": "caron",
    "\u0306": "breve", "\u0301": "acute", "\u0300": "grave", "‾": "macron", "¯": "overline",
    "_": "underline", "→": "arrow", "\u20d7": "arrow", "⏞": "overbrace", "⏟": "underbrace",
}  # fmt: skip
_DOTS = ("…", "⋯")
# Like TeX's {}, this prints nothing, but an operator beside it gets its full spacing.
_NOTHING = 'class("normal", zws)'


def quote(text: str) -> str:
    """A Typst string literal, which is never read as markup."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def write_typst(node: Node) -> str:
    children = node.children
    match node.tag:
        case "mi" | "mn" | "mo" | "bar":
            return _token(node)
        case "function":
            return f"op({quote(node.text)})"
        case "mtext":
            return _word(node.text)
        case "mspace":
            return f"#h({float(node.attributes.get('width', '0').removesuffix('em'))}em)"
        case "mrow" | "mtd" | "mpadded":
            return _row(children)
        case "fenced":
            return _fenced(children)
        case "mfrac":
            top, bottom = map(write_typst, children)
            if node.attributes.get("linethickness") == "0":
                return f"vec(delim: #none, {top}, {bottom})"
            return f"frac({top}, {bottom})"
        case "msqrt":
            return f"sqrt({_row(children)})"
        case "mroot":
            return f"root({write_typst(children[1])}, {write_typst(children[0])})"
        case "mstyle":
            size = {"true": "display", "false": "inline"}.get(
                node.attributes.get("displaystyle", "")
            )
            return f"{size}({_row(children)})" if size else _row(children)
        case "menclose":
            name = "boxed" if node.attributes.get("notation") == "box" else "cancel"
            return f"{name}({_row(children)})"
        case "mphantom":
            return f"std.hide({_row(children)})"
        case "mtable":
            return _table(node)
        case tag if tag in SCRIPTED:
            return _scripted(node)
    raise DocumentError(f"a formula uses <{node.tag}>, which cannot be set in Typst")


def _row(nodes: list[Node]) -> str:
    separators = (_separator(before.core, node.core) for before, node in pairwise(nodes))
    written = zip(map(write_typst, nodes), [*separators, ""], strict=False)
    return "".join(item + separator for item, separator in written) or _NOTHING


def _separator(before: Node, after: Node) -> str:
    if (
        (before.text in LARGE and after.tag == "fenced")
        or (before.text in _DOTS and (after.tag != "mo" or after.text == ","))
        or (before.ends_operand and after.text in _DOTS)
    ):
        return " thin "
    # Typst prints a space that is written beside a word, so a comment parts those items.
    return "/**/" if _is_word(before) or _is_word(after) else " "


def _is_word(node: Node) -> bool:
    if node.tag == "mn":
        return not node.text.isascii() or "." in node.text
    return node.tag == "mtext" or (node.tag == "mi" and len(node.text) > 1)


def _word(text: str) -> str:
    return f"upright({quote(text)})"


def _token(node: Node) -> str:
    text = node.text
    if (
        node.tag == "mn"
        and text.isascii()
        and text.replace(".", "", 1).isdigit()
        and text[0] != "."
    ):
        return text
    if len(text) > 1:
        return f'class("relation", {quote(text)})' if node.tag == "mo" else _word(text)
    if not text.strip():
        return "space"
    symbol = text if text.isalnum() else "\\" + text
    if "minsize" in node.attributes:
        symbol = f"stretch({symbol}, size: #{node.height:g}em)"
    if node.stretches:
        return f"mid({symbol})" if node.form == "infix" else symbol
    is_sign = node.text in SIGNS and node.form == "prefix"
    if is_sign or node.tag == "bar" or (node.tag == "mi" and text in "⊤⊥…⋯"):
        return f'class("normal", {symbol})'
    return f"upright({symbol})" if node.attributes.get("mathvariant") == "normal" else symbol


def _fenced(nodes: list[Node]) -> str:
    if len(nodes) == 3 and nodes[0].text == "(" and nodes[1].attributes.get("linethickness") == "0":
        return f"binom({', '.join(map(write_typst, nodes[1].children))})"
    # `lr` stretches its first and last items, so a missing delimiter needs a stand-in.
    opener = "" if nodes[0].stretches else "zws "
    closer = "" if nodes[-1].stretches else " zws"
    return f"lr({opener}{_row(nodes)}{closer})"


def _scripted(node: Node) -> str:
    nucleus, *scripts = node.children
    base = write_typst(nucleus)
    if scripts[0].attributes.get("accent") == "true" and len(scripts) == 1:
        mark = scripts[0].text
        name = _ACCENTS.get(mark)
        return f"{name}({base})" if name else f"accent({base}, {quote(mark)})"
    if node.tag in ("munder", "mover", "munderover"):
        # Sums and named operators take limits in a display, but not within a fraction.
        if nucleus.tag == "function":
            base = f"op({quote(nucleus.text)}, limits: #true)"
        elif nucleus.text not in LARGE or nucleus.text in "∫∬∭∮":
            base = f"limits({base})"
    elif nucleus.text in LARGE or nucleus.tag in SCRIPTED:
        base = f"scripts({base})"
    places = "t" if node.tag in ("msup", "mover") else "bt"
    attached = (
        f"{place}: {_script(script)}" for place, script in zip(places, scripts, strict=False)
    )
    return f"attach({base}, {', '.join(attached)})"


def _script(node: Node) -> str:
    if node.tag == "mtable":
        return " \\ ".join(_row(row.children) for row in node.children)
    return write_typst(node)


def _table(node: Node) -> str:
    first = node.children[0].children if node.children else []
    alignments = [cell.attributes.get("columnalign", "center") for cell in first]
    if alignments[:2] == ["right", "left"]:
        lines = (" & ".join(map(write_typst, row.children)) for row in node.children)
        return f"mat(delim: #none, row-gap: #0.6em, {'; '.join(lines)})"
    options = "delim: #none, column-gap: #0.9em, row-gap: #0.4em"
    if set(alignments) in ({"left"}, {"right"}):
        options += f", align: #{alignments[0]}"
    rules = "".join(f"{place}," for place, cell in enumerate(first, 1) if "rule" in cell.attributes)
    if rules:
        options += f", augment: #(vline: ({rules}))"
    rows = (", ".join(map(write_typst, row.children)) for row in node.children)
    return f"mat({options}, {'; '.join(rows)})"
