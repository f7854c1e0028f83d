"""Steps that rest on more than algebra: lemmas, calculus and induction.

A move says how to get from one line to the next. Nothing about it is trusted: its side conditions
go to the exact route, and the numeric route tests the printed line without knowing of the move.
"""

from derivekit_verify.proofs.discharge import discharge
from derivekit_verify.proofs.moves import (
    ByParts,
    ChangeOfVariables,
    Cite,
    Induction,
    Lemma,
    Rewrite,
)
from derivekit_verify.proofs.theorems import Obligation, Theorem, compose

__all__ = [
    "ByParts",
    "ChangeOfVariables",
    "Cite",
    "Induction",
    "Lemma",
    "Obligation",
    "Rewrite",
    "Theorem",
    "compose",
    "discharge",
]
