"""Reading a formula, or a step together with its assumptions."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from derivekit_verify.core.binding import SubstitutionError, free_names
from derivekit_verify.core.declarations import is_declaration
from derivekit_verify.core.inference import inferred
from derivekit_verify.core.terms import Relation, Term
from derivekit_verify.latex import assumptions, conditions, expressions, probability
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.errors import ReadError
from derivekit_verify.latex.meanings import misunderstandings
from derivekit_verify.latex.runs import acronym
from derivekit_verify.latex.scope import Scope
from derivekit_verify.latex.tokens import Token, split, tokenize
from derivekit_verify.latex.vocabulary import SIGNS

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
    return _read_together([(text, _tokens(text), _formula)], scope)[0]


def read_assumptions(
    texts: Iterable[str], *, letters: Iterable[str] = (), functions: Iterable[str] = ()
) -> tuple[Term, ...]:
    """Assumptions, with free subscripts quantified and `name = expression` made a definition."""
    scope = Scope(set(letters), set(functions))
    sources = [(text, _tokens(text), conditions.condition) for text in texts]
    assumptions.declare([tokens for _, tokens, _ in sources], scope)
    return assumptions.close(_read_together(sources, scope))


def read_step(step: str, assume: Iterable[str] = ()) -> tuple[Term, tuple[Term, ...]]:
    """A claim and its assumptions. In `A \\implies B`, the claim is B and A is assumed."""
    scope = Scope()
    sources = [(text, _tokens(text), conditions.condition) for text in assume]
    assumptions.declare([tokens for _, tokens, _ in sources], scope)
    stated = len(sources)
    tokens = _tokens(step)
    if sum(token.text == r"\implies" for token in tokens) > 1:
        second = [token for token in tokens if token.text == r"\implies"][1]
        raise ReadError(
            r"a step may have one \implies: check each by itself", second.start + 1, step
        )
    sources += [(step, run, conditions.condition) for run in split(tokens, r"\implies")]
    is_plain = not any(probability.is_declaration(tokens) for _, tokens, _ in sources)
    if is_plain and (word := acronym([tokens for _, tokens, _ in sources])):
        raise ReadError(rf"write \mathrm{{{word}}} for one name, or space out its letters", 1, step)
    terms = _read_together(sources, scope)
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
    *given, claim = assumptions.with_labels(terms, scope)
    closed = (*assumptions.close(given[:stated]), *given[stated:])
    return claim, closed + inferred([claim], closed)


def parse(tokens: Sequence[Token], scope: Scope, rule: Callable[[Cursor], Term]) -> Term:
    """Read all the tokens by one rule of the grammar."""
    try:
        term = Cursor((), scope, 0).parse(tokens, rule)
    except SubstitutionError as error:
        raise tokens[0].error(str(error)) from None
    level = [term]
    for _ in range(expressions.MAX_DEPTH):
        level = [child for each in level for child in each.children]
    if level:
        raise tokens[0].error(expressions.TOO_DEEP)
    return term


def _formula(cursor: Cursor) -> Term:
    is_condition = any(token.text in SIGNS for token in cursor.tokens)
    grouped = any(
        token.text in (r"\land", r"\lor") or token.words == "or" for token in cursor.tokens
    )
    is_condition |= probability.is_declaration(list(cursor.tokens))
    return (conditions.condition if is_condition or grouped else expressions.expression)(cursor)


@contextmanager
def _located(text: str) -> Iterator[None]:
    try:
        yield
    except ReadError as error:
        raise ReadError(error.cause, min(error.column, len(text) + 1), text) from None


def _tokens(text: str) -> list[Token]:
    """The tokens, without dollar signs, alignment or closing punctuation."""
    found = _DELIMITED.fullmatch(text) if text.lstrip().startswith(("$", r"\[", r"\(")) else None
    with _located(text):
        tokens = tokenize(" " * found.start(2) + found[2] if found else text)
    if len(tokens) == 1 and re.match(r"\\begin\{(align|split|equation)", tokens[0].text):
        tokens = tokens[0].items
    tokens = [token for token in tokens if token.text not in _LAYOUT]
    while tokens and tokens[-1].text in (".", ",", ";", r"\quad"):
        tokens.pop()
    return probability.prepared(tokens)


def _read_together(
    sources: Sequence[tuple[str, list[Token], Callable[[Cursor], Term]]], scope: Scope
) -> list[Term]:
    scope.has_declarations |= any(probability.is_declaration(tokens) for _, tokens, _ in sources)
    survey = replace(scope, surveying=True)
    for _, tokens, rule in sources:
        with suppress(ReadError):
            term = parse(tokens, survey, rule)
            if rule is _formula or tokens is sources[-1][1]:
                scope.free.update(assumptions.fixed_indices(term))
            elif not any(name.arity for name in free_names(term)):
                scope.free.update(name.text for name in free_names(term))
    terms = []
    for text, tokens, rule in sources:
        with _located(text):
            terms.append(parse(tokens, scope, rule))
    return terms
