"""The names that probability notes use without defining them."""

import re
from dataclasses import replace
from functools import lru_cache

from derivekit_verify.core.inference import word_of
from derivekit_verify.core.terms import Apply, Indexed, Symbol, Term

MEAN, VARIANCE, COVARIANCE = r"\mathrm{E}", r"\mathrm{Var}", r"\mathrm{Cov}"
CORRELATION, DEVIATION, SKEWNESS = r"\mathrm{Corr}", r"\mathrm{SD}", r"\mathrm{Skew}"
ENTROPY, INFORMATION, DIVERGENCE = r"\mathrm{H}", r"\mathrm{I}", r"\mathrm{KL}"
MOMENTS = frozenset({MEAN, VARIANCE, COVARIANCE, CORRELATION, DEVIATION, SKEWNESS})
INFORMATIONS = frozenset({ENTROPY, INFORMATION, DIVERGENCE, r"\mathrm{h}"})
DENSITIES = frozenset({"p", "q", "P", "Q"})

_USUAL_NAMES = {"E": MEAN, "Pr": "P", "P": "P", "Prob": "P", "p": "p", "q": "q", "Skew": SKEWNESS}
_USUAL_NAMES |= dict.fromkeys(("Var", "var"), VARIANCE) | dict.fromkeys(("Cov", "cov"), COVARIANCE)
_USUAL_NAMES |= dict.fromkeys(("Corr", "corr", "Cor"), CORRELATION)
_USUAL_NAMES |= dict.fromkeys(("SD", "sd", "Std"), DEVIATION) | {"KL": DIVERGENCE}
_EVENT = re.compile(r"(\\bar\{)?([A-F])(?(1)\})(_.*)?")
_RANDOM_LETTER = re.compile(r"(\\(bar|hat|tilde)\{)?[R-Z]\b|\\hat|\\(var)?epsilon")


def usual_name(term: Apply) -> str:
    """One spelling for each operator: `\\mathbb{E}` and `E` are both `\\mathrm{E}`."""
    word = word_of(term)
    if term.name == r"D_{\mathrm{KL}}":
        return DIVERGENCE
    if "_" in term.name or term.name.startswith(r"\mathcal"):
        return term.name
    if word == "V" and term.name != "V":
        return VARIANCE
    if word in ("H", "I") and all(map(looks_random, term.args)):
        return ENTROPY if word == "H" else INFORMATION
    return _USUAL_NAMES.get(word, term.name)


def looks_random(term: Term) -> bool:
    """Whether a name is of the kind that is given to random variables."""
    return isinstance(term, Symbol | Indexed) and bool(_RANDOM_LETTER.match(term.name))


def event_named(term: Term) -> tuple[Term, bool] | None:
    """For `A` or `\\bar{A}`: the event, and whether it is said to occur."""
    if not isinstance(term, Symbol | Indexed) or not (found := _EVENT.fullmatch(term.name)):
        return None
    return replace(term, name=found[2] + (found[3] or "")), not found[1]


def is_density(term: Term) -> bool:
    """`p(x | y)`, `P(A)` or `f_X(x)`."""
    if not isinstance(term, Apply):
        return False
    return term.name in DENSITIES or (term.name == "f" and bool(term.indices or term.given))


@lru_cache(maxsize=1 << 14)
def is_operator(term: Term) -> bool:
    """Whether this is about the names in its brackets, rather than a function of their values."""
    if not isinstance(term, Apply):
        return False
    if term.name in MOMENTS or term.name in DENSITIES or term.given:
        return True
    named = term.name.startswith(r"\mathrm") or term.name in ("h", r"\sigma", r"\mu", r"\rho")
    return named and any(looks_random(part) for arg in term.args for part in arg.walk())
