"""Reading a formula, or a step together with its assumptions."""

import re
from collections.abc import Iterable
from dataclasses import replace

from derivekit_verify.core.binding import SubstitutionError
from derivekit_verify.core.declarations import is_declaration
from derivekit_verify.core.inference import inferred
from derivekit_verify.core.terms import Relation, Term
from derivekit_verify.latex import assumptions
from derivekit_verify.latex.elaboration.formulas import (
    Formula,
    declares,
    elaborate_together,
    note_subjects,
)
from derivekit_verify.latex.elaboration.labels import with_labels
from derivekit_verify.latex.elaboration.scope import Scope
from derivekit_verify.latex.errors import ReadError, located
from derivekit_verify.latex.grammar.declarations import formula
from derivekit_verify.latex.grammar.respelling import respelt
from derivekit_verify.latex.meanings import acronym, misunderstandings
from derivekit_verify.latex.tokens import Token, split, tokenize

_DELIMITED = re.compile(r"\s*(\$\$?|\\\[|\\\()(.*?)(\$\$?|\\\]|\\\))\s*", re.DOTALL)
_LAYOUT = ("&", "\\\\")


def read(
    text: str,
    *,
    letters: Iterable[str] = (),
    functions: Iterable[str] = (),
    proportional_in: Iterable[Term] = (),
) -> Term:
    """The term for an expression, a relation, or a chain of relations (an `And`).

    `letters` are names of ordinary variables, even if they are `e`, `\\pi` or `\\hat{\\sigma}^2`.
    `functions` are names that are applied to the brackets after them. `proportional_in` are the
    variables of a `\\propto`.
    """
    scope = Scope(set(letters), set(functions), tuple(proportional_in))
    return elaborate_together([_parsed(text, _tokens(text))], scope, may_be_expression=True)[0]


def read_assumptions(
    texts: Iterable[str], *, letters: Iterable[str] = (), functions: Iterable[str] = ()
) -> tuple[Term, ...]:
    """Assumptions, with free subscripts quantified and `name = expression` made a definition."""
    scope = Scope(set(letters), set(functions))
    formulas = [_parsed(text, _tokens(text)) for text in texts]
    note_subjects(formulas, scope)
    return assumptions.close(elaborate_together(formulas, scope))


def read_step(step: str, assume: Iterable[str] = ()) -> tuple[Term, tuple[Term, ...]]:
    """A claim and its assumptions. In `A \\implies B`, the claim is B and A is assumed."""
    scope = Scope()
    formulas = [_parsed(text, _tokens(text)) for text in assume]
    note_subjects(formulas, scope)
    stated = len(formulas)
    tokens = _tokens(step)
    if sum(token.text == r"\implies" for token in tokens) > 1:
        second = [token for token in tokens if token.text == r"\implies"][1]
        raise ReadError(
            r"a step may have one \implies: check each by itself", second.start + 1, step
        )
    formulas += [_parsed(step, run) for run in split(tokens, r"\implies")]
    if not declares(formulas) and (word := acronym([each.tree.tokens for each in formulas])):
        raise ReadError(rf"write \mathrm{{{word}}} for one name, or space out its letters", 1, step)
    terms = elaborate_together(formulas, scope)
    try:
        claim, closed = _with_conventions(terms, stated, scope)
        if not scope.has_declarations and any(map(is_declaration, closed)):
            claim, closed = _with_conventions(terms, stated, replace(scope, has_declarations=True))
    except SubstitutionError as error:
        raise ReadError(str(error), 1, step) from None
    for first, last in scope.dotted:
        if {Relation("<", last, first), Relation(">", first, last)} & {*closed}:
            raise ReadError(f"write these dots from {last} up to {first}", 1, step)
    for cause in misunderstandings(claim, closed):
        raise ReadError(cause, 1, step)
    return claim, closed


def _with_conventions(
    terms: list[Term], stated: int, scope: Scope
) -> tuple[Term, tuple[Term, ...]]:
    *given, claim = with_labels(terms, scope)
    closed = (*assumptions.close(given[:stated]), *given[stated:])
    return claim, closed + inferred([claim], closed)


def _parsed(text: str, tokens: list[Token]) -> Formula:
    with located(text):
        return Formula(text, formula(tokens))


def _tokens(text: str) -> list[Token]:
    """The tokens, without dollar signs, alignment or closing punctuation."""
    found = _DELIMITED.fullmatch(text) if text.lstrip().startswith(("$", r"\[", r"\(")) else None
    with located(text):
        tokens = tokenize(" " * found.start(2) + found[2] if found else text)
    if len(tokens) == 1 and re.match(r"\\begin\{(align|split|equation)", tokens[0].text):
        tokens = tokens[0].items
    tokens = [token for token in tokens if token.text not in _LAYOUT]
    while tokens and tokens[-1].text in (".", ",", ";", r"\quad"):
        tokens.pop()
    return respelt(tokens)
