"""What SymPy calls our functions, constants and relations."""

from typing import Any

import sympy

from derivekit_verify.core.terms import FUNCTIONS

_SPELT_OTHERWISE = {
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "root": sympy.real_root,
    "Phi": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
}
SYMPY_FUNCTIONS: dict[str, Any] = {
    name: _SPELT_OTHERWISE.get(name) or getattr(sympy, name) for name in FUNCTIONS
}
SYMPY_CONSTANTS: dict[str, Any] = {"e": sympy.E, "pi": sympy.pi, "oo": sympy.oo}
SYMPY_RELATIONS: dict[str, Any] = {
    "=": sympy.Eq,
    "!=": sympy.Ne,
    "<": sympy.Lt,
    "<=": sympy.Le,
    ">": sympy.Gt,
    ">=": sympy.Ge,
}
# SymPy's word for each comparison of a symbol with zero.
SIGNS = {
    ">": "positive",
    ">=": "nonnegative",
    "<": "negative",
    "<=": "nonpositive",
    "!=": "nonzero",
}
