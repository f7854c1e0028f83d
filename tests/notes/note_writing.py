"""Short notes, written inline, for the tests."""

import re

from derivekit_verify.notes import Display, Inline, Prose, check_document


def findings(text, **options):
    pieces = []
    for found in re.finditer(r"\$\$(.+?)\$\$|\$(.+?)\$|([^$]+)", text, re.DOTALL):
        body, first = found[found.lastindex], text.count("\n", 0, found.start()) + 1
        starts = [0, *(newline.end() for newline in re.finditer("\n", body))]
        lines = tuple((start, first + down) for down, start in enumerate(starts))
        kind = (Display, Inline, Prose)[found.lastindex - 1]
        pieces.append(kind(body, "notes.md", lines, **(options if kind is Display else {})))
    return check_document(pieces)


def verdicts(text, **options):
    """One word for each sign, with `holds` for both proved and checked."""
    found = (each.verdict for each in findings(text, **options))
    return " ".join("holds" if each in ("proved", "checked") else each for each in found)
