"""Terms as LaTeX, exactly as they were written."""

import re
from enum import IntEnum
from functools import lru_cache

from derivekit_verify import terms as t
from derivekit_verify.binding import free_names
from derivekit_verify.claims import Definition, Maximum, Proportional
from derivekit_verify.latex import vocabulary as words
from derivekit_verify.terms import Term

_SIGNS = {op: sign for sign, op in words.RELATIONS.items()}
_CONSTANTS = {"e": "e", "pi": r"\pi", "oo": r"\infty"}
_OPERATOR_NAMES = {
    name: "\\" + name
    for name in ["log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh"]
}
_OPERATOR_NAMES |= {"asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan"}
_CALLED_NAMES = {"gamma": r"\Gamma", "beta": "B", "digamma": r"\psi", "zeta": r"\zeta"}
_CALLED_NAMES |= {"Phi": r"\Phi", "min": r"\min", "max": r"\max", "sign": r"\operatorname{sgn}"}
_CALLED_NAMES |= {"erf": r"\operatorname{erf}", "erfc": r"\operatorname{erfc}"}
_CALLED_NAMES |= {"erfinv": r"\operatorname{erf}^{-1}"}
_FENCES = {"abs": (r"\lvert ", r"\rvert "), "floor": (r"\lfloor ", r"\rfloor ")}
_FENCES["ceiling"] = (r"\lceil ", r"\rceil ")
_SEPARATORS = {"|": r" \mid ", ";": "; ", "||": r" \,\|\, "}
_TALL = re.compile(r"\\(?:frac|binom|sum|prod|int|begin|left|lim)(?![a-zA-Z])")
_LONGEST_EXPONENT = 14


class Level(IntEnum):
    """How tightly a term holds together. One that is too loose for its place gets brackets."""

    SUM = 0
    NEGATIVE = 1
    OPEN = 2  # reaches as far right as it can, like a sum over an index
    PRODUCT = 3
    OPERATOR = 4  # \log x
    FRACTION = 5
    POWER = 6
    ATOM = 7


_LEVELS: dict[type, Level] = {t.Add: Level.SUM, t.Neg: Level.NEGATIVE, t.Mul: Level.PRODUCT}
_LEVELS |= dict.fromkeys((t.Sum, t.Product, t.Extreme, t.Limit, t.Derivative), Level.OPEN)
_LEVELS |= dict.fromkeys((t.Integral, t.SimplexIntegral, t.Cases), Level.OPEN)
_LEVELS |= {t.Div: Level.FRACTION, t.Pow: Level.POWER, t.At: Level.POWER, t.Boundary: Level.POWER}


def to_latex(term: Term) -> str:
    return _print(term, False)


def sign_latex(relation: Term | str) -> str:
    """The sign of a `Relation`, `Proportional` or `Definition`, or of an `op` such as `<=`."""
    match relation:
        case t.Relation(op) | str(op):
            return r"\propto" if op == "propto" else _SIGNS[op]
        case Proportional():
            return r"\propto"
        case Definition():
            return "="
    raise TypeError(f"{type(relation).__name__} has no sign")


def range_latex(condition: t.Ranged) -> str:
    """The range of a `ForAll`, such as `k = 1, \\dots, K`."""
    index, lower, upper = map(to_latex, (condition.variable, condition.lower, condition.upper))
    if condition.lower == t.MINUS_OO:
        limit = "" if condition.upper == t.OO else rf" \le {upper}"
        return rf"\text{{for all }} {index}{limit}"
    if condition.upper == t.OO:
        return rf"\text{{for all }} {index} \ge {lower}"
    return rf"{index} = {lower}, \dots, {upper}"


def _level(term: Term) -> Level:
    match term:
        case t.Function("exp"):
            return Level.POWER
        case t.Function("factorial" | "factorial2"):
            return Level.POWER
        case t.Function("sqrt" | "root"):
            return Level.FRACTION
        case t.Function(name) if name in _OPERATOR_NAMES:
            return Level.OPERATOR
        case t.Symbol(name) | t.Indexed(name) if "^" in name and not name.endswith("^{()}"):
            return Level.POWER
        case t.Derivative(t.Symbol() | t.Indexed()):
            return _LEVELS[t.Div]
        case t.Condition():
            return Level.SUM
    return _LEVELS.get(type(term), Level.ATOM)


def _fenced(text: str, opening: str = "(", closing: str = ")") -> str:
    if _TALL.search(re.sub(r"\^\{[^{}]*\}", "", text)):
        return rf"\left{opening.strip()} {text} \right{closing.strip()}"
    return f"{opening}{text}{' ' * closing.endswith(' ')}{closing.strip()}"


def _at_least(level: Level, term: Term, small: bool) -> str:
    text = _print(term, small)
    slashed = small and isinstance(term, t.Div) and _is_simple_fraction(term)
    return text if (Level.PRODUCT if slashed else _level(term)) >= level else _fenced(text)


def _script(term: Term) -> str:
    return _braced(_print(term, True))


def _braced(text: str) -> str:
    return text if len(text) == 1 else f"{{{text}}}"


def _listed(terms: tuple[Term, ...], small: bool) -> str:
    return ", ".join(_print(each, small) for each in terms)


@lru_cache(maxsize=1 << 14)
def _print(term: Term, small: bool) -> str:
    """`small` is true in an exponent or subscript."""
    match term:
        case t.Number(value, places):
            digits = str(round(value * 10**places)).rjust(places + 1, "0")
            if value * 10**places != int(digits):
                return rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
            return f"{digits[:-places]}.{digits[-places:]}" if places else digits
        case t.Constant(name):
            return _CONSTANTS[name]
        case t.Symbol(name):
            return name
        case t.Indexed(name, indices):
            return _subscripted(name, indices)
        case t.Vector(name):
            return rf"\mathbf{{{name}}}" if name.isalpha() else rf"\boldsymbol{{{name}}}"
        case t.Add(terms):
            return _sum(terms, small)
        case t.Neg(inner):
            return "-" + _at_least(Level.OPEN, inner, small)
        case t.Mul():
            return _product(_factors(term), small)
        case t.Div(above, below):
            if small and _is_simple_fraction(term):
                return f"{_print(above, True)}/{_at_least(Level.FRACTION, below, True)}"
            return rf"\frac{{{_print(above, small)}}}{{{_print(below, small)}}}"
        case t.Pow(base, exponent):
            return f"{_at_least(Level.ATOM, base, small)}^{_script(exponent)}"
        case t.Function(name, args):
            return _function(name, args, small)
        case t.Apply(name, args, given, indices, separator, brackets):
            inside = _listed(args, small) + (_SEPARATORS[separator] + _listed(given, small)) * bool(
                given
            )
            return _called(_subscripted(name, indices), inside, *brackets)
        case t.Indicator(condition):
            return _fenced(_print(condition, small), "[", "]")
        case t.Cases(values, conditions):
            tests = [rf"\text{{if }} {to_latex(each)}" for each in conditions] + [
                r"\text{otherwise}"
            ]
            rows = (
                f"{to_latex(value)} & {test}" for value, test in zip(values, tests, strict=False)
            )
            return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
        case t.Condition():
            return _condition(term, small)
    return _operator(term, small)


def _is_simple_fraction(term: t.Div) -> bool:
    flat = (t.Number, t.Constant, t.Symbol, t.Indexed, t.Mul, t.Pow)
    below = term.denominator
    return not isinstance(below, t.Mul) and all(
        isinstance(part, flat) for side in term.children for part in side.walk()
    )


def _subscripted(name: str, indices: tuple[Term, ...]) -> str:
    above = ""
    if name.endswith("^{()}") and indices:
        name, above, indices = name[:-5], f"^{{({_print(indices[-1], True)})}}", indices[:-1]
    if not indices:
        return name + above
    texts = [_print(index, True) for index in indices]
    if len(texts) == 1 and isinstance(indices[0], t.Mul) and not texts[0][0].isdigit():
        texts = [r" \cdot ".join(_at_least(Level.OPERATOR, f, True) for f in _factors(indices[0]))]
    letters = all(len(text) == 1 and text.islower() for text in texts[1:]) and len(texts) < 4
    below = "".join(texts) if letters and re.fullmatch("[a-z01]", texts[0]) else ",".join(texts)
    if labelled := re.fullmatch(r"(.*)_\{(\\mathrm\{[^{}]*\})\}", name):
        return f"{labelled[1]}_{{{labelled[2]},{below}}}{above}"
    return f"{'{' + name + '}' if '_' in name else name}_{_braced(below)}{above}"


def _sum(terms: tuple[Term, ...], small: bool) -> str:
    pieces = [_at_least(Level.NEGATIVE, terms[0], small)]
    for term in terms[1:]:
        sign, size = ("-", term.term) if isinstance(term, t.Neg) else ("+", term)
        text = _at_least(Level.OPEN, size, small)
        pieces += [sign, _fenced(text) if text.startswith("-") else text]
    return ("" if small else " ").join(pieces)


def _factors(term: Term) -> list[Term]:
    if isinstance(term, t.Mul):
        return [factor for each in term.factors for factor in _factors(each)]
    return [term]


def _product(factors: list[Term], small: bool) -> str:
    text = ""
    for place, factor in enumerate(factors):
        slashes = small and not isinstance(factor, t.Div)
        piece = _at_least(_needed(factor, factors[place + 1 :]), factor, slashes)
        text += (_joint(factors[place - 1], text, factor, piece) if place else "") + piece
    return text


def _needed(factor: Term, rest: list[Term]) -> Level:
    """What a factor must hold together against, given those after it."""
    if not rest or (isinstance(factor, t.Integral) and isinstance(rest[0], t.Integral)):
        return Level.OPEN
    if isinstance(factor, t.Product) and all(
        isinstance(each, t.Product)
        and each.variable == factor.variable
        and not _ends_open(each.body)
        for each in (factor, *rest)
    ):
        return Level.OPEN
    if _level(factor) == Level.OPERATOR:
        argument = factor.children[0]
        ends_plainly = all(
            _level(each) == Level.OPERATOR and _level(each.children[0]) != Level.OPEN
            for each in (factor, *rest)
        )
        if ends_plainly or not _is_bare(argument):
            return Level.OPERATOR
    return Level.FRACTION


def _ends_open(term: Term) -> bool:
    return _level(_factors(term)[-1]) == Level.OPEN


def _joint(before: Term, text: str, after: Term, piece: str) -> str:
    bracket = piece.startswith(("(", "[", r"\left(", r"\left["))
    if piece[0].isdigit() or (isinstance(before, t.Number) and piece.startswith(r"\frac")):
        return r" \cdot "
    if isinstance(after, t.Div) and (isinstance(before, t.Div) or not free_names(after)):
        return r" \cdot "
    if _level(before) == Level.OPEN and not text.endswith(")"):
        return r" \cdot "
    named = before.base if isinstance(before, t.Pow) else before
    if bracket and isinstance(named, t.Symbol | t.Indexed | t.Constant):
        inside = after.base if isinstance(after, t.Pow) else after
        if (named.name, 1) in words.SPECIAL_LETTERS:
            return r" \cdot "
        plain = named.name in words.LETTERS - words.FUNCTION_LETTERS - {"E", "P", "I", r"\delta"}
        if not (isinstance(inside, t.Add | t.Indicator) and (plain or named == t.PI)):
            return r" \, "
    if (
        text.endswith(("!", "d", r"\Delta"))
        or isinstance(after, t.Apply)
        or isinstance(before, t.Apply)
    ):
        return r" \, "
    return r" \, " if isinstance(before, t.Function) and before.name in _CALLED_NAMES else " "


def _is_bare(argument: Term) -> bool:
    """Whether `\\log` needs no brackets round this."""
    base = argument.base if isinstance(argument, t.Pow) else argument
    called = isinstance(argument, t.Function) and argument.name in (
        *_CALLED_NAMES,
        "abs",
        "binomial",
    )
    simple = isinstance(base, t.Number | t.Constant | t.Symbol | t.Indexed)
    return (
        (simple and _level(base) == Level.ATOM)
        or called
        or isinstance(argument, t.Apply | t.Div | t.Sum | t.Product)
    )


def _called(name: str, inside: str, opening: str = "(", closing: str = ")") -> str:
    return name + _fenced(inside, opening, closing)


def _function(name: str, args: tuple[Term, ...], small: bool) -> str:
    first = _print(args[0], small)
    match name:
        case "exp":
            above = _print(args[0], True)
            size = len(re.sub(r"[\s{}_^]", "", re.sub(r"\\[a-zA-Z]+", "x", above)))
            if size <= _LONGEST_EXPONENT and not _TALL.search(above) and "e^" not in above:
                return f"e^{_braced(above)}"
            return _called(r"\exp", first)
        case "sqrt":
            return rf"\sqrt{{{first}}}"
        case "root":
            return rf"\sqrt[{_braced(_print(args[1], True))}]{{{first}}}"
        case "binomial":
            return rf"\binom{{{first}}}{{{_print(args[1], small)}}}"
        case "factorial" | "factorial2":
            return _at_least(Level.ATOM, args[0], small) + ("!" if name == "factorial" else "!!")
        case "polygamma":
            return _called(rf"\psi^{{({_print(args[0], True)})}}", _print(args[1], small))
    if name in _FENCES:
        return _fenced(first, *_FENCES[name])
    if name in _CALLED_NAMES:
        return _called(_CALLED_NAMES[name], _listed(args, small))
    command = _OPERATOR_NAMES[name] + (f"_{_script(args[1])}" if len(args) > 1 else "")
    return (
        f"{command} {first}" if _is_bare(args[0]) and "/" not in first else _called(command, first)
    )


def _body(term: Term, small: bool, variable: Term | None = None) -> str:
    """The body of an operator, in brackets if it would seem to end early."""
    again = any(
        isinstance(factor, t.Sum | t.Product) and factor.variable == variable
        for factor in _trailing(term)
    )
    return _at_least(Level.ATOM if again else Level.OPEN, term, small)


def _trailing(term: Term) -> list[Term]:
    """The factors that stand at the same level of brackets as the term."""
    found = []
    for factor in _factors(term):
        found.append(factor)
        if _level(factor) in (Level.OPEN, Level.OPERATOR):
            found += _trailing(factor.children[0])
    return found


def _operator(term: Term, small: bool) -> str:
    match term:
        case t.Sum(body, index, lower, upper) | t.Product(body, index, lower, upper):
            command = r"\sum" if isinstance(term, t.Sum) else r"\prod"
            limits = f"_{{{index}={_print(lower, True)}}}^{{{_print(upper, True)}}}"
            return f"{command}{limits} {_body(body, small, index)}"
        case t.Extreme(body, index, lower, upper, kind):
            limits = rf"{_print(lower, True)} \le {index} \le {_print(upper, True)}"
            return rf"\{kind}_{{{limits}}} {_body(body, small, index)}"
        case t.Integral(body, variable, lower, upper):
            limits = f"_{_script(lower)}^{_script(upper)}"
            return rf"\int{limits} {_body(body, small)} \, d{variable}"
        case t.SimplexIntegral(body, name, size):
            return rf"\int_{{\Delta_{_script(size)}}} {_body(body, small)} \, d{t.Vector(name)}"
        case t.Boundary(body, variable, lower, upper):
            evident = free_names(body) == free_names(variable)
            below = _script(lower) if evident else f"{{{variable}={_print(lower, True)}}}"
            return rf"\left[ {_print(body, small)} \right]_{below}^{_script(upper)}"
        case t.Limit(body, variable, point, side):
            target = f"{_at_least(Level.ATOM, point, True)}^{side}" if side else _print(point, True)
            return rf"\lim_{{{variable} \to {target}}} {_body(body, small)}"
        case t.At(body, variable, value):
            return rf"\left. {_print(body, small)} \right|_{{{variable}={_print(value, True)}}}"
        case t.Derivative(body, variable, order, partial):
            sign, power = r"\partial" if partial else "d", f"^{_braced(str(order))}" * (order > 1)
            below = " " * partial + _at_least(Level.ATOM if power else Level.POWER, variable, small)
            if isinstance(body, t.Symbol | t.Indexed):
                return rf"\frac{{{sign}{power} {_print(body, small)}}}{{{sign}{below}{power}}}"
            return rf"\frac{{{sign}{power}}}{{{sign}{below}{power}}} {_body(body, small)}"
    raise TypeError(f"there is no LaTeX for a {type(term).__name__}")


def _condition(term: Term, small: bool) -> str:
    match term:
        case t.Relation(_, left, right) | Proportional(left, right) | Definition(left, right):
            return f"{_print(left, small)} {sign_latex(term)} {_print(right, small)}"
        case t.IntegerIn(member, lower, upper):
            return rf"{_print(member, small)} \in {_integers(lower, upper)}"
        case t.Defined(inner):
            return rf"{_print(inner, small)} \in \mathbb{{R}}"
        case t.And(parts):
            return _conjunction(parts, small)
        case t.Or(parts):
            return r" \text{ or } ".join(_clause(part, small) for part in parts)
        case t.ForAll(body):
            stated = range_latex(term)
            return (
                _print(body, small)
                + (r" \quad " if stated.startswith(r"\text") else r", \quad ")
                + stated
            )
        case Maximum(objective, variables, values):
            point = _listed(values, small) if len(values) == 1 else _fenced(_listed(values, small))
            best = rf"\operatorname*{{arg\,max}}_{{{_listed(variables, True)}}}"
            return f"{best} {_body(objective, small)} = {point}"
    raise TypeError(f"there is no LaTeX for a {type(term).__name__}")


def _integers(lower: Term, upper: Term) -> str:
    if lower == t.MINUS_OO:
        return r"\mathbb{Z}" if upper == t.OO else rf"\{{\dots, {upper}\}}"
    if (lower, upper) == (t.ZERO, t.ONE):
        return r"\{0, 1\}"
    if upper == t.OO:
        second = t.as_term(lower.value + 1) if isinstance(lower, t.Number) else lower + 1
        return rf"\{{{lower}, {second}, \dots\}}"
    return rf"\{{{lower}, \dots, {upper}\}}"


def _clause(term: Term, small: bool) -> str:
    text = _print(term, small)
    return _fenced(text) if isinstance(term, t.And | t.Or | t.ForAll) else text


def _conjunction(parts: tuple[Term, ...], small: bool) -> str:
    """Relations that share their sides are printed as a chain."""
    text, last = "", None
    for part in parts:
        if isinstance(part, t.Relation) and part.left == last:
            text += f" {sign_latex(part)} {_print(part.right, small)}"
        else:
            text += r" \text{ and } " * bool(text) + _clause(part, small)
        last = part.right if isinstance(part, t.Relation) else None
    return text
