"""A formula in the forms that Typst and HTML need."""

from functools import lru_cache

from .mathml import write_mathml
from .pandoc import Formula
from .speech import speak
from .tree import read
from .typst import quote, write_typst


@lru_cache(maxsize=4096)
def as_typst(formula: Formula, mathml: str) -> str:
    """The arguments of a call: what the formula says in words, and the formula."""
    tree = read(mathml, formula.latex)
    return f"{quote(speak(tree))}, ${write_typst(tree)}$"


@lru_cache(maxsize=4096)
def as_html(formula: Formula, mathml: str) -> str:
    return write_mathml(read(mathml, formula.latex), formula.display)
