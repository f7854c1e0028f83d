"""Small alterations of a step, of the kinds that people make."""

import importlib
import pkgutil
from dataclasses import replace

import derivekit.library
from derivekit import Derivation
from derivekit_verify.core import terms as t
from derivekit_verify.core.claims import Maximum, Proportional


def library():
    found = {}
    for module in pkgutil.walk_packages(derivekit.library.__path__, "derivekit.library."):
        values = vars(importlib.import_module(module.name)).values()
        found |= {each.name: each for each in values if isinstance(each, Derivation)}
    return found


def sign(part):
    if isinstance(part, t.Neg):
        yield part.term
    elif isinstance(part, t.Add) and not isinstance(part.terms[-1], t.Neg):
        yield t.Add((*part.terms[:-1], -part.terms[-1]))


def off_by_one(part):
    if isinstance(part, t.Sum | t.Product):
        yield replace(part, lower=part.lower + 1)
    elif isinstance(part, t.Pow):
        yield replace(part, exponent=part.exponent + 1)
    elif isinstance(part, t.Function) and part.name in ("gamma", "beta", "factorial"):
        yield replace(part, args=(part.args[0] + 1, *part.args[1:]))
    elif isinstance(part, t.Div):
        yield replace(part, denominator=part.denominator + 1)


def dropped_factor(part):
    if isinstance(part, t.Mul):
        for place in range(len(part.factors)):
            yield t.times(*part.factors[:place], *part.factors[place + 1 :])
    elif isinstance(part, t.Div):
        yield part.numerator


def wrong_index(part):
    if isinstance(part, t.Indexed) and not isinstance(part.indices[-1], t.Number):
        yield t.Indexed(part.name, (*part.indices[:-1], t.ONE))


KINDS = (sign, off_by_one, dropped_factor, wrong_index)


def altered(term, kind):
    """The term with one alteration, at each place in turn."""
    yield from kind(term)
    for place, child in enumerate(term.children):
        for new in altered(child, kind):
            children = iter([*term.children[:place], new, *term.children[place + 1 :]])
            yield term.map(lambda _, children=children: next(children))


def mutants(claim, kind):
    """The claim with one alteration in its new line."""
    if isinstance(claim, t.ForAll):
        return [replace(claim, body=each) for each in mutants(claim.body, kind)]
    if isinstance(claim, t.And):
        return mutants(claim.conditions[0], kind)
    if isinstance(claim, Maximum):
        *others, last = claim.values
        return [replace(claim, values=(*others, new)) for new in _sides(last, kind)]
    assert isinstance(claim, t.Relation | Proportional)
    return [replace(claim, right=new) for new in _sides(claim.right, kind)]


def _sides(side, kind):
    whole = {sign: [-side] * (side != t.ZERO), off_by_one: [side + 1]}
    return list(altered(side, kind)) or whole.get(kind, [])
