"""Mathematics only: terms, claims, and the verdicts of an exact and a numeric route."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from derivekit_verify.core.terms import conversions


def _imported_when_called(package: str, function: str) -> Callable[[Any], Any]:
    return lambda value: getattr(import_module(f"{__name__}.{package}"), function)(value)


# SymPy is slow to import, and most checks never need it.
conversions.to_latex = _imported_when_called("latex", "to_latex")
conversions.from_latex = _imported_when_called("latex", "read")
conversions.to_sympy = _imported_when_called("sympy_bridge", "to_sympy")
conversions.from_sympy = _imported_when_called("sympy_bridge", "from_sympy")
