"""Relations, membership of sets, and the words that join them."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, cast

from derivekit_verify.binding import free_names
from derivekit_verify.claims import Proportional
from derivekit_verify.latex import dots, expressions, operators
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.tokens import Token, spelling, split, tokenize
from derivekit_verify.latex.vocabulary import RELATIONS, SIGNS
from derivekit_verify.terms import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    And,
    Apply,
    Cases,
    Defined,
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

_QUANTIFIERS = {"for", "for all", "for every", "for each", "for any"}
_NEGATED = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_POSITIVE = {"^+": ">", "_+": ">", "_>0": ">", "^>0": ">", "_++": ">", "_\\ge0": ">=", "_0^+": ">="}
_POSITIVE |= {"^+_0": ">=", "^\\ge0": ">=", "_0": ">=", "^*": ">", "^-": "<", "_<0": "<"}


def conjunction(parts: list[Term]) -> Term:
    flat = [x for part in parts for x in (part.conditions if isinstance(part, And) else (part,))]
    return flat[0] if len(flat) == 1 else And(tuple(flat))


def condition(cursor: Cursor) -> Term:
    """All the remaining tokens, as one condition."""
    tokens = [_as_connective(token) for token in cursor.tokens[cursor.position :]]
    cursor.position = len(cursor.tokens)
    main, *quantifiers = split(tokens, r"\forall")
    if quantifiers and not main:
        raise tokens[0].error(r"write \forall after the condition that it governs")
    options = [_clauses(cursor, run) for run in split(main, r"\lor")]
    result = options[0] if len(options) == 1 else Or(tuple(options))
    for run in quantifiers:
        result = _quantify(cursor, result, run)
    return result


def _as_connective(token: Token) -> Token:
    word = token.words.strip(" ,")
    text = {"and": r"\land", "or": r"\lor"}.get(word, r"\forall" if word in _QUANTIFIERS else "")
    return replace(token, text=text) if text else token


def _quantify(cursor: Cursor, body: Term, tokens: list[Token]) -> Term:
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
    return conjunction(found)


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
    stated = _finite_set(cursor, index, [sides[1], *listed])
    if earlier and isinstance(index, Symbol) and isinstance(stated, IntegerIn):
        body = conjunction(earlier)
        if _is_subscript(index, body):
            return [ForAll(body, index, stated.lower, stated.upper)]
    return [*earlier, stated]


def _chain(cursor: Cursor, tokens: list[Token]) -> Term:
    inner = cursor.over(tokens)
    left = expressions.expression(inner)
    links: list[Term] = []
    while inner.text in SIGNS:
        sign = inner.take()
        if sign.text in (r"\in", r"\notin"):
            member = _membership(inner, left)
            links.append(member if sign.text == r"\in" else negated(sign, member))
            break
        named = split(inner.script("_") or [], ",") if sign.text == r"\propto" else []
        variables = tuple(inner.parse(run, _proportional_variable) for run in named if run)
        right = expressions.expression(inner)
        links.append(relate(inner, sign, left, right, variables))
        left = right
    if inner.text:
        raise inner.unexpected()
    return conjunction(links)


def _proportional_variable(cursor: Cursor) -> Term:
    cursor.in_arguments = True
    return expressions.factor(cursor)


def relate(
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


def negated(sign: Token, stated: Term) -> Term:
    if isinstance(stated, Relation):
        return replace(stated, op=cast(Any, _NEGATED[stated.op]))
    if isinstance(stated, And | Or):
        opposite = Or if isinstance(stated, And) else And
        return opposite(tuple(negated(sign, each) for each in stated.conditions))
    if isinstance(stated, IntegerIn) and dots.shifted(stated.lower, 1) == stated.upper:
        return And(tuple(Relation("!=", stated.term, end) for end in stated.children[1:]))
    raise sign.error(r"\notin is understood only with an interval or a short list")


def _membership(cursor: Cursor, term: Term) -> Term:
    token = cursor.peek()
    runs = split(token.items, ",")
    if token.text in ("()", "[]", "(]", "[)") and len(runs) == 2:
        lower, upper = (cursor.parse(run, expressions.expression) for run in runs)
        ends = (
            [] if lower == MINUS_OO else [term > lower if token.text[0] == "(" else term >= lower]
        )
        ends += [] if upper == OO else [term < upper if token.text[1] == ")" else term <= upper]
        stated = conjunction([*ends] or [Defined(term)])
        cursor.take()
    elif token.text == r"\{\}":
        stated = _finite_set(cursor, term, runs)
        cursor.take()
    elif cursor.accept(r"\mathbb"):
        stated = _number_set(cursor, token, term)
    else:
        raise token.error(r"expected an interval, a list in \{ \}, or a set such as \mathbb{Z}")
    if isinstance(stated, IntegerIn) and stated.upper != OO:
        cursor.scope.ranges.setdefault(term, set()).add((stated.lower, stated.upper))
    if (without := cursor.accept(r"\setminus", r"\backslash")) and cursor.text == r"\{\}":
        removed = _finite_set(cursor, term, split(cursor.take().items, ","))
        return conjunction([stated, negated(without, removed)])
    if without:
        raise cursor.unexpected()
    return stated


def _number_set(cursor: Cursor, token: Token, term: Term) -> Term:
    letter = spelling(cursor.argument())
    marks = ""
    while cursor.text in ("^", "_"):
        marks += cursor.text + spelling(cursor.script(cursor.text) or [])
    if letter not in ("R", "Z", "N") or (marks and marks not in _POSITIVE):
        raise token.error("this set is not known")
    sign = _POSITIVE.get(marks)
    if letter == "R":
        return Relation(cast(Any, sign), term, ZERO) if sign else Defined(term)
    if sign == "<":
        return IntegerIn(term, MINUS_OO, -ONE)
    lower = ZERO if sign == ">=" else ONE if sign or letter == "N" else MINUS_OO
    return IntegerIn(term, lower, OO)


def _finite_set(cursor: Cursor, term: Term, runs: list[list[Token]]) -> Term:
    gaps = [place for place, run in enumerate(runs) if spelling(run) == r"\dots"]
    values = [
        cursor.parse(run, expressions.expression) for run in runs if spelling(run) != r"\dots"
    ]
    steps = [dots.shifted(a, 1) == dots.shifted(b, 0) for a, b in pairwise(values)]
    if not gaps:
        if steps and all(steps) and all(str(value).lstrip("-").isdigit() for value in values):
            return IntegerIn(term, values[0], values[-1])
        options = tuple(Relation("=", term, value) for value in values)
        return options[0] if len(options) == 1 else Or(options)
    gap = gaps[0]
    if len(gaps) > 1 or gap == 0 or not all(steps[: gap - 1] + steps[gap:]):
        raise runs[gap][0].error("dots are understood only in a list of consecutive integers")
    return IntegerIn(term, values[0], values[-1] if gap < len(values) else OO)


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
