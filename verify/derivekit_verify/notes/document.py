"""A document's findings."""

from collections.abc import Sequence

from derivekit_verify.binding import SubstitutionError
from derivekit_verify.notes.context import Context, Document
from derivekit_verify.notes.judging import Outcome, judge_sign
from derivekit_verify.notes.layout import STEP_SIGNS
from derivekit_verify.notes.pieces import Display, Finding, Piece
from derivekit_verify.notes.statements import Statement
from derivekit_verify.terms import Defined


def check_document(pieces: Sequence[Piece]) -> list[Finding]:
    """One finding for each top-level relation sign of each display, in order."""
    document = Document(pieces)
    findings: dict[tuple[int, int], Finding] = {}
    # A theorem comes after its proof, whose verdicts it needs.
    for statement in sorted(document.statements, key=lambda each: each.is_claim):
        if not isinstance(display := statement.piece, Display):
            continue
        context = Context(document, statement)
        for place, sign in enumerate(statement.chain.signs):
            if sign.text in STEP_SIGNS:
                outcome = _outcome(display, context, place)
                statement.verdicts[place] = outcome.status
                statement.follows |= bool(outcome.reading and outcome.reading.goal.premise)
                findings[statement.order, place] = _finding(display, statement, place, outcome)
    return [findings[key] for key in sorted(findings)]


def _outcome(display: Display, context: Context, place: int) -> Outcome:
    if display.skip:
        return Outcome("skipped", "a comment or a setting skips it")
    try:
        return judge_sign(context, place)
    except SubstitutionError as error:
        return Outcome("undecided", str(error))
    except RecursionError:
        return Outcome("undecided", "it is nested too deeply once its names are written out")


def _finding(display: Display, statement: Statement, place: int, outcome: Outcome) -> Finding:
    chain, text = statement.chain, display.text
    sign = chain.signs[place]
    left, right = (
        text[side[0].start : side[-1].end] if side else ""
        for side in chain.sides[place : place + 2]
    )
    written = " ".join(
        f"{left} {text[sign.start : sign.end]} {right}".replace("&", "").replace("\\\\", "").split()
    )
    reading, verdict = outcome.reading, outcome.verdict
    if reading is None or verdict is None:
        return Finding(
            display, sign.start, sign.end, sign.text, written, outcome.status, outcome.reason
        )
    sides = str(reading.goal.left), str(reading.goal.right)
    assumed = [
        *map(str, reading.goal.rules),
        *(str(each) for each in outcome.assumed if not isinstance(each, Defined)),
    ]
    return Finding(
        display,
        sign.start,
        sign.end,
        sign.text,
        written,
        outcome.status,
        outcome.reason,
        verdict.counterexample,
        f"{sides[0]} {sign.text} {sides[1]}",
        verdict.hint,
        sides,
        tuple(assumed),
    )
