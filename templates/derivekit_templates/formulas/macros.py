"""Expand a course's macros, so that every format receives plain LaTeX."""

import re
from collections import deque
from collections.abc import Mapping

from .syntax import MAX_LENGTH, TOKEN, formula_error

_MAX_EXPANSIONS = 10_000
_PARAMETER = re.compile(r"(?<!\\)#([1-9])")


def expand(latex: str, macros: Mapping[str, str]) -> str:
    r"""`macros` is keyed by names without their backslash; bodies take arguments as `#1`."""
    if not any(f"\\{name}" in latex for name in macros):
        return latex
    pending = deque(TOKEN.findall(latex))
    done: list[str] = []
    expansions = 0
    while pending:
        token = pending.popleft()
        body = macros.get(token[1:]) if token.startswith("\\") else None
        if body is None:
            done.append(token)
            continue
        expansions += 1
        if expansions > _MAX_EXPANSIONS or len(pending) > MAX_LENGTH:
            raise formula_error(latex, f"never ends: the macro {token} refers to itself")
        pieces = _PARAMETER.split(body)
        count = max(map(int, pieces[1::2]), default=0)
        arguments = [_take_argument(pending) for _ in range(count)]
        if None in arguments:
            raise formula_error(latex, f"gives {token} fewer than its {count} arguments")
        pieces[1::2] = [arguments[int(number) - 1] for number in pieces[1::2]]
        if done and done[-1] in ("_", "^"):
            pieces = ["{", *pieces, "}"]
        pending.extendleft(reversed([part for piece in pieces for part in TOKEN.findall(piece)]))
    return _join(done)


def _take_argument(pending: deque[str]) -> str | None:
    while pending and pending[0].isspace():
        pending.popleft()
    tokens: list[str] = []
    depth = 0
    while pending and depth >= 0:
        tokens.append(pending.popleft())
        depth += {"{": 1, "}": -1}.get(tokens[-1], 0)
        if depth == 0:
            return _join(tokens[1:-1] if tokens[0] == "{" else tokens)
    return None


def _join(tokens: list[str]) -> str:
    """Keep a command apart from a letter that now follows it."""
    return "".join(
        " " * (before[1:].isalpha() and token.isalpha()) + token
        for before, token in zip(["", *tokens], tokens, strict=False)
    )
