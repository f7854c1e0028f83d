"""Terms to LaTeX and back."""

from derivekit_verify.latex.errors import ReadError
from derivekit_verify.latex.printing import range_latex, sign_latex, to_latex
from derivekit_verify.latex.reading import read, read_assumptions, read_step

__all__ = [
    "ReadError",
    "range_latex",
    "read",
    "read_assumptions",
    "read_step",
    "sign_latex",
    "to_latex",
]
