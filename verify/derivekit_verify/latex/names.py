"""Letters with their accents, primes, labels and subscripts."""

import re
from dataclasses import dataclass

from derivekit_verify.core.terms import Indexed, Number, Symbol, Term, as_term
from derivekit_verify.latex import expressions
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.errors import ReadError
from derivekit_verify.latex.tokens import Token, spelling, split
from derivekit_verify.latex.vocabulary import ACCENTS, DIGITS, FONTS, LETTERS

# A sequence whose name ends so has its last index above, as in `x^{(i)}`.
INDEX_ABOVE = "^{()}"
_STARTS = LETTERS | ACCENTS | FONTS | {r"\mathrm", r"\boldsymbol", r"\Pr"}
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9.-]*")
_CONNECTIVES = {"and", "or", "if", "for", "with", "where", "when", "otherwise", "else", "as", "so"}
_LABEL_WORDS = {"min", "max", "new", "old", "obs", "tot", "res", "err", "eff", "opt", "reg", "est"}
_MARKS = {"*": "^*", r"\star": "^*", r"\dagger": r"^\dagger", r"\prime": "'"}
_MARKS[r"\prime\prime"] = "''"


@dataclass
class Written:
    """A name as it stands, before it is known to be a variable or a function."""

    token: Token
    name: str
    indices: tuple[Term, ...] = ()
    primes: int = 0
    exponent: list[Token] | None = None
    bold: bool = False

    @property
    def key(self) -> str:
        return self.name + "_" * bool(self.indices)

    def variable(self) -> Symbol | Indexed:
        stem, above, _ = self.name.partition(INDEX_ABOVE)
        name = stem + "'" * self.primes + above
        return Indexed(name, self.indices) if self.indices else Symbol(name)


def starts_name(cursor: Cursor, ahead: int = 0) -> bool:
    token = cursor.peek(ahead)
    if token.text == r"\text":
        return bool(_WORD.fullmatch(token.words)) and token.words not in _CONNECTIVES
    return token.text in _STARTS


def is_name(cursor: Cursor, tokens: list[Token]) -> bool:
    try:
        return starts_name(cursor.over(tokens)) and cursor.parse(tokens, written).exponent is None
    except ReadError:
        return False


def upright_word(cursor: Cursor, ahead: int = 0) -> tuple[str, int]:
    """The word in `\\mathrm{word}` or `\\text{word}`, and the number of tokens that it takes."""
    token, argument = cursor.peek(ahead), cursor.peek(ahead + 1)
    if token.text == r"\mathrm":
        return spelling(argument.items or [argument]), 2
    return (token.words, 1) if token.text == r"\text" else ("", 0)


def variable(cursor: Cursor) -> Term:
    """A variable, or a power of one."""
    found = written(cursor)
    return raised(cursor, found, found.variable())


def raised(cursor: Cursor, found: Written, base: Term) -> Term:
    if found.exponent is None:
        return base
    whole = f"{found.name}^{spelling(found.exponent)}"
    if isinstance(base, Symbol) and whole in cursor.scope.letters:
        return Symbol(whole)
    return expressions.power(cursor, base, found.exponent)


def written(cursor: Cursor) -> Written:
    if not starts_name(cursor):
        raise cursor.peek().error("expected a variable")
    found = _stem(cursor)
    below = None
    while cursor.text in ("'", "_", "^"):
        token = cursor.peek()
        if cursor.accept("'"):
            found.primes += 1
        elif token.text == "_" and below is None and not found.indices:
            below = cursor.script("_")
        elif token.text == "^" and found.exponent is None:
            _superscript(found, cursor.script("^") or [])
        else:
            raise token.error(f"a second {token.text} needs braces round what it applies to")
    if below is not None:
        _subscript(cursor, found, below)
    _index_above(cursor, found)
    return found


def _stem(cursor: Cursor) -> Written:
    word, length = upright_word(cursor)
    token = cursor.take()
    if length:
        cursor.position += length - 1
        if word in LETTERS and not word.isalpha():
            return Written(token, word)
        if word in ("argmax", "argmin"):
            raise token.error(r"the only form understood is \arg\max_x f(x) = value")
        if not _WORD.fullmatch(word):
            raise token.error("expected a name in upright letters")
        return Written(token, rf"\mathrm{{{word}}}")
    joined = cursor.text in LETTERS and not cursor.peek().spaced
    if token.text == r"\Delta" and joined and token.text not in cursor.scope.letters:
        return Written(token, rf"\Delta {cursor.take().text}")
    if token.text in LETTERS or token.text == r"\Pr":
        return Written(token, token.text)
    argument = cursor.argument()
    inside = spelling(argument)
    if inside == "1" and token.text in (r"\mathbb", r"\boldsymbol"):
        return Written(token, r"\mathbb{1}")
    if token.text in FONTS:
        if not inside.isalpha():
            raise token.error(f"expected a letter after {token.text}")
        return Written(token, f"{token.text}{{{inside}}}")
    if token.text == r"\bar" and not is_name(cursor, argument):
        mean_of = cursor.parse(argument, expressions.expression)
        return Written(token, rf"\overline{{{mean_of}}}")
    found = cursor.parse(argument, written)
    if token.text == r"\boldsymbol":
        found.bold = True
    else:
        letter, bar, label = found.name.partition("_")
        found.name = f"{token.text}{{{letter}}}{bar}{label}"
    return found


def _superscript(found: Written, above: list[Token]) -> None:
    mark = _MARKS.get(spelling(above), "")
    if mark.startswith("'"):
        found.primes += len(mark)
    elif mark:
        found.name += mark
    elif (label := _label(above)) and len(label) > 1 and above[0].text in (r"\text", r"\mathrm"):
        found.name += rf"^{{\mathrm{{{label}}}}}"
    else:
        found.exponent = above


def _index_above(cursor: Cursor, found: Written) -> None:
    if not found.exponent or [each.text for each in found.exponent] != ["()"] or found.name == "e":
        return
    inside, name = found.exponent[0].items, found.name + INDEX_ABOVE
    arity = (name, len(found.indices) + 1)
    is_number = all(token.text in DIGITS for token in inside)
    if len(inside) == 1 or is_number or arity in cursor.scope.arities:
        cursor.scope.arities.add(arity)
        found.indices += (cursor.parse(inside, expressions.expression),)
        found.name, found.exponent = name, None


def _label(tokens: list[Token]) -> str:
    """The word that these tokens spell, if they are a label rather than indices."""
    while len(tokens) == 1 and tokens[0].text == "{}":
        tokens = tokens[0].items
    texts = [token.text for token in tokens]
    if texts == [r"\text"]:
        return tokens[0].words if re.fullmatch(r"[\w .,-]+", tokens[0].words) else ""
    if len(texts) == 2 and texts[0] == r"\mathrm":
        return spelling(tokens[1].items or tokens[1:])
    word = "".join(texts)
    if word in (r"\min", r"\max"):
        return word[1:]
    wordlike = len(word) > 4 or word in _LABEL_WORDS or (len(word) > 1 and word.isupper())
    return word if word.isalpha() and wordlike else ""


def _subscript(cursor: Cursor, found: Written, below: list[Token]) -> None:
    runs = split(below, ",")
    if labels := [label for run in runs if (label := _label(run))]:
        found.name += rf"_{{\mathrm{{{','.join(labels)}}}}}"
    elif spelling(below) in ("+", "-", "*"):
        found.name += f"_{{{spelling(below)}}}"
        return
    if [token.text for token in below] == ["()"]:
        raise below[0].error("order statistics are not supported")
    runs = [run for run in runs if not _label(run)]
    if len(runs) == 1:
        found.indices = _indices(cursor, found.name, runs[0])
    else:
        found.indices = tuple(_index(cursor, run) for run in runs)
        cursor.scope.arities.add((found.name, len(runs)))


def _index(cursor: Cursor, tokens: list[Token]) -> Term:
    # A letter in a subscript is no evidence that it is a variable elsewhere.
    if len(tokens) == 1 and tokens[0].text in LETTERS:
        return Symbol(tokens[0].text)
    return cursor.parse(tokens, expressions.expression)


def _indices(cursor: Cursor, name: str, tokens: list[Token]) -> tuple[Term, ...]:
    """`x_{ij}` has two indices. `x_{12}` and `x_{2n}` have two if x has two elsewhere."""
    inner = cursor.over(tokens)
    parts: list[Term] = []
    while inner.text in DIGITS or starts_name(inner):
        digit = inner.text in DIGITS
        parts.append(as_term(int(inner.take().text)) if digit else variable(inner))
    if inner.text or not parts:
        whole: tuple[Term, ...] = (_index(cursor, tokens),)
    elif len(parts) > 1 and _could_be_one_index(parts):
        if (name, len(parts)) in cursor.scope.arities:
            return tuple(parts)
        return (_index(cursor, tokens),)
    else:
        whole = tuple(parts)
    cursor.scope.arities.add((name, len(whole)))
    return whole


def _could_be_one_index(parts: list[Term]) -> bool:
    first, *rest = parts
    if not isinstance(first, Number) or first.value == 0:
        return False
    if all(isinstance(part, Number) for part in rest):
        return True
    return first.value > 1 or isinstance(rest[0], Number)
