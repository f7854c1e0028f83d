"""A document as a list of statements, each with the words that lead up to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from derivekit_verify.latex.errors import ReadError
from derivekit_verify.latex.tokens import Token, spelling
from derivekit_verify.latex.vocabulary import EQUALITIES
from derivekit_verify.notes.layout import Chain, chains
from derivekit_verify.notes.notation import Notation
from derivekit_verify.notes.pieces import Display, Inline, Piece
from derivekit_verify.terms import Indexed, Symbol, Term

_HEADING = re.compile(r"^#{1,3} |\\(?:chapter|section|subsection)\b", re.MULTILINE)
_PART = re.compile(
    r"(?P<claim>\\begin\{(?:theorem|lemma|proposition|corollary|claim|thm|prop)\*?\}"
    r"|(?:^|[*_{#] ?)(?:Theorem|Lemma|Proposition|Corollary|Claim)\b[^.:\n]{0,40}?[.:*}\n])"
    r"|\\begin\{proof\}|\\end\{(?:theorem|lemma|proposition|corollary|claim|thm|prop)\*?\}|\bProof\b",
    re.MULTILINE,
)
_SETTING_UP = re.compile(
    r"\b(let|assume|suppose|consider|define[sd]?|denotes?)\b|^\W*(given|where|with)\b", re.I
)
_LINK_TARGET = re.compile(r"\]\([^)]*\)|[\[\]*]")
_MATRIX = re.compile(r"(?:matrix|matrices)\s+\$\s*(\\?[A-Za-z]+)\s*(?:[$=_,]|\\in)")
_OPERATORS = {"+", "-", r"\cdot"}
_NOT_MATRICES = {r"\Gamma", "E", "N", "T", r"\Phi"}


@dataclass(eq=False)
class Statement:
    """A chain, read. `place` counts the displays up to it; `lead` is the prose since the last.

    `verdicts` fills up, sign by sign, as the chain is checked. A claim is what a theorem states
    before it is proved.
    """

    piece: Piece
    chain: Chain
    place: int
    section: int
    lead: str
    in_theorem: bool
    order: int = 0
    tail: str = ""
    is_claim: bool = False
    follows: bool = False
    sides: list[tuple[Term, ...] | ReadError] = field(default_factory=list)
    verdicts: dict[int, str] = field(default_factory=dict)

    @cached_property
    def sentence(self) -> str:
        """The part of the lead that belongs to the same sentence."""
        return re.split(r"[.!?]\s+(?=[A-Z])|\n\s*\n(?=\s*\w)", self.lead.strip())[-1]

    @property
    def is_displayed(self) -> bool:
        return isinstance(self.piece, Display)

    def term(self, side: int) -> Term | None:
        readings = self.sides[side]
        return None if isinstance(readings, ReadError) else readings[0]

    def equal_to(self, side: int) -> list[int]:
        """The other sides that are joined to this one by equals signs alone."""
        signs = [sign.text in EQUALITIES for sign in self.chain.signs]
        others = (other for other in range(len(self.sides)) if other != side)
        return [other for other in others if all(signs[min(side, other) : max(side, other)])]

    def between(self, one: int, other: int) -> set[str]:
        return {self.verdicts.get(k, "") for k in range(min(one, other), max(one, other))}


def read_statements(pieces: Sequence[Piece]) -> tuple[list[Statement], dict[int, Notation]]:
    """The statements in order, and the reader of each section."""
    statements = list(_statements(pieces))
    sections: dict[int, list[Statement]] = {}
    for order, statement in enumerate(statements):
        statement.order = order
        sections.setdefault(statement.section, []).append(statement)
    notations = {}
    for number, section in sections.items():
        notations[number] = Notation([side for each in section for side in each.chain.sides])
        matrices = _matrices(section)
        for statement in section:
            statement.sides = [
                _side(statement.chain, tokens, notations[number], matrices)
                for tokens in statement.chain.sides
            ]
        _mark_claims(section)
    _continue_displays(statements)
    return statements, notations


def _statements(pieces: Sequence[Piece]) -> Iterator[Statement]:
    place, section, lead, in_theorem = 0, 0, "", False
    waiting: list[Statement] = []
    for piece in pieces:
        if isinstance(piece, Display | Inline):
            displayed = isinstance(piece, Display)
            place += displayed
            found = [
                Statement(piece, chain, place, section, lead[-600:], in_theorem)
                for chain in chains(piece.text)
                if displayed or not chain.error
            ]
            yield from found
            waiting = found if displayed else waiting
            lead = "" if displayed else f"{lead}${piece.text}$"
        else:
            headings = len(_HEADING.findall(piece.text))
            section, in_theorem = section + headings, in_theorem and not headings
            for part in _PART.finditer(piece.text):
                in_theorem = bool(part["claim"])
            lead = lead[-600:] + _LINK_TARGET.sub("", piece.text)
        for statement in waiting:
            statement.tail = (
                lead if len(statement.tail) < 300 and len(lead) < 600 else statement.tail
            )


def _side(
    chain: Chain, tokens: list[Token], notation: Notation, matrices: set[str]
) -> tuple[Term, ...] | ReadError:
    if chain.error:
        return chain.error
    # An operator with nothing after it adds nothing.
    if len(tokens) > 1 and tokens[-1].text in _OPERATORS and tokens[-2].text not in ("^", "_"):
        tokens = tokens[:-1]
    try:
        readings = notation.readings(tokens)
    except ReadError as error:
        return error
    for part in readings[0].walk():
        if isinstance(part, Symbol) and part.name in matrices:
            return tokens[0].error(f"{part} is a matrix, and matrices are not supported")
    return readings


def _matrices(section: list[Statement]) -> set[str]:
    """The capitals that the prose calls matrices, or that stand beside a transpose."""
    found = {name for each in section for name in _MATRIX.findall(each.lead + each.tail)}
    for statement in section:
        for side in statement.chain.sides:
            written = spelling(side)
            if (
                re.search(
                    r"\^\{?(\\mathrm\{T\}|\\top|T(?![_\w]*\}?\w*_))",
                    written.replace("y^\\mathrm{T}y", "").replace("y^Ty", ""),
                )
                and r"\sum" not in written
            ):
                bare = re.sub(r"\\math[a-z]+\{[^{}]*\}|_\{[^{}]*\}|_\w", " ", written)
                found.update(re.findall(r"\\[A-Z][a-z]+|(?<![\\a-z])[A-Z]|(?<=\W[a-z])[A-Z]", bare))
    return {name for name in found - _NOT_MATRICES if name.lstrip("\\")[0].isupper()}


def _mark_claims(section: list[Statement]) -> None:
    """In a theorem, all but the set-up and the names that its result is written in."""
    mentioned: set[str] = set()
    for statement in section:
        if not statement.in_theorem:
            continue
        sentence, head = statement.sentence, statement.term(0)
        is_auxiliary = isinstance(head, Symbol | Indexed) and head.name in mentioned
        sets_up = _SETTING_UP.search(sentence) and not re.search(r"\bthen\b", sentence, re.I)
        aside = statement.chain.link in ("qualifies", "explains") or not statement.is_displayed
        statement.is_claim = not (
            sets_up
            or aside
            or (is_auxiliary and statement.chain.link == "first")
            or _joins_set_up(statement, section)
        )
        if statement.is_claim and (result := statement.term(-1)) is not None:
            mentioned.update(p.name for p in result.walk() if isinstance(p, Symbol | Indexed))


def _joins_set_up(statement: Statement, section: list[Statement]) -> bool:
    place = statement.order - section[0].order
    before = section[place - 1]
    return (
        place > 0
        and before.piece is statement.piece
        and not before.is_claim
        and statement.chain.link != "arrow"
    )


def _continue_displays(statements: list[Statement]) -> None:
    """A display that starts with a sign goes on from where the one before it stopped."""
    last: Statement | None = None
    for statement in statements:
        if statement.is_displayed and statement.chain.link not in ("qualifies", "explains"):
            if last and not statement.chain.sides[0] and not statement.chain.error:
                statement.sides[0] = last.sides[-1]
            last = statement
