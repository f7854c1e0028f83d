"""What every derivation of one model shares: its names, its SymPy symbols and its sample points."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
import sympy

from derivekit.notation.tidy import addends, tidy
from derivekit.solving.algebra.arrays import is_mean
from derivekit.solving.algebra.bench import Bench, Style
from derivekit.solving.algebra.names import Names
from derivekit.solving.algebra.probes import Probes
from derivekit.solving.model import Bound, Model, Range, mentions
from derivekit_verify.core.binding import free_names
from derivekit_verify.core.terms import Function, Term, total


class Desk:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.names = Names([*model.ranges, model.size, model.index])
        self.letter = self.names.fresh("p", "f", "q").name
        self.probes = Probes(model, self.names.meanings)
        of_the_prior = [c for c in model.constants if not mentions(model.density, [c])]
        others = [c for c in model.constants if c not in of_the_prior]
        data = [each for x in model.observables[::-1] for each in (x, model.indexed(x))]
        self._order: list[Term] = [*of_the_prior, model.size, *data, *others, *model.parameters]
        self._minuends: list[Term] = [*data, *model.parameters, *model.constants, model.size]
        self._data = data
        style = Style(self._order, self._minuends, model.parameters, self._data, self.sign)
        self._bench = Bench(_Positives(self), style)
        self.write, self.read = self._bench.write, self._bench.read
        self.unknowns = [self.write(each) for each in model.parameters]

    @property
    def context(self) -> tuple[Term, ...]:
        """The model's standing assumptions, and what every name so far means."""
        return (*self.model.standing, *map(self.names.definition, self.names.meanings))

    def statistic(self, meaning: Term, *wanted: str) -> Term:
        name = self.names.name(meaning, *wanted)
        self._order.insert(self._order.index(self.model.data), name)
        self._data += [name] * is_mean(meaning)
        self._minuends.insert(self._minuends.index(self.model.data), name)
        return name

    def hyperparameter(self, meaning: Term, *wanted: str) -> Term:
        name = self.names.name(meaning, *wanted)
        self._order.insert(self._order.index(self.model.size), name)
        self._minuends.insert(-1, name)
        return name

    def depends(self, expression: Any, variables: Iterable[Term]) -> bool:
        """Also through a sum, which SymPy sees as a plain symbol."""
        wanted = tuple(variables)
        return any(mentions(self._bench.sealed[s], wanted) for s in expression.free_symbols)

    def hides(self, expression: Any, variable: Term) -> bool:
        """Whether the variable stands inside a part that SymPy cannot see into."""
        parts = (self._bench.sealed[each] for each in expression.free_symbols)
        return any(part != variable and mentions(part, [variable]) for part in parts)

    def tidy(self, term: Term) -> Term:
        return self.read(self.write(term))

    def neat(self, expression: Any) -> Term:
        """The shorter of the expression and its factorisation."""
        plain = sympy.powsimp(expression)
        forms = [self.read(each) for each in (factored(plain), plain)]
        return min(forms, key=size_of)

    def neat_sum(self, parts: Iterable[Term]) -> Term:
        """The parts added up in this order, each made neat."""
        return tidy(
            total(*(self.neat(self.write(each)) for part in parts for each in addends(part)))
        )

    def sign(self, term: Term, given: Sequence[Term] = (), *, strict: bool = False) -> int:
        """1 or -1 if the term has that sign wherever it was tried, and else 0.

        If `strict`, it must also have a value other than zero at every such point.
        """
        values = self.probes.values(term, given)
        if not strict:
            values = values[np.isfinite(values) & (values != 0)]
        elif not np.isfinite(values).all():
            return 0
        return int(np.all(values > 0)) - int(np.all(values < 0))

    def tightened(self, allowed: Range) -> Range:
        """The same range with at most one bound on each side."""
        lower = (self._tightest(allowed.lower, "max"),) if allowed.lower else ()
        return Range(lower, (self._tightest(allowed.upper, "min"),) if allowed.upper else ())

    def _tightest(self, bounds: Sequence[Bound], kind: str) -> Bound:
        """The largest (`max`) or smallest (`min`) of the bounds, without those that never are."""
        kept = list(dict.fromkeys(bounds))
        for bound in list(kept):
            gaps = (self.probes.values(other.term - bound.term) for other in kept if other != bound)
            if any(not np.any(gap < 0 if kind == "max" else gap > 0) for gap in gaps):
                kept.remove(bound)
        if len(kept) == 1:
            return kept[0]
        terms = sorted((each.term for each in kept), key=lambda t: bool(self.names.used_in(t)))
        return Bound(Function(kind, tuple(terms)), all(each.is_closed for each in kept))


class _Positives:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def __contains__(self, term: object) -> bool:
        return isinstance(term, Term) and bool(free_names(term)) and self._desk.sign(term) > 0


@cache
def factored(expression: Any) -> Any:
    """Factorised, with functions and symbolic powers left as they are."""
    whole = [
        part
        for part in expression.atoms(sympy.Function, sympy.Pow)
        if not (part.is_Pow and part.exp.is_Integer) and not isinstance(part, sympy.exp)
    ]
    whole.sort(key=sympy.default_sort_key)
    masks = {part: sympy.Symbol(f"f{place:02}") for place, part in enumerate(whole)}
    return sympy.factor(expression.xreplace(masks)).xreplace({v: k for k, v in masks.items()})


def size_of(term: Term) -> int:
    return sum(1 for part in term.walk() if not part.children or isinstance(part, Function))
