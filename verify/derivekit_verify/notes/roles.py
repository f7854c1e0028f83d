"""What the words and layout round an equation say about the part that it plays."""

import re

from derivekit_verify.core.binding import free_names, name_of
from derivekit_verify.core.terms import (
    ZERO,
    Add,
    Apply,
    Binder,
    Derivative,
    Function,
    Indexed,
    Mul,
    Pow,
    Symbol,
    Term,
)
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.equations import is_name
from derivekit_verify.notes.goals import Goal
from derivekit_verify.notes.statements import HOLDS, Statement

_LONG = 16
_DEFINING = re.compile(r"\b(define[sd]?|definition|denote[sd]?)\b[^.]{0,90}$", re.IGNORECASE)
_CITING = re.compile(r"\b(by|using|with|from|apply\w*) (the )?defin", re.IGNORECASE)
_INFERRING = re.compile(
    r"\b(thus|hence|so|therefore|becomes?|gets?|obtain\w*|have|giv\w+|yield\w*|simplif\w+|follows|"
    r"rewrit\w+|written|reduces|then|finally|which|or|i\.e|substitut\w+|plug\w*|us(e|ing)|"
    r"appl\w+|expand\w*|equal|arrive|conclude|leads?|results?|reads|into|eqref|ref)\b",
    re.IGNORECASE,
)
_INTRODUCING = re.compile(
    r"\b(let|consider|example|take|try|define|second|other|similarly|likewise|analogously|whereas)\b"
    r"|^\W*and (the|for)\b",
    re.IGNORECASE,
)
_SOLVING = re.compile(
    r"\b(solv|setting|equat(e|ing)|constrain|condition|zero|vanish)", re.IGNORECASE
)
_GROUNDS = re.compile(
    r"\b(because|since|assum\w+|hypothesis|orthogonal\w*|uncorrelated|vanish\w*|disappears?|"
    r"cross[- ]terms?|is zero|are zero|at the (optimum|maximum|minimum|mode))\b",
    re.IGNORECASE,
)
_IMPOSING = re.compile(
    r"\b(solv\w+|set(ting|s)?|equat(e|ing)|constrain\w*|conditions?|assum\w+|suppose|if|when|"
    r"such that|requir\w+|satisf\w+|roots?|must|hypothesis|subject to|find|models?|let|zero|"
    r"equations|implies|rearrang\w+|wrong|incorrect|mistake|not|false)\b",
    re.IGNORECASE,
)


def is_introduced(statement: Statement) -> bool:
    """Whether the prose says that a definition follows."""
    sentence = statement.sentence
    return bool(_DEFINING.search(sentence)) and not _CITING.search(sentence)


def goes_on(statement: Statement) -> bool:
    """Whether the layout or the prose ties the equation to the one before it."""
    return statement.chain.link != "first" or bool(_INFERRING.search(statement.sentence))


def is_set_afresh(statement: Statement) -> bool:
    """Whether the prose brings in something new, which may well resemble what came before."""
    return not statement.is_claim and bool(_INTRODUCING.search(statement.sentence))


def redefines(goal: Goal, context: Context) -> bool:
    """Whether a name that has a value is being given another, rather than worked on."""
    statement = context.statement
    if statement.is_claim or not is_name(goal.left) or isinstance(goal.left, Derivative):
        return False
    if not any(rule.source for rule in context.rules_for(goal.left, ahead=False)):
        return False
    # A long formula that is nearly the one before it is no coincidence.
    return not (goes_on(statement) or len(goal.parts) > _LONG) or is_set_afresh(statement)


def may_be_imposed(goal: Goal, place: int, context: Context) -> bool:
    """Whether the equation may be a condition, a case or a thing to solve, and so no claim."""
    statement = context.statement
    imposed = bool(_IMPOSING.search(statement.sentence)) and not statement.is_claim
    if bool(free_names(goal.left)) != bool(free_names(goal.right)):
        starts_with_number = not goal.left.children and not free_names(goal.left)
        if imposed or ZERO in goal.terms or starts_with_number:
            return True
    if is_in_chain(place, statement):
        return False
    if context.is_case(statement) or statement.chain.link == "arrow":
        return True
    return imposed and not isinstance(goal.left, Apply | Derivative)


def is_in_chain(place: int, statement: Statement) -> bool:
    head = statement.term(0)
    return place > 0 or (len(statement.sides) > 2 and head is not None and not is_name(head))


def is_identity(goal: Goal, place: int, context: Context) -> bool:
    """Whether the equation is plainly meant to hold for all values of its letters."""
    statement = context.statement
    if not free_names(goal.left + goal.right):
        return True
    if has_grounds(place, context) or any(
        _constrains(other, goal, statement) for other in context.section[1:]
    ):
        return False
    if is_in_chain(place, statement):
        return True
    if isinstance(goal.left, Symbol | Indexed) or (
        _SOLVING.search(statement.lead) and not statement.is_claim and not is_name(goal.left)
    ):
        return False
    if is_name(goal.left):
        has_value = any(rule.source for rule in context.rules_for(goal.left))
        is_inferred = statement.is_claim or _INFERRING.search(statement.sentence)
        return isinstance(goal.left, Derivative) or bool(has_value and is_inferred)
    is_solved = any(_solves(other, goal, statement) for other in context.section[1:])
    return any(map(_invites_work, goal.left.walk())) and not is_solved


def has_grounds(place: int, context: Context) -> bool:
    """Whether the author gives a reason for the step that may be more than algebra."""
    statement = context.statement
    sign, text = statement.chain.signs[place], statement.piece.text
    row = text[sign.end :].partition("\\\\")[0]
    words = " ".join((statement.sentence, sign.words, *re.findall(r"\\text\w*\{([^}]*)", row)))
    return bool(_GROUNDS.search(words)) or context.is_case(statement)


def _invites_work(term: Term) -> bool:
    """Whether this is something that one expands or evaluates, like (a + b)² or an integral."""
    if isinstance(term, Pow | Mul | Function):
        return any(
            isinstance(part, Add) or (isinstance(term, Function) and part.children)
            for part in term.children
        )
    return isinstance(term, Binder | Derivative)


def _solves(other: Statement, goal: Goal, here: Statement) -> bool:
    """Whether the next display gives a value to one of the equation's letters."""
    head = other.term(0)
    is_next = other.order > here.order and other.place <= here.place + 1 and other.equal_to(0)
    return (
        bool(is_next)
        and isinstance(head, Symbol | Indexed)
        and name_of(head) in free_names(goal.left + goal.right)
    )


def _constrains(other: Statement, goal: Goal, here: Statement) -> bool:
    """Whether an earlier equation in these letters is neither a definition nor an identity."""
    head: Term | None = other.term(0)
    if head is None or is_name(head) or other.order > here.order or not other.equal_to(0):
        return False
    is_settled = set(other.verdicts.values()) <= {*HOLDS, "refuted"} and not other.follows
    names = frozenset().union(*map(free_names, other.terms))
    is_about_these = bool(names) and names <= free_names(goal.left + goal.right)
    return is_about_these and not other.is_claim and not (is_settled and other.is_displayed)
