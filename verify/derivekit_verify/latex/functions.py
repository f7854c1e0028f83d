"""Functions, and the choice between `f(x)` and `a (b + c)`."""

from dataclasses import replace
from typing import Literal

from derivekit_verify.core.binding import free_names, fresh_symbol
from derivekit_verify.core.declarations import Group
from derivekit_verify.core.probability import Run
from derivekit_verify.core.terms import (
    ONE,
    PI,
    Add,
    Apply,
    At,
    Derivative,
    E,
    Function,
    Indicator,
    Number,
    Relation,
    Symbol,
    Term,
    Vector,
    times,
)
from derivekit_verify.latex import conditions, dots, expressions, names, operators, probability
from derivekit_verify.latex import vocabulary as words
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.names import Written
from derivekit_verify.latex.runs import refuse_bare_function
from derivekit_verify.latex.tokens import Token, spelling, split

_BRACKETS = ("()", "[]", r"\{\}")
_CONSTANTS = {"e": E, r"\mathrm{e}": E, r"\pi": PI}
_SEPARATORS: dict[str, Literal["|", ";", "||"]] = {r"\mid": "|", "|": "|", ";": ";", r"\|": "||"}
_BEFORE_A_NAME = (r"\mathbb{E}", r"\mathrm{E}", r"\mathrm{Var}")
_EXPECTATIONS = ("E", r"\mathbb{E}", r"\mathrm{E}")
_PROBABILITIES = ("p", "q", "P", r"\Pr", r"\mathbb{P}", r"\mathrm{P}")
_DENSITIES = words.FUNCTION_LETTERS | {"p", "q", "P", "E", r"\pi"}


def _function_word(cursor: Cursor) -> tuple[str, int]:
    word, length = names.upright_word(cursor)
    return (word, length) if length else (cursor.text[1:], 1)


def starts_function(cursor: Cursor) -> bool:
    return _function_word(cursor)[0] in words.NAMED_FUNCTIONS


def named_function(cursor: Cursor) -> Term:
    """`\\log x`, `\\sin^2 x`, `\\log_2(x)`, `\\max(a, b)` and the like."""
    token = cursor.peek()
    word, length = _function_word(cursor)
    name = words.NAMED_FUNCTIONS[word]
    cursor.position += length
    if name in ("min", "max"):
        return _extreme(cursor, token, "max" if name == "max" else "min")
    below, above = cursor.scripts()
    if below is not None and name != "log":
        raise token.error(f"{word} takes no subscript")
    if above and spelling(above) == "-1":
        if name not in words.INVERSES:
            raise token.error(f"the inverse of {word} is not supported")
        name, above = words.INVERSES[name], None
    base = () if below is None else (cursor.parse(below, expressions.expression),)
    term = Function(name, (_operand(cursor, word), *base))
    return term if above is None else expressions.power(cursor, term, above)


def _extreme(cursor: Cursor, token: Token, kind: Literal["max", "min"]) -> Term:
    if cursor.text == "_":
        return operators.extreme(cursor, token, kind)
    runs = split(cursor.expect(*_BRACKETS).items, ",")
    if len(runs) < 2:
        raise token.error(f"{kind} needs two or more arguments, or a range")
    return Function(kind, tuple(cursor.parse(run, expressions.expression) for run in runs))


def _operand(cursor: Cursor, word: str) -> Term:
    group = cursor.peek()
    if group.text in _BRACKETS:
        inside = cursor.parse(cursor.take().items, expressions.expression)
        logarithm = word in ("log", "ln") and bool(inside.children)
        doubt = f"this could be a power of the {word} or of its argument: add brackets"
        if logarithm and (
            cursor.text == "!" or (cursor.text == "^" and cursor.scope.either(cursor.peek(), doubt))
        ):
            return expressions.postfix(cursor, inside)
        return inside
    factors = [expressions.factor(cursor)]
    if group.text == "{}":
        return factors[0]
    doubt = f"it is not clear whether this is inside the {word}: add brackets"
    while expressions.is_juxtaposed(cursor) and not starts_function(cursor):
        if cursor.text in (*operators.RULES, r"\int"):
            break
        multiple = isinstance(factors[0], Number) and cursor.text in words.LETTERS
        if not multiple and not cursor.scope.either(cursor.peek(), doubt):
            break
        factors.append(expressions.factor(cursor))
    following = cursor.over(cursor.tokens[cursor.position + 1 : cursor.position + 3])
    divided = cursor.text == "/" and not starts_function(following)
    if divided and cursor.scope.either(cursor.peek(), doubt):
        cursor.take()
        return times(*factors) / expressions.factor(cursor)
    return times(*factors)


def named(cursor: Cursor) -> Term:
    """Whatever starts with a letter: a variable, a constant, an indicator or a function."""
    if (event := indicator(cursor)) is not None:
        return event
    refuse_bare_function(cursor)
    if (word := _function_word(cursor)[0]) in words.UNSUPPORTED_FUNCTIONS:
        raise cursor.peek().error(f"{word} is not supported: write it out")
    found = names.written(cursor)
    if cursor.text in _BRACKETS and _is_call(cursor, found, cursor.peek()):
        return _call(cursor, found, cursor.take())
    scope = cursor.scope
    has_operand = names.starts_name(cursor) or cursor.text in ("||", r"\sum", r"\frac")
    has_operand |= cursor.text == "|" and not cursor.bars and scope.has_declarations
    if found.name in _BEFORE_A_NAME and found.exponent is None and has_operand:
        operand = [expressions.factor(cursor)]
        while cursor.text.isupper() and expressions.is_juxtaposed(cursor):
            operand.append(expressions.factor(cursor))
        return Apply(found.name, (times(*operand),), (), found.indices, brackets="[]")
    if found.bold:
        if not cursor.in_arguments or found.indices or found.exponent:
            raise found.token.error("vectors and matrices are not supported")
        return Vector(found.name)
    if (
        found.name in (r"\mathbb{1}", r"\mathbb{I}")
        and len(found.indices) == scope.has_declarations > 0
    ):
        return names.raised(cursor, found, Indicator(found.indices[0]))
    if found.name == r"\mathbb{1}":
        raise found.token.error("an indicator needs a condition, such as [x = k]")
    if cursor.text not in _BRACKETS:
        scope.alone.add(found.key)
    term: Term = found.variable()
    if found.name not in scope.letters and not found.primes:
        if found.key in _CONSTANTS:
            term = _CONSTANTS[found.key]
        elif found.name == r"\delta" and len(found.indices) == 2:
            term = Indicator(Relation("=", *found.indices))
    return names.raised(cursor, found, term)


def indicator(cursor: Cursor) -> Term | None:
    """`I(x = k)`, `\\mathbb{1}[x = k]` or `\\mathbf{1}_{\\{x = k\\}}`."""
    length = 1 if cursor.text in (*words.LETTERS, "1") else 2
    argument = cursor.peek(length - 1)
    letter = spelling(argument.items or [argument])
    name = letter if length == 1 else f"{cursor.text}{{{letter}}}"
    if name.replace(r"\boldsymbol", r"\mathbb") not in words.INDICATOR_NAMES:
        return None
    below = cursor.peek(length).text == "_"
    group = cursor.peek(length + below)
    if group.text not in (("{}",) if below else _BRACKETS):
        return None
    point = cursor.peek(length + 2)
    if below and point.text == "()" and not any(t.text in words.SIGNS for t in group.walk()):
        member = [*point.items, replace(point, text=r"\in", items=[]), *group.items]
        if group.items and group.items[0].items:
            cursor.position += length + 3
            return Indicator(cursor.parse(member, conditions.condition))
    if len(group.items) == 1 and group.items[0].text in _BRACKETS:
        group = group.items[0]
    if not any(item.text in words.SIGNS for item in group.items):
        return None
    cursor.position += length + below + 1
    return Indicator(cursor.parse(group.items, conditions.condition))


def _is_call(cursor: Cursor, found: Written, group: Token) -> bool:
    scope, key = cursor.scope, found.key
    inside = [item.text for item in group.items]
    is_sum = "+" in inside[1:] or "-" in inside[1:]
    operator = key in scope.functions or found.name.startswith((r"\mathrm", r"\mathbb", r"\Pr"))
    if found.name == r"\mathrm{e}":
        return False
    is_plain = found.name in ("E", "P", "H") and key not in scope.alone | scope.letters
    if found.name == r"\mathbb{E}" or (is_plain and scope.has_declarations):
        return True
    if group.text != "()":
        expectation = found.name in ("E", "P") and key not in scope.alone and not group.spaced
        return expectation or (operator and key not in scope.alone and not group.spaced)
    if _separator(group.items) is not None or {",", *words.SIGNS}.intersection(inside):
        return True
    if key in scope.functions or (
        key in scope.called and (found.primes or found.name in "FGM") and not is_sum
    ):
        return True
    alone = key in scope.alone or key in scope.letters
    if (found.name, 1) in words.SPECIAL_LETTERS and not found.indices:
        return not alone or (found.name == r"\Gamma" and key not in scope.letters)
    if group.spaced:
        return not alone and key in scope.called
    if operator or found.name.startswith(r"\mathcal"):
        return not (alone and is_sum)
    inverse = found.exponent is not None and spelling(found.exponent) == "-1"
    if found.exponent is not None and not inverse and found.name not in words.FUNCTION_LETTERS:
        return key in scope.called and not alone
    if not names.is_name(cursor, group.items) and not all(each in words.DIGITS for each in inside):
        if alone or found.name in _CONSTANTS:
            return key in scope.called and not is_sum and found.name in _DENSITIES
        if key in scope.called or found.name in words.FUNCTION_LETTERS:
            return True
        return not (
            is_sum
            or cursor.peek(1).text in ("^", "!")
            or inside[:1] in (["-"], [r"\frac"], [r"\sum"])
        )
    if not alone or found.name in _DENSITIES:
        scope.called.add(key)
        return True
    if inside[0] in words.DIGITS or cursor.peek(1).text in ("^", "!"):
        return False
    doubt = (
        rf"{found.name} is also a variable, so this could be a function or a product: write \cdot"
    )
    return scope.either(group, doubt)


def _separator(tokens: list[Token]) -> int | None:
    """Where the arguments end and the conditions start. Bars in pairs are absolute values."""
    texts = [token.text for token in tokens]
    bars = [place for place, text in enumerate(texts) if text == "|"]
    for wanted in (r"\mid", r"\|"):
        if wanted in texts[1:] and texts.count(wanted) == 1:
            return texts.index(wanted)
    opened = 0
    for place in bars:
        if place == 0 or texts[place - 1] in {"+", "-", ",", r"\cdot", "/", *words.SIGNS}:
            opened += 1
        elif opened:
            opened -= 1
        elif len(bars) % 2 or (len(bars) == 2 and texts[place + 1 : place + 2] == ["|"]):
            return place
    return texts.index(";") if ";" in texts else None


def _call(cursor: Cursor, found: Written, group: Token) -> Term:
    before, after, separator = group.items, [], _SEPARATORS["|"]
    if (place := _separator(group.items)) is not None:
        before, after = group.items[:place], group.items[place + 1 :]
        separator = _SEPARATORS[group.items[place].text]
        if after and after[0].text == "|" and separator == "|":
            after, separator = after[1:], "||"
    args = arguments(cursor, before)
    given = () if place is None else arguments(cursor, after)
    if found.name in ("I", r"\mathrm{I}", r"\mathbb{I}") and len(split(before, ";")) == 2:
        args = tuple(Group(arguments(cursor, run)) for run in split(before, ";"))
    if found.name in _PROBABILITIES and found.key not in cursor.scope.functions:
        cursor.scope.outcomes.update(n.text for each in (*args, *given) for n in free_names(each))
    is_open = cursor.text == "^" and len(args) == 1 and isinstance(args[0], Add) and not given
    if is_open and found.name in _EXPECTATIONS and cursor.scope.reads_probability:
        raise cursor.peek().error("this power could be inside or outside the mean: add brackets")
    brackets: Literal["()", "[]"] = "()" if group.text == "()" else "[]"
    if found.exponent and [each.text for each in found.exponent] == ["()"]:
        # In ψ^{(n+1)}(x) the brackets mark a derivative, and never a power.
        order = cursor.parse(found.exponent[0].items, expressions.expression)
        name, indices = found.name + names.INDEX_ABOVE, (*found.indices, order)
        found = replace(found, name=name, indices=indices, exponent=None)
    term = _special(cursor, found, args) if not given else None
    if term is None:
        if found.name.endswith(names.INDEX_ABOVE):
            raise found.token.error(r"write a higher derivative with primes or \frac{d^n}{dx^n}")
        term = Apply(found.name, args, given, found.indices, separator, brackets)
    if found.exponent is not None and spelling(found.exponent) == "-1":
        return _inverse(cursor, found, term)
    if found.primes:
        term = _differentiated(found, term)
    return term if found.exponent is None else expressions.power(cursor, term, found.exponent)


def _special(cursor: Cursor, found: Written, args: tuple[Term, ...]) -> Term | None:
    if found.key in cursor.scope.functions or any(isinstance(arg, Vector) for arg in args):
        return None
    if found.name == r"\psi" + names.INDEX_ABOVE and len(args) == len(found.indices) == 1:
        return Function("polygamma", (*found.indices, *args))
    if found.name == r"\psi" and found.indices == (ONE,) and len(args) == 1:
        return Function("polygamma", (ONE, *args))
    special = words.SPECIAL_LETTERS.get((found.key, len(args)))
    return Function(special, args) if special else None


def _inverse(cursor: Cursor, found: Written, term: Term) -> Term:
    if isinstance(term, Function) and term.name == "Phi":
        return Function("sqrt", (ONE + 1,)) * Function("erfinv", (2 * term.args[0] - 1,))
    if not isinstance(term, Apply) or not cursor.scope.knows_names:
        raise found.token.error("inverse functions are not supported")
    return replace(term, name=term.name + "^{-1}")


def _differentiated(found: Written, term: Term) -> Term:
    assert isinstance(term, Apply | Function)
    if len(term.args) != 1:
        raise found.token.error("a prime needs a function of one argument")
    (point,) = term.args
    if isinstance(point, Symbol) and sum(part == point for part in term.walk()) == 1:
        return Derivative(term, point, found.primes, partial=False)
    variable = fresh_symbol(Symbol("t"), term)
    slope = Derivative(replace(term, args=(variable,)), variable, found.primes, partial=False)
    return At(slope, variable, point)


def arguments(cursor: Cursor, tokens: list[Token]) -> tuple[Term, ...]:
    runs = split(tokens, ",", ";")
    if not cursor.scope.reads_probability or all(spelling(run) != r"\dots" for run in runs):
        return tuple(_argument(cursor, run) for run in runs)
    listed = [dots.GAP if spelling(run) == r"\dots" else _argument(cursor, run) for run in runs]
    return tuple(dots.fill(listed, Run, tokens[0], cursor.scope))


def _argument(cursor: Cursor, tokens: list[Token]) -> Term:
    if (special := cursor.scope.argument(tokens)) is not None:
        return special
    if cursor.scope.reads_probability and (run := probability.argument(cursor, tokens)) is not None:
        return run
    is_event = any(token.text in words.SIGNS for token in tokens)
    outer, cursor.in_arguments = cursor.in_arguments, True
    try:
        return cursor.parse(tokens, conditions.condition if is_event else expressions.expression)
    finally:
        cursor.in_arguments = outer
