"""Relations, membership of sets, and the words that join them."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, cast

from derivekit_verify.core.binding import free_names
from derivekit_verify.core.claims import Maximum, Proportional
from derivekit_verify.core.terms import (
    And,
    Apply,
    Cases,
    ForAll,
    Indexed,
    IntegerIn,
    Or,
    Pow,
    Relation,
    Symbol,
    Term,
    Vector,
    for_every,
    is_integer,
)
from derivekit_verify.latex import expressions, names, operators, probability, sets
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.tokens import Token, split, tokenize
from derivekit_verify.latex.vocabulary import RELATIONS, SIGNS

_QUANTIFIERS = {"for", "for all", "for every", "for each", "for any"}


def condition(cursor: Cursor) -> Term:
    """All the remaining tokens, as one condition."""
    if cursor.scope.reads_probability and probability.is_declaration(list(cursor.tokens)):
        return probability.declaration(cursor)
    tokens = [_as_connective(token) for token in cursor.tokens[cursor.position :]]
    cursor.position = len(cursor.tokens)
    main, *quantifiers = split(tokens, r"\forall")
    if quantifiers and not main:
        raise tokens[0].error(r"write \forall after the condition that it governs")
    options = [_clauses(cursor, run) for run in split(main, r"\lor")]
    result = options[0] if len(options) == 1 else Or(tuple(options))
    for run in quantifiers:
        result = quantify(cursor, result, run)
    return result


def _as_connective(token: Token) -> Token:
    word = token.words.strip(" ,")
    text = {"and": r"\land", "or": r"\lor"}.get(word, r"\forall" if word in _QUANTIFIERS else "")
    return replace(token, text=text) if text else token


def quantify(cursor: Cursor, body: Term, tokens: list[Token]) -> Term:
    tokens = [token for token in tokens if token.text != r"\quad"]
    if not any(token.text in SIGNS for token in tokens):
        stated: Term = And(
            tuple(
                is_integer(cursor.parse(run, operators.bound_variable))
                for run in split(tokens, ",")
            )
        )
    else:
        stated = _clauses(cursor, tokens)
    for each in reversed(stated.conditions if isinstance(stated, And) else (stated,)):
        match each:
            case IntegerIn(Symbol() as index, lower, upper):
                body = ForAll(body, index, lower, upper)
            case Relation(">=", Symbol() as index, lower) if _is_subscript(index, body):
                body = replace(for_every(index, body), lower=lower)
            case _:
                raise tokens[0].error(r"expected a range of integers, such as k = 1, \dots, K")
    return body


def _is_subscript(index: Term, body: Term) -> bool:
    return any(isinstance(part, Indexed | Apply) and index in part.indices for part in body.walk())


def _clauses(cursor: Cursor, tokens: list[Token]) -> Term:
    """Conditions joined by commas or "and". In `a, b > 0`, a takes the relation of b."""
    runs = [run for run in split(tokens, ",", ";", r"\land", r"\quad") if run]
    if not runs:
        raise cursor.over(tokens).unexpected()
    _refuse_commas_in_numbers(tokens, runs)
    found: list[Term] = []
    subjects: list[list[Token]] = []
    while runs:
        run = runs.pop(0)
        if len(run) == 1 and run[0].text == "()" and any(t.text in SIGNS for t in run[0].items):
            found.append(cursor.parse(run[0].items, condition))
        elif not any(token.text in SIGNS for token in run):
            subjects.append(run)
        else:
            listed = []
            while runs and not any(token.text in SIGNS for token in runs[0]):
                listed.append(runs.pop(0))
            if any(each[0].text == r"\dots" for each in listed):
                found = _listed_range(cursor, found, run, listed)
            elif listed and runs and _is_open_chain(run, runs[0]):
                runs = [*listed, *runs]
                found += _shared_chain(cursor, run, runs)
            elif not listed and runs and _is_open_chain(run, runs[0]) and run[0].text.isdigit():
                found += _shared_chain(cursor, run, runs)
            else:
                runs = [*listed, *runs]
                place = next(place for place, token in enumerate(run) if token.text in SIGNS)
                found += [_chain(cursor, [*subject, *run[place:]]) for subject in subjects]
                found.append(_chain(cursor, run))
            subjects = []
    if subjects:
        cursor.parse(subjects[0], expressions.expression)
        raise subjects[0][0].error("expected a condition, with a sign such as = or <")
    return sets.conjunction(found)


def _refuse_commas_in_numbers(tokens: list[Token], runs: list[list[Token]]) -> None:
    if any(token.text == r"\dots" for token in tokens):
        return
    for one, other in pairwise(runs):
        is_number = (
            one[-1].text.isdigit() and other[0].text.isdigit() and one[-1].end + 1 == other[0].start
        )
        if is_number and not all(any(token.text in SIGNS for token in run) for run in (one, other)):
            raise other[0].error("a comma stands inside a number: write 1000, 1{,}000 or 0.5")


def _is_open_chain(first: list[Token], last: list[Token]) -> bool:
    """Whether these are the two ends of `0 < a, b < 1`."""
    signs = [[token.text for token in run if token.text in SIGNS] for run in (first, last)]
    return all(each in (["<"], [r"\le"]) for each in signs) and first[0].text.isdigit()


def _shared_chain(cursor: Cursor, first: list[Token], runs: list[list[Token]]) -> list[Term]:
    middle = []
    while not any(token.text in SIGNS for token in runs[0]):
        middle.append(runs.pop(0))
    last = runs[0]
    if last[0].text.isdigit() and not middle:
        return [_chain(cursor, first)]
    runs.pop(0)
    start = next(place for place, token in enumerate(first) if token.text in SIGNS) + 1
    end = next(place for place, token in enumerate(last) if token.text in SIGNS)
    subjects = (first[start:], *middle, last[:end])
    return [_chain(cursor, [*first[:start], *subject, *last[end:]]) for subject in subjects]


def _listed_range(
    cursor: Cursor, earlier: list[Term], run: list[Token], listed: list[list[Token]]
) -> list[Term]:
    """`k = 1, \\dots, K`, which quantifies the conditions before it that have k as a subscript."""
    sides = split(run, "=")
    if len(sides) != 2:
        raise run[0].error(r"expected a range such as k = 1, \dots, K")
    index = cursor.parse(sides[0], expressions.expression)
    stated = sets.finite_set(cursor, index, [sides[1], *listed])
    if earlier and isinstance(index, Symbol) and isinstance(stated, IntegerIn):
        body = sets.conjunction(earlier)
        if _is_subscript(index, body):
            return [ForAll(body, index, stated.lower, stated.upper)]
    return [*earlier, stated]


def _chain(cursor: Cursor, tokens: list[Token]) -> Term:
    inner = cursor.over(tokens)
    if _accept_argmax(inner):
        return _maximum(inner)
    left = expressions.expression(inner)
    links: list[Term] = []
    while inner.text in SIGNS:
        sign = inner.take()
        if sign.text in (r"\in", r"\notin"):
            member = sets.membership(inner, left)
            links.append(member if sign.text == r"\in" else sets.negated(sign, member))
            break
        named = split(inner.script("_") or [], ",") if sign.text == r"\propto" else []
        variables = tuple(inner.parse(run, _proportional_variable) for run in named if run)
        right = expressions.expression(inner)
        links.append(_relate(inner, sign, left, right, variables))
        left = right
    if inner.text:
        raise inner.unexpected()
    return sets.conjunction(links)


def _accept_argmax(cursor: Cursor) -> bool:
    spelt_out = (cursor.text, cursor.peek(1).text) == (r"\arg", r"\max")
    found = spelt_out or names.upright_word(cursor) == ("argmax", 2)
    cursor.position += 2 * found
    return found


def _maximum(cursor: Cursor) -> Term:
    """What follows arg max: the variables, the objective, = and the point."""
    below = split(cursor.script("_") or [], ",")
    variables = tuple(cursor.parse(run, operators.bound_variable) for run in below)
    objective = expressions.expression(cursor)
    sign = cursor.expect("=")
    point = cursor.tokens[cursor.position :]
    runs = split(point[0].items, ",") if len(variables) > 1 and len(point) == 1 else [list(point)]
    if len(runs) != len(variables):
        raise sign.error("expected one value for each variable, in brackets")
    values = tuple(cursor.parse(run, expressions.expression) for run in runs)
    return Maximum(objective, variables, values)


def _proportional_variable(cursor: Cursor) -> Term:
    cursor.in_arguments = True
    return expressions.factor(cursor)


def _relate(
    cursor: Cursor, sign: Token, left: Term, right: Term, variables: tuple[Term, ...] = ()
) -> Term:
    if sign.text == r"\propto":
        variables = variables or cursor.scope.proportional_in or _varying(left, right)
        if not variables:
            cursor.scope.either(sign, r"name the variable, as in \propto_{\theta}")
        cursor.scope.proportional_in = variables
        return Proportional(left, right, variables)
    if sign.text == "=:":
        left, right = right, left
    return Relation(cast(Any, RELATIONS.get(sign.text, "=")), left, right)


def _varying(left: Term, right: Term) -> tuple[Term, ...]:
    """What a proportionality is in: a density's arguments, or the only variable in a base."""
    if isinstance(left, Apply) and all(isinstance(a, Symbol | Indexed | Vector) for a in left.args):
        return left.args
    names = free_names(right)
    powers = [part for part in right.walk() if isinstance(part, Pow) and free_names(part.exponent)]
    bases = [free_names(part.base) for part in powers]
    for candidates in (names, names.intersection(*bases) if bases else ()):
        if len(candidates) == 1:
            ((text, arity),) = candidates
            return (Vector(text) if arity else Symbol(text),)
    return ()


def cases(cursor: Cursor) -> Term:
    token = cursor.take()
    items = token.items
    if token.text == r"\{.":
        if len(items) != 1 or not items[0].text.startswith(r"\begin"):
            raise token.error("this brace is never closed")
        items = items[0].items[items[0].text == r"\begin{array}" :]
    values: list[Term] = []
    tests: list[Term] = []
    for row in filter(None, split(items, "\\\\")):
        value, *rest = split(row, "&")
        if len(values) > len(tests) or not rest:
            raise row[0].error("each case needs a value, an & and a condition, with otherwise last")
        values.append(cursor.parse(_trimmed(value), expressions.expression))
        test = _trimmed([each for cell in rest for word in cell for each in _unworded(word)])
        if test:
            tests.append(cursor.parse(test, condition))
    if not tests:
        raise token.error("these cases have no condition")
    return Cases(tuple(values), tuple(tests))


def _unworded(token: Token) -> list[Token]:
    """Drop "if" and "otherwise", and read the mathematics in `\\text{if $x > 0$}`."""
    if token.text != r"\text":
        return [token]
    word, _, formula = token.words.partition("$")
    if word.strip(" ,.").lower() not in ("", "if", "for", "when", "otherwise", "else", "elsewhere"):
        return [token]
    inner = tokenize(formula.rstrip("$ ,."))
    for each in (part for top in inner for part in top.walk()):
        each.start, each.end = each.start + token.start, each.end + token.start
    return inner


def _trimmed(tokens: list[Token]) -> list[Token]:
    kept = [token for token in tokens if token.text != r"\quad"]
    while kept and kept[-1].text in (",", ".", ";"):
        kept.pop()
    return kept[1:] if kept and kept[0].text == "," else kept
