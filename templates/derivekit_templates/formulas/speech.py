"""Say a formula in words, as its alternative text."""

import unicodedata

from .tree import LARGE, SCRIPTED, Node

_WORDS = {
    "=": "equals", "≠": "is not equal to", "≈": "is approximately", "∝": "is proportional to",
    "<": "is less than", ">": "is greater than", "≤": "is at most", "≥": "is at least",
    "∼": "is distributed as", "≡": "is identical to", ":=": "is defined as", "∈": "in",
    "∉": "not in", "∣": "given", "→": "tends to", "⇒": "implies", "⟹": "implies",
    "⇔": "if and only if", "⟺": "if and only if", "+": "plus", "−": "minus", "±": "plus or minus",
    "×": "times", "⋅": "times", "·": "times", "/": "divided by", "!": "factorial", "∗": "star",
    "(": "open paren", ")": "close paren", "[": "open bracket", "]": "close bracket",
    "{": "open brace", "}": "close brace", "⟨": "open angle", "⟩": "close angle",
    "…": "and so on", "⋯": "and so on", "⋮": "and so on",
    "⋱": "and so on", "∞": "infinity", "∂": "partial", "∇": "gradient", "′": "prime",
    "″": "double prime", "⊤": "transpose", "∑": "sum", "∏": "product", "∫": "integral",
    "∬": "double integral", "⋃": "union", "⋂": "intersection", "%": "percent", ",": ",", ";": ";",
    ".": ".", ":": "colon", "⟂": "is independent of", "lim": "limit", "ln": "natural log",
    "sin": "sine", "cos": "cosine", "max": "maximum", "min": "minimum", "\u0302": "hat",
    "\u0303": "tilde", "\u0307": "dot", "‾": "bar", "¯": "bar", "⏟": "", "⏞": "", "\u2061": "",
}  # fmt: skip
_BARS = {"|": "absolute value", "‖": "norm"}
_POWERS = {"2": "squared", "3": "cubed"}
_STYLES = {"BOLD": "bold", "SCRIPT": "script", "DOUBLE-STRUCK": "blackboard"}


def speak(root: Node) -> str:
    return " ".join(_say(root).split()).replace(" ,", ",").replace(",,", ",").strip(", ") or "blank"


def _say(node: Node) -> str:
    children = node.children
    match node.tag:
        case "mn" | "mtext":
            return unicodedata.normalize("NFKC", node.text)
        case "mi" | "mo" | "function":
            return _symbol(node.text)
        case "bar":
            name = _BARS[node.text]
            return {"prefix": f"{name} of", "postfix": f", end {name},"}.get(node.form, "given")
        case "fenced" if children[-1].tag == "bar" and not children[0].stretches:
            return f"{_row(children[:-1])}, evaluated"
        case "fenced" if len(children) == 3 and "linethickness" in children[1].attributes:
            return _say(children[1])
        case "fenced" if len(children) == 2 and children[0].text == "{":
            return _table(children[1], "case") if children[1].tag == "mtable" else _row(children)
        case "mfrac":
            top, bottom = map(_say, children)
            if "linethickness" in node.attributes:
                return f"binomial coefficient {top} choose {bottom}, end binomial,"
            if not any(child.children for child in children):
                return f"{top} over {bottom},"
            return f"fraction {top}, over {bottom}, end fraction,"
        case "msqrt":
            return f"square root of {_row(children)}, end root,"
        case "mroot":
            return f"root {_say(children[1])} of {_say(children[0])}, end root,"
        case "mtable":
            return _table(node, "row")
        case "mphantom":
            return ""
        case tag if tag in SCRIPTED:
            return _scripted(node)
    return _row(children)


def _row(nodes: list[Node]) -> str:
    return " ".join(map(_say, nodes))


def _table(node: Node, unit: str) -> str:
    rows = (
        f"{unit} {number}: {', '.join(map(_say, row.children))};"
        for number, row in enumerate(node.children, 1)
    )
    return f"{' '.join(rows)} end {unit}s,"


def _scripted(node: Node) -> str:
    nucleus, *scripts = node.children
    base = _say(nucleus)
    lower = None if node.tag in ("msup", "mover") else scripts[0]
    upper = None if node.tag in ("msub", "munder") else scripts[-1]
    is_evaluation = base.endswith("evaluated") or nucleus.tag == "bar"
    if lower and upper and (nucleus.text in LARGE or is_evaluation or base.endswith("bracket")):
        return f"{base} from {_say(lower)} to {_say(upper)}{' of' * (nucleus.text in LARGE)},"
    if lower and not upper and (nucleus.text in LARGE or nucleus.text in ("lim", "max", "min")):
        return f"{base} {'as' if nucleus.text == 'lim' else 'over'} {_say(lower)} of"
    if lower and not upper and is_evaluation:
        return f"{base} at {_say(lower)},"
    if lower:
        base += f" sub {_say(lower)}" + ", end sub," * bool(lower.children)
    if not upper:
        return base
    if upper.text in _POWERS and node.tag != "mover":
        return f"{base} {_POWERS[upper.text]}"
    if upper.tag == "mo" or upper.text == "⊤" or node.tag == "mover":
        return f"{base} {_say(upper)}"
    return f"{base} to the power {_say(upper)}" + ", end power," * bool(upper.children)


def _symbol(text: str) -> str:
    if text in _WORDS or len(text) != 1:
        return _WORDS.get(text, text)
    name = unicodedata.name(text, "symbol")
    plain = unicodedata.normalize("NFKC", text)[0]
    if not plain.isalnum():
        return name.lower()
    style = "".join(f"{word} " for key, word in _STYLES.items() if key in name.split())
    if plain.isascii():
        return style + plain
    letter = unicodedata.name(plain).split()[-1].lower().replace("lamda", "lambda")
    return style + "capital " * plain.isupper() + letter
