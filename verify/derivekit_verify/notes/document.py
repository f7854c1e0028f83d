"""A document's findings."""

from collections.abc import Callable, Iterable, Sequence

from derivekit_verify.core.binding import SubstitutionError
from derivekit_verify.core.terms import Defined
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.judging import judge_sign
from derivekit_verify.notes.layout import STEP_SIGNS
from derivekit_verify.notes.notation import shown_as_written
from derivekit_verify.notes.outcomes import Outcome
from derivekit_verify.notes.pieces import Display, Finding, Piece
from derivekit_verify.notes.statements import HOLDS, Statement
from derivekit_verify.notes.survey import Document


def check_document(
    pieces: Sequence[Piece], watch: Callable[[list[Statement]], Iterable[Statement]] = iter
) -> list[Finding]:
    """One finding for each top-level relation sign of each display, in order.

    `watch` is wrapped round the statements as they are checked, to show progress.
    """
    document = Document(pieces)
    findings: dict[tuple[int, int], Finding] = {}
    # A theorem comes after its proof, whose verdicts it needs.
    displayed = (each for each in document.statements if each.is_displayed)
    rows: list[Statement] = []
    for statement in watch(sorted(displayed, key=lambda each: each.is_claim)):
        rows = [*(row for row in rows if row.piece is statement.piece), statement]
        findings |= _check(document, statement)
        # The first row that follows shows that the rows above it were meant to follow too.
        if statement.follows and not any(row.follows for row in rows[:-1]):
            for row in rows[1:-1]:
                if row.verdicts.get(0) not in HOLDS:
                    findings |= _check(document, row)
    return [findings[key] for key in sorted(findings)]


def _check(document: Document, statement: Statement) -> dict[tuple[int, int], Finding]:
    display, context = statement.piece, Context(document, statement)
    assert isinstance(display, Display)
    findings = {}
    for place, sign in enumerate(statement.chain.signs):
        if sign.text in STEP_SIGNS:
            outcome = _outcome(display, context, place)
            statement.verdicts[place] = outcome.status
            statement.follows |= bool(
                outcome.reading and outcome.reading.goal.premise and outcome.status in HOLDS
            )
            findings[statement.order, place] = _finding(display, statement, place, outcome)
    return findings


def _outcome(display: Display, context: Context, place: int) -> Outcome:
    if display.skip:
        return Outcome("skipped", "a comment or a setting skips it")
    try:
        return judge_sign(context, place)
    except SubstitutionError as error:
        return Outcome("undecided", str(error))
    except RecursionError:
        return Outcome("undecided", "it is nested too deeply once its names are written out")
    except Exception as error:  # One step must not cost the verdicts of a whole file.
        return Outcome("undecided", f"this is a bug in derivekit, please report it: {error!r}")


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
    shown = reading.shown or reading.goal
    sides = shown_as_written(shown.left), shown_as_written(shown.right)
    assumed = [
        *map(shown_as_written, reading.goal.rules),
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
