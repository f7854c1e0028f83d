r"""Whole formulas, among them declarations: `X \sim`, `X \perp Y` and `X \text{ random}`."""

import re
from dataclasses import replace

from derivekit_verify.catalogue.distributions import distribution_named
from derivekit_verify.latex.grammar import phrases
from derivekit_verify.latex.grammar.cursor import Cursor
from derivekit_verify.latex.grammar.events import event
from derivekit_verify.latex.grammar.syntax import Declaration, NamedLaw, Phrase
from derivekit_verify.latex.tokens import Token, spelling, split
from derivekit_verify.latex.vocabulary import BRACKETS, GIVEN_BARS, SET_SIGNS, SIGNS

_FILLER = re.compile(r"\b(are|is|an?|all|mutually|variables?|probability|conditionally|and)\b|[.,]")
_SORTS = {"random": "random", "rv": "random", "rvs": "random", "continuous": "random"}
_SORTS |= dict.fromkeys(("event", "events"), "event")
_SORTS |= dict.fromkeys(("density", "densities", "pdf", "pdfs", "pmf", "pmfs"), "density")
_SORTS |= dict.fromkeys(("distribution", "distributions"), "density")
_SORTS |= dict.fromkeys(("independent", "independently", "ind", "indep"), "independent")
_SORTS |= {word: word for word in ("iid", "discrete", "disjoint", "partition", "given", "regular")}
_SORTS |= {"exclusive": "disjoint", "regularity": "regular"}
_DECLARING = {r"\sim", r"\perp", r"\overset", r"\stackrel", r"\subset"}


def formula(tokens: list[Token]) -> Phrase:
    """The syntax tree of a formula. Only a declaration that is malformed raises an error."""
    if not _is_declaration(tokens):
        return phrases.parse(tokens)
    main, ranges = _without_range(tokens)
    main, words = _without_words(main)
    cursor = Cursor(tokens)
    cursor.rest()
    found = _declaration(cursor, main, bool(words))
    found.tokens, found.words = tokens, words
    found.range = phrases.phrase(cursor, ranges) if ranges else None
    return found


def _is_declaration(tokens: list[Token]) -> bool:
    texts = {each.text for each in tokens}
    is_about_events = bool(texts & SET_SIGNS) and r"\in" not in texts
    is_worded = any(sort_words(each) for each in tokens if each.words)
    return bool(texts & _DECLARING) or is_about_events or is_worded or _is_list(tokens)


def sort_words(token: Token) -> list[str]:
    words = _FILLER.sub("", token.words.lower().replace("i.i.d", "iid")).split()
    return [_SORTS[each] for each in words] if set(words) <= _SORTS.keys() else []


def _is_list(tokens: list[Token]) -> bool:
    r"""`D = x_{1:N}` or `D = \{x_1, \dots, x_N\}`."""
    sides = split(tokens, "=", ":=")
    if len(sides) != 2 or not (right := sides[1]) or not 0 < len(sides[0]) < 3:
        return False
    inside = right[0].items if len(right) == 1 else []
    is_dotted = any(spelling(run) == r"\dots" for run in split(inside, ","))
    return _is_run(right) or (is_dotted and any(each.text == "_" for each in inside))


def _is_run(tokens: list[Token]) -> bool:
    if len(tokens) < 3 or tokens[-2].text != "_" or not (inside := tokens[-1].items):
        return False
    texts = [each.text for each in inside]
    return texts[0] == "<" or ":" in texts or texts[-2:] == [",", r"\cdot"]


def _without_range(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    for place, token in enumerate(tokens):
        ahead = [each.text for each in tokens[place + 2 : place + 3]]
        is_said = token.text == r"\forall" or token.words.strip(" ,").startswith("for")
        if is_said or (token.text in (",", r"\quad") and set(ahead) & SIGNS):
            main = tokens[:place]
            while main and main[-1].text in (",", r"\quad"):
                main.pop()
            return main, tokens[place + 1 :]
    return tokens, []


def _without_words(tokens: list[Token]) -> tuple[list[Token], set[str]]:
    r"""The tokens with a plain `\sim`, and the words that stood over it or among them."""
    kept: list[Token] = []
    words: set[str] = set()
    pending = list(tokens)
    while pending:
        token = pending.pop(0)
        is_over = token.text in (r"\overset", r"\stackrel") and len(pending) > 1
        is_beside = token.text in "^_" and bool(pending and kept) and kept[-1].text == r"\sim"
        if is_over or is_beside:
            text = re.sub(r"\\[a-z]+|[^a-z]", "", spelling([pending.pop(0)]).lower())
            if text not in _SORTS or (is_over and r"\sim" not in spelling([pending.pop(0)])):
                raise token.error(r"only iid or ind is understood over a sign, and only over \sim")
            words.add(_SORTS[text])
            kept += [replace(token, text=r"\sim")] * is_over
        elif found := sort_words(token):
            words.update(found)
            kept += [replace(token, text=r"\mid")] * ("given" in found)
        elif token.text != r"\quad":
            kept.append(replace(token, text=",") if token.words == "and" else token)
    while kept and kept[-1].text == ",":
        kept.pop()
    return kept, words


def _declaration(cursor: Cursor, tokens: list[Token], has_words: bool) -> Declaration:
    texts = [each.text for each in tokens]
    if r"\sim" in texts:
        left, right, *more = split(tokens, r"\sim")
        if more or not left or not right:
            raise tokens[0].error(r"expected a variable, one \sim and a distribution")
        found = _subjects(cursor, left, r"\sim")
        found.sides.append(_law(cursor, right))
        return found
    if r"\perp" in texts or has_words:
        return _subjects(cursor, tokens, r"\perp" if r"\perp" in texts else "")
    if _is_list(tokens):
        name, members = split(tokens, "=", ":=")
        listed = _listed(cursor, members[0].items if len(members) == 1 else members)
        return Declaration(tokens, ":=", [phrases.operand(cursor, name), listed])
    sides = [event(cursor, side) for side in split(tokens, "=", r"\subset")]
    if len(sides) != 2:
        raise cursor.tokens[0].error(r"expected events on both sides of one = or \subset")
    return Declaration(tokens, "=" if "=" in texts else r"\subset", sides)


def _subjects(cursor: Cursor, tokens: list[Token], sign: str) -> Declaration:
    """What is declared, and after a bar what is given."""
    before, *after = split(tokens, *GIVEN_BARS)
    if len(after) > 1:
        raise tokens[0].error("expected one bar before what is given")
    sides = [_listed(cursor, side) for side in split(before, sign)]
    given = _listed(cursor, after[0]) if after else None
    return Declaration(tokens, sign, sides, given, [each.text for each in before] == ["()"])


def _listed(cursor: Cursor, tokens: list[Token]) -> Phrase:
    inside = tokens[0].items if len(tokens) == 1 and tokens[0].text == "()" else tokens
    return phrases.phrase(cursor, inside, is_argument=True)


def _law(cursor: Cursor, tokens: list[Token]) -> Phrase:
    *name, group = tokens
    if not name or group.text not in BRACKETS:
        for start, length, title in ((r"\chi^2_", 4, "chi-squared"), ("t_", 2, "Student's t")):
            if spelling(tokens).startswith(start):
                return NamedLaw(tokens, title, phrases.operand(cursor, tokens[length:]))
        return phrases.operand(cursor, tokens)
    word, items = spelling(name), split(group.items, *GIVEN_BARS, ";")[-1]
    if word == "B":
        raise name[0].error(r"B could be Beta or binomial: write \mathrm{Beta} or \mathrm{Bin}")
    if (family := distribution_named(word)) is None:
        if len(re.sub(r"\\[a-z]+|_.*|[{}]", "", word)) > 1:
            raise name[0].error(f"{word} is not a distribution that is known")
        return phrases.operand(cursor, tokens)
    if group.text == r"\{\}" and family.title == "uniform":
        return NamedLaw(tokens, "discrete uniform", phrases.phrase(cursor, items))
    # A subscript on a bold letter picks one of several vectors.
    if "_k" not in family.density:
        return NamedLaw(tokens, family.title, _listed(cursor, items))
    following = [each.text for each in items[2:]] + ["", ""]
    plain = [
        t for t, f in zip(items, following, strict=False) if (t.text, f) != (r"\boldsymbol", "_")
    ]
    return NamedLaw(tokens, family.title, _listed(cursor, plain))
