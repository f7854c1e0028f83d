"""Write a formula as MathML Core, the part of MathML that every browser draws."""

from html import escape

from .tree import CLOSERS, OPENERS, Node

_TAGS = {"function": "mi", "bar": "mo", "fenced": "mrow", "menclose": "mrow"}
_KEPT = {"stretchy", "form", "minsize", "maxsize", "linethickness", "displaystyle", "width"}
_THIN = '<mspace width="0.167em"></mspace>'
# Combining accents have no width, so a browser cannot centre them.
_ACCENTS = {"\u0302": "ˆ", "\u0303": "˜", "\u0307": "˙", "\u0308": "¨", "\u030c": "ˇ", "‾": "¯"}


def write_mathml(root: Node, display: bool) -> str:
    style = ' displaystyle="true"' if display else ""
    return f"<math{style}>{_element(root)}</math>"


def _element(node: Node) -> str:
    attributes = {name: value for name, value in node.attributes.items() if name in _KEPT}
    tag, content = _TAGS.get(node.tag, node.tag), escape(node.text)
    if node.tag in ("mrow", "fenced", "mtd", "mstyle", "msqrt", "menclose"):
        content = _row(node.children)
    elif node.children:
        content = "".join(map(_element, node.children))
    if node.tag == "function" or (tag == "mi" and node.attributes.get("mathvariant") == "normal"):
        attributes |= {"mathvariant": "normal"} if len(node.text) == 1 else {}
    elif node.tag == "bar" or node.text in ("/", "!"):
        gap = "0.1em" if node.form == "infix" else "0"
        attributes = {"stretchy": "false", **attributes, "lspace": gap, "rspace": gap}
    elif node.tag == "mover" and node.children[1].attributes.get("accent") == "true":
        attributes["accent"] = "true"
    elif node.attributes.get("accent") == "true":
        content = escape(_ACCENTS.get(node.text, node.text))
    elif node.tag == "menclose":
        attributes["class"] = "boxed" if node.attributes.get("notation") == "box" else "struck"
    elif node.tag == "mtd":
        ruled = " ruled" if "rule" in node.attributes else ""
        attributes["class"] = node.attributes.get("columnalign", "center") + ruled
    elif attributes.get("width", "").startswith("-"):
        attributes = {"style": f"margin-left:{attributes['width']}"}
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>{content}</{tag}>"


def _row(nodes: list[Node]) -> str:
    """Set a function's name off from its neighbours, as TeX does and browsers do not."""
    parts = []
    for position, node in enumerate(nodes):
        if node.core.tag != "function":
            parts.append(_element(node))
            continue
        before = nodes[position - 1].core if position else None
        after = nodes[position + 1].core if position + 1 < len(nodes) else None
        if before and (before.tag not in ("mo", "mspace", "function") or before.text in CLOSERS):
            parts.append(_THIN)
        parts.append(_element(node) + '<mo lspace="0" rspace="0">&#x2061;</mo>' * bool(after))
        if after and after.text not in OPENERS and after.tag != "mspace":
            parts.append(_THIN)
    return "".join(parts)
