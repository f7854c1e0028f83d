"""The answer key of a class: a CSV file that a spreadsheet shows as written."""

import csv
import io
import re
from collections.abc import Sequence
from fractions import Fraction

from derivekit.authoring.evaluation import Evaluation
from derivekit.building.roster import Student
from derivekit.sheet.sheet import Filled
from derivekit.sheet.values import Rounded, Value, latex_of

_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]\d+)?")


def key_row(student: Student, filled: Filled) -> dict[str, str]:
    row = {"id": student.id, "name": student.name}
    for suffix, values in (("parameter", filled.values), ("answer", filled.contents.key)):
        for name, value in values.items():
            row[f"{name} ({suffix})" if name in row else name] = _text(value)
    return row


def key_file(rows: Sequence[dict[str, str]]) -> bytes:
    columns = list({name: None for row in rows for name in row})
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name, "")) for name in columns] for row in rows)
    # Excel takes a file for UTF-8 only if it starts with the mark.
    return text.getvalue().encode("utf-8-sig")


def _text(value: Value) -> str:
    if isinstance(value, Evaluation) and value.places is None:
        return _text(value.value)
    if isinstance(value, Evaluation | Rounded):
        return latex_of(value)
    if isinstance(value, Fraction) and value.denominator > 1:
        # A bare 3/10 would become a date.
        return f"{value} ({float(value):.6g})"
    if isinstance(value, Sequence) and not isinstance(value, str):
        nested = any(isinstance(each, tuple | list) for each in value)
        return ("; " if nested else ", ").join(map(_text, value))
    return str(value)


def _inert(cell: str) -> str:
    """An apostrophe before whatever could start a formula, also where `;` separates cells."""
    if _PLAIN_NUMBER.fullmatch(cell):
        return cell
    return re.sub(r"^(?=\s*[=+\-@＝＋－＠])|(?<=[;\t])(?=\"*[=+\-@])", "'", cell)
