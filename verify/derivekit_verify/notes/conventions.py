"""What every reader takes a name such as x̄, s_{xy} or σ_X to mean, when the notes do not say."""

import re
from dataclasses import replace

from derivekit_verify.core.binding import Name
from derivekit_verify.core.terms import ONE, Apply, Derivative, Function, Indexed, Sum, Symbol, Term
from derivekit_verify.latex import read
from derivekit_verify.notes.equations import Rule
from derivekit_verify.notes.randomness import RandomVariables
from derivekit_verify.notes.vocabulary import (
    COVARIANCE,
    MEAN,
    MOMENTS,
    VARIANCE,
    is_density,
    looks_random,
)

_I, _J, _N, _MODEL = map(Symbol, "ijnm")


def conventions(name: Term, context: RandomVariables) -> list[Rule]:
    if isinstance(name, Apply):
        return _of_function(name) or _said_of(name, context)
    if isinstance(name, Derivative) and isinstance(name.body, Symbol):
        # ∂ℓ/∂λ is the derivative of the ℓ(λ) that was defined before.
        heads = (each.term(0) for each in context.section)
        calls = [head for head in heads if isinstance(head, Apply) and head.name == name.body.name]
        return [Rule(name, replace(name, body=call)) for call in calls[:1]]
    if not isinstance(name, Symbol | Indexed):
        return []
    if bar := re.fullmatch(r"\\bar\{(.+)\}", name.name):
        return _means(name, bar[1], context)
    if moment := re.fullmatch(r"\\(mu|sigma)_\{?(?:\\mathrm\{)?([R-Z]),?([R-Z]?)\}*", name.name):
        args = tuple(map(Symbol, moment[2] + moment[3]))
        operator = MEAN if moment[1] == "mu" else VARIANCE if len(args) == 1 else COVARIANCE
        return [Rule(name**2 if operator == VARIANCE else name, Apply(operator, args))]
    if spread := re.fullmatch(r"([sr])_\{?([a-z]),?([a-z]?)\}?", name.name):
        kind, x, y = spread.groups()
        if context.says("sample") or all(Name(each, 1) in context.names for each in x + y):
            return _spreads(name, kind, x, y)
    if averaged := re.fullmatch(r"\\overline\{([a-z^2-4 ]+)\}", name.name):
        each = read(re.sub("[a-z]", r"{\g<0>_i}", averaged[1]))
        return [Rule(name, Sum(each, _I, ONE, _N) / _N)]
    return _said_of(name, context)


def _said_of(name: Term, context: RandomVariables) -> list[Rule]:
    """Prose such as "with mean μ and variance σ²", where only one variable can be meant."""
    parts = (part for term in context.statement.terms for part in term.walk())
    moments = [part for part in parts if isinstance(part, Apply) and part.name in MOMENTS]
    if not moments or context.laws:
        return []
    randoms = [p for term in context.terms for p in term.walk() if looks_random(p)]
    variables = {each.name: each for each in randoms if isinstance(each, Symbol | Indexed)}
    letters = [each for text, each in variables.items() if text.isalpha()]
    if len(letters) != 1:
        return []
    variable = name.args[0] if isinstance(name, Apply) else letters[0]
    for words, operator in (("mean|expectation|expected value", MEAN), ("variance", VARIANCE)):
        said = context.quotes(rf"(?:{words}) \$ ?(\\(?:mu|sigma)(?:\^2)?) ?\$")
        if len(said) == 1 and str(variable)[0] == letters[0].name and looks_random(variable):
            letter, moment = read(said.pop()), Apply(operator, (variable,))
            if name == moment:
                return [Rule(moment, letter, is_guess=True)]
            if name in (letter, *letter.children[:1]):
                return [Rule(letter, moment, is_guess=True)]
    return []


def _of_function(name: Apply) -> list[Rule]:
    if name.name == "M" and len(name.indices) == len(name.args) == 1:
        return [Rule(name, Apply(MEAN, (Function("exp", (name.args[0] * name.indices[0],)),)))]
    # With one model in view, p(y | m) and p(y) are the same thing.
    if is_density(name) and _MODEL in name.given:
        return [Rule(name, replace(name, given=tuple(g for g in name.given if g != _MODEL)))]
    return []


def _means(name: Symbol | Indexed, letter: str, context: RandomVariables) -> list[Rule]:
    if Name(letter, 1) in context.names and isinstance(name, Symbol):
        size = context.length_of(letter)
        return [Rule(name, Sum(Indexed(letter, (_I,)), _I, ONE, size) / size)]
    if Name(letter, 2) not in context.names or len(name.children) > 1:
        return []
    rows, row = (context.range_of(index) or (ONE, _N) for index in (_I, _J))
    total, count = (Sum(each, _J, *row) for each in (Indexed(letter, (_I, _J)), ONE))
    if isinstance(name, Indexed):
        return [Rule(Indexed(name.name, (_I,)), total / row[1])]
    return [Rule(name, Sum(total, _I, *rows) / Sum(count, _I, *rows))]


def _spreads(name: Term, kind: str, x: str, y: str) -> list[Rule]:
    if kind == "r":
        scale = Symbol(f"s_{x}") * Symbol(f"s_{y}")
        return [Rule(name, Symbol(f"s_{{{x}{y}}}") / scale)] if y else []
    products = read(rf"\sum_{{i=1}}^{{n}} ({x}_i - \bar {x}) ({y or x}_i - \bar {y or x})")
    return [Rule(name if y else name**2, products / count) for count in (_N - 1, _N)]
