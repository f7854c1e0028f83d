r"""The forms that only probability has: `X \sim`, `X \perp Y`, `A \cup B` and `x_{1:t}`.

Names stay plain here. `derivekit_verify.probability` gives them their sorts.
"""

import re
from dataclasses import replace
from itertools import combinations

from derivekit_verify.catalogue.distributions import distribution_named
from derivekit_verify.core.binding import fresh_symbol
from derivekit_verify.core.claims import Definition
from derivekit_verify.core.declarations import (
    Copies,
    Distributed,
    Group,
    Independent,
    IsDensity,
    IsRandom,
    Regular,
    Surely,
)
from derivekit_verify.core.offsets import shifted
from derivekit_verify.core.probability import Event, Law, Not, Run
from derivekit_verify.core.terms import (
    ONE,
    ZERO,
    And,
    Apply,
    Indexed,
    Indicator,
    Or,
    Product,
    Relation,
    Sum,
    Symbol,
    Term,
    is_integer,
)
from derivekit_verify.latex import conditions, expressions, functions, names, operators, sets
from derivekit_verify.latex.cursor import Cursor
from derivekit_verify.latex.tokens import Token, spelling, split
from derivekit_verify.latex.vocabulary import SIGNS

_OPERATOR_WORDS = {"Var", "var", "Cov", "cov", "Corr", "corr", "KL", "Pr", "SD"}
_FILLER = re.compile(r"\b(are|is|an?|all|mutually|variables?|probability|conditionally|and)\b|[.,]")
_SORTS = {"random": "random", "rv": "random", "rvs": "random", "continuous": "random"}
_SORTS |= dict.fromkeys(("event", "events"), "event")
_SORTS |= dict.fromkeys(("density", "densities", "pdf", "pdfs", "pmf", "pmfs"), "density")
_SORTS |= dict.fromkeys(("distribution", "distributions"), "density")
_SORTS |= dict.fromkeys(("independent", "independently", "ind", "indep"), "independent")
_SORTS |= {word: word for word in ("iid", "discrete", "disjoint", "partition", "given", "regular")}
_SORTS |= {"exclusive": "disjoint", "regularity": "regular"}
_SET_SIGNS = {r"\cup", r"\cap", r"\setminus", r"\neg", r"\bigcup", r"\bigcap", r"\complement"}
_SET_SIGNS |= {r"\emptyset"}
_BARS = (r"\mid", "|")


def prepared(tokens: list[Token]) -> list[Token]:
    r"""`Var(X)` as `\mathrm{Var}(X)`, and one spelling for the subscripts of E and p."""
    kept: list[Token] = []
    for token in tokens:
        if token.items:
            token = replace(token, items=prepared(token.items))
        if token.text in ("()", "[]"):
            _join_word(kept)
        elif token.text == "{}" and len(kept) > 1 and kept[-1].text == "_":
            token = replace(token, items=_subscript(spelling([kept[-2]]).strip("{}"), token))
        if not (token.text == r"\perp" and kept and kept[-1].text == r"\perp"):
            kept.append(token)
    return kept


def _join_word(kept: list[Token]) -> None:
    end = start = len(kept)
    while start and kept[start - 1].text.isalpha():
        if start < end and kept[start - 1].end != kept[start].start:
            break
        start -= 1
    for place in range(start, end - 1):
        word = "".join(each.text for each in kept[place:])
        is_law = place == start and word[0].isupper() and len(word) > 2 and distribution_named(word)
        if (word in _OPERATOR_WORDS or is_law) and (place == 0 or kept[place - 1].text not in "^_"):
            kept[place:] = [Token(r"\text", kept[place].start, kept[-1].end, words=word)]
            return


def _subscript(letter: str, group: Token) -> list[Token]:
    items, texts = group.items, [each.text for each in group.items]
    if r"\sim" in texts:
        variables, law = items[: texts.index(r"\sim")], items[texts.index(r"\sim") + 1 :]
        is_called = bool(law) and law[-1].text == "()"
        return law if is_called else [*law, replace(group, text="()", items=variables)]
    if {*_BARS} & {*texts} and letter == "E":
        return [replace(group, text="p", items=[]), replace(group, text="()")]
    if letter in ("p", "f", "P"):
        return [replace(each, text=",") if each.text in _BARS else each for each in items]
    return items


def _sort_words(token: Token) -> list[str]:
    words = _FILLER.sub("", token.words.lower().replace("i.i.d", "iid")).split()
    return [_SORTS[each] for each in words] if set(words) <= _SORTS.keys() else []


def is_declaration(tokens: list[Token]) -> bool:
    signs = (r"\sim", r"\perp", r"\overset", r"\stackrel", r"\subset", *_SET_SIGNS)
    return any(each.text in signs or _sort_words(each) for each in tokens) or _is_list(tokens)


def _is_list(tokens: list[Token]) -> bool:
    r"""`D = x_{1:N}` or `D = \{x_1, \dots, x_N\}`."""
    sides = split(tokens, "=", ":=")
    if len(sides) != 2 or not (right := sides[1]) or not 0 < len(sides[0]) < 3:
        return False
    inside = right[0].items if len(right) == 1 else []
    is_dotted = any(spelling(run) == r"\dots" for run in split(inside, ","))
    return _is_run(right) or (is_dotted and any(each.text == "_" for each in inside))


def declaration(cursor: Cursor) -> Term:
    """All the remaining tokens, as one declaration."""
    tokens = list(cursor.tokens[cursor.position :])
    cursor.position = len(cursor.tokens)
    tokens, ranges = _without_range(tokens)
    tokens, words = _without_words(tokens)
    texts = [each.text for each in tokens]
    if r"\sim" in texts:
        stated = _distributed(cursor, tokens, words)
    elif r"\perp" in texts:
        sides, given = _sides(tokens)
        groups = (Group(_listed(cursor, each)) for each in split(sides, r"\perp"))
        stated = Independent(tuple(groups), _listed(cursor, given))
    elif words:
        stated = sets.conjunction(_in_words(cursor, tokens, words))
    elif _is_list(tokens):
        name, members = split(tokens, "=", ":=")
        found = _listed(cursor, members[0].items if len(members) == 1 else members)
        stated = Definition(cursor.parse(name, names.variable), Group(found))
    else:
        stated = _about_events(cursor, tokens)
    return conditions.quantify(cursor, stated, ranges) if ranges else stated


def _without_range(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    for place, token in enumerate(tokens):
        ahead = [each.text for each in tokens[place + 2 : place + 3]]
        is_said = token.text == r"\forall" or token.words.strip(" ,").startswith("for")
        if is_said or (token.text in (",", r"\quad") and set(ahead) & SIGNS):
            main = tokens[:place]
            while main and main[-1].text in (",", r"\quad"):
                main.pop()
            return main, tokens[place + 1 :]
    return tokens, []


def _without_words(tokens: list[Token]) -> tuple[list[Token], set[str]]:
    r"""The tokens with a plain `\sim`, and the words that stood over it or among them."""
    kept: list[Token] = []
    words: set[str] = set()
    pending = list(tokens)
    while pending:
        token = pending.pop(0)
        is_over = token.text in (r"\overset", r"\stackrel") and len(pending) > 1
        is_beside = token.text in "^_" and bool(pending and kept) and kept[-1].text == r"\sim"
        if is_over or is_beside:
            text = re.sub(r"\\[a-z]+|[^a-z]", "", spelling([pending.pop(0)]).lower())
            if text not in _SORTS or (is_over and r"\sim" not in spelling([pending.pop(0)])):
                raise token.error(r"only iid or ind is understood over a sign, and only over \sim")
            words.add(_SORTS[text])
            kept += [replace(token, text=r"\sim")] * is_over
        elif found := _sort_words(token):
            words.update(found)
            kept += [replace(token, text=r"\mid")] * ("given" in found)
        elif token.text != r"\quad":
            kept.append(replace(token, text=",") if token.words == "and" else token)
    while kept and kept[-1].text == ",":
        kept.pop()
    return kept, words


def _sides(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    before, *after = split(tokens, *_BARS)
    if len(after) > 1:
        raise tokens[0].error("expected one bar before what is given")
    return before, after[0] if after else []


def _listed(cursor: Cursor, tokens: list[Token]) -> tuple[Term, ...]:
    inside = tokens[0].items if len(tokens) == 1 and tokens[0].text == "()" else tokens
    return functions.arguments(cursor, inside) if inside else ()


def _subjects(cursor: Cursor, tokens: list[Token]) -> tuple[Term, ...]:
    cursor.scope.letters.update(run[0].text for run in split(tokens, ",") if len(run) == 1)
    found = _listed(cursor, tokens)
    for name in (each.name for each in found if isinstance(each, Symbol | Indexed)):
        cursor.scope.outcomes.update((name, name.lower()))
    return found


def _distributed(cursor: Cursor, tokens: list[Token], words: set[str]) -> Term:
    left, right, *more = split(tokens, r"\sim")
    if more or not left or not right:
        raise tokens[0].error(r"expected a variable, one \sim and a distribution")
    subjects, given = _sides(left)
    law = _law(cursor, right)
    is_joint = len(subjects) == 1 and subjects[0].text == "()"
    variables = _subjects(cursor, subjects)
    if is_joint and len(variables) > 1:
        raise subjects[0].error("a joint distribution of several variables is not supported")
    stated: list[Term] = []
    for each in variables:
        found = Distributed(each, law, _listed(cursor, given))
        if "independent" in words or ("iid" in words and len(variables) > 1):
            found = replace(found, independently="all")
        stated.append(
            replace(found, independently=found.independently or "elements") if words else found
        )
    return sets.conjunction(stated)


def _law(cursor: Cursor, tokens: list[Token]) -> Term:
    *name, group = tokens
    if not name or group.text not in ("()", "[]", r"\{\}"):
        if spelling(tokens).startswith(r"\chi^2_"):
            return Law("chi-squared", (cursor.parse(tokens[4:], expressions.expression),))
        if spelling(tokens).startswith("t_"):
            return Law("t", (cursor.parse(tokens[2:], expressions.expression),))
        return Apply(str(cursor.parse(tokens, names.variable)), ())
    word = spelling(name)
    items = split(group.items, *_BARS, ";")[-1]
    if word == "B":
        raise name[0].error(r"B could be Beta or binomial: write \mathrm{Beta} or \mathrm{Bin}")
    if (family := distribution_named(word)) is None:
        if len(re.sub(r"\\[a-z]+|_.*|[{}]", "", word)) > 1:
            raise name[0].error(f"{word} is not a distribution that is known")
        return cursor.parse(tokens, functions.named)
    if group.text == r"\{\}" and family.title == "uniform":
        stated = sets.finite_set(cursor, ZERO, split(items, ","))
        return Law("discrete uniform", stated.children[1:])
    # A subscript on a bold letter picks one of several vectors.
    following = [each.text for each in items[2:]] + ["", ""]
    plain = [
        t for t, f in zip(items, following, strict=False) if (t.text, f) != (r"\boldsymbol", "_")
    ]
    return Law(family.title, _listed(cursor, plain))


def _in_words(cursor: Cursor, tokens: list[Token], words: set[str]) -> list[Term]:
    if "regular" in words:
        return [Regular()]
    subjects, given = _sides(tokens)
    if "density" in words:
        letters = (cursor.parse(run, names.variable) for run in split(subjects, ","))
        return [IsDensity(str(each)) for each in letters]
    variables, behind = _subjects(cursor, subjects), _listed(cursor, given)
    is_event = bool({"event", "disjoint", "partition"} & words)
    found: list[Term] = [IsRandom(Event(x) if is_event else x) for x in variables]  # type: ignore[arg-type]
    if "discrete" in words:
        found += map(is_integer, variables)
    if {"disjoint", "partition"} & words:
        if len(variables) < 2 or any(isinstance(each, Run) for each in variables):
            raise subjects[0].error("list the events that are disjoint")
        found += [Surely(Not(And(pair))) for pair in combinations(variables, 2)]
        found += [Surely(Or(variables))] * ("partition" in words)
    if {"iid", "independent"} & words:
        is_joint = len(subjects) == 1 and subjects[0].text == "()"
        families = [x for x in variables if isinstance(x, Run) or _has_running_index(x)]
        if families and not is_joint and len(variables) > 1:
            raise subjects[0].error("say this of one sequence, or of a pair in brackets")
        if families or "iid" in words:
            found.append(Copies(Group(variables), behind, "iid" in words))
        else:
            found.append(Independent(tuple(Group((x,)) for x in variables), behind))
    return found


def _has_running_index(variable: Term) -> bool:
    return any(isinstance(index, Symbol) for index in variable.children)


def _about_events(cursor: Cursor, tokens: list[Token]) -> Term:
    sides = [event(cursor.over(run)) for run in split(tokens, "=", r"\subset")]
    if len(sides) != 2:
        raise tokens[0].error(r"expected events on both sides of one = or \subset")
    if any(each.text == "=" for each in tokens):
        return Relation("=", *map(Indicator, sides))
    return Relation("<=", *map(Indicator, sides))


def is_event(tokens: list[Token]) -> bool:
    """Whether the tokens join events by the signs of sets."""
    groups = (each.items for each in tokens if each.text in ("()", "{}", "[]"))
    is_call = any(each.text.isalpha() for each in tokens[:1]) and tokens[-1].text in ("()", "[]")
    if any(each.text in _SET_SIGNS for each in tokens):
        return r"\in" not in (each.text for each in tokens)
    return not is_call and len(tokens) < 4 and any(map(is_event, groups))


def event(cursor: Cursor) -> Term:
    tokens = list(cursor.tokens[cursor.position :])
    cursor.position = len(cursor.tokens)
    signs = {each.text for each in tokens} & {r"\cup", r"\cap", r"\setminus"}
    if len(signs) > 1:
        raise tokens[0].error("add brackets to say which sign of sets comes first")
    if signs:
        first, *rest = (cursor.parse(run, event) for run in split(tokens, *signs))
        if r"\setminus" in signs:
            return And((first, *map(Not, rest)))
        return (Or if r"\cup" in signs else And)((first, *rest))
    if not tokens:
        raise cursor.unexpected()
    first_text, last = tokens[0].text, spelling(tokens[-2:]).replace("{", "").replace("}", "")
    if first_text in (r"\bigcup", r"\bigcap"):
        return _of_all(cursor.over(tokens))
    if first_text == r"\neg" or (first_text == r"\bar" and len(tokens) == 2):
        return Not(cursor.parse(tokens[1:], event))
    if last in ("^c", "^C", r"^\complement"):
        return Not(cursor.parse(tokens[:-2], event))
    if len(tokens) == 1 and first_text in (r"\emptyset", r"\Omega"):
        return Relation("=", ZERO, ONE if first_text == r"\emptyset" else ZERO)
    if len(tokens) == 1 and tokens[0].items:
        return cursor.parse(tokens[0].items, event)
    is_relation = any(each.text in SIGNS for each in tokens)
    return cursor.parse(tokens, conditions.condition if is_relation else expressions.expression)


def _of_all(cursor: Cursor) -> Term:
    """Some event of a sequence happens if their count is positive, and all if none fails."""
    sign = cursor.take()
    below, above = cursor.scripts()
    index, *start = split(below or [], "=")
    if len(start) != 1 or not above:
        raise sign.error(f"{sign.text} needs limits such as _{{i=1}}^{{n}}")
    variable = cursor.parse(index, operators.bound_variable)
    lower, upper = (cursor.parse(each, expressions.expression) for each in (start[0], above))
    body, symbol = operators.as_bound(variable, Indicator(event(cursor)))
    if sign.text == r"\bigcup":
        return Relation(">=", Sum(body, symbol, lower, upper), ONE)
    return Relation("=", Product(body, symbol, lower, upper), ONE)


def _is_run(tokens: list[Token]) -> bool:
    if len(tokens) < 3 or tokens[-2].text != "_" or not (inside := tokens[-1].items):
        return False
    return inside[0].text == "<" or any(each.text in (":", r"\cdot") for each in inside)


def argument(cursor: Cursor, tokens: list[Token]) -> Term | None:
    r"""An event, `x_{1:t}`, `x_{<t}`, or a row such as `A_{i,:}`, if the argument is one."""
    if tokens and is_event(tokens):
        return cursor.parse(tokens, event)
    if not _is_run(tokens) or not names.is_name(cursor, tokens[:-2]):
        return None
    places = split(tokens[-1].items, ",")
    if spelling(places[-1]) in (":", r"\cdot") and len(places) > 1:
        places.pop()
    elif not any(each.text in (":", "<") for each in tokens[-1].items):
        return None
    sides = [
        [cursor.parse(run, expressions.expression) for run in split(place, ":", "<") if run]
        for place in places
    ]
    indices: list[Term] = []
    runs: list[tuple[Symbol, Term, Term]] = []
    for place, ends in zip(places, sides, strict=True):
        if place and place[0].text == "<":
            ends = [ONE, shifted(ends[0], -1)]
        if not 0 < len(ends) < 3 or (len(ends) == 1 and ":" in spelling(place)):
            raise tokens[-1].error("expected a range such as 1:t")
        index = fresh_symbol(Symbol("i"), *indices, *(end for each in sides for end in each))
        indices.append(index if len(ends) == 2 else ends[0])
        runs += [(index, *ends)] * (len(ends) == 2)  # type: ignore[list-item]
    found: Term = Indexed(cursor.parse(tokens[:-2], names.written).name, tuple(indices))
    for ranged in reversed(runs):
        found = Run(found, *ranged, "colon")
    return found
