"""The observations and constants of one problem, held to the model's assumptions."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from derivekit.errors import InputError
from derivekit.solving.algebra.arrays import evaluate, logarithm, with_names
from derivekit.solving.algebra.desk import Desk
from derivekit.solving.algebra.probes import ends_of
from derivekit.solving.deriving.likelihood import support_bounds
from derivekit.solving.model import Range
from derivekit_verify import numeric
from derivekit_verify.core.binding import depends_on, free_names, name_of
from derivekit_verify.core.terms import Function, Indexed, Relation, Symbol, Term, as_term

_ROUNDING = 1e-13


class Sample:
    """`columns` has the observations of each variable, and `settings` any single values."""

    def __init__(
        self, desk: Desk, columns: Mapping[Term, list[Term]], settings: Mapping[Term, Term]
    ) -> None:
        self.desk, self.model = desk, desk.model
        self.columns, self.settings = columns, dict(settings)
        if len(sizes := {len(each) for each in columns.values()}) > 1:
            counts = ", ".join(f"{len(each)} of {name}" for name, each in columns.items())
            raise InputError(f"each observation needs all its values, but there are {counts}")
        if sizes:
            self.settings[self.model.size] = as_term(sizes.pop())
        self.values: dict[Term, Any] = {k: evaluate(v, {}) for k, v in self.settings.items()}
        for name, column in columns.items():
            self.values[self.model.indexed(name)] = np.array([[evaluate(v, {}) for v in column]])
        self._exact: dict[Term, Any] = {}
        self._known = set(map(name_of, (*self.values, self.model.index)))
        self._check_settings()
        self._check_observations()

    def missing(self, *terms: Term, apart_from: Iterable[Term] = ()) -> list[str]:
        """The variables that still need a value before the terms have one."""
        names = frozenset().union(*(free_names(self.desk.names.unfolded(each)) for each in terms))
        return sorted(each.text for each in names - self._known - set(map(name_of, apart_from)))

    def exact(self, term: Term) -> Any:
        """A fraction, or 30 good digits. Floats would lose a small difference of large sums."""
        if term not in self._exact:
            meaning = self.desk.names.meanings.get(term, term)
            names = (each for each in self.desk.names.meanings if depends_on(meaning, each))
            values: dict[Any, Any] = {**self.settings, **{n: self.exact(n) for n in names}}
            if elements := [p for p in meaning.walk() if isinstance(p, Indexed)]:
                is_ordered = any(each.indices != (self.model.index,) for each in elements)
                values |= {k: sorted(v) if is_ordered else v for k, v in self._numbers.items()}
            self._exact[term] = numeric.evaluate(meaning, values)
        return self._exact[term]

    @cached_property
    def _numbers(self) -> dict[str, list[Any]]:
        return {str(k): list(map(numeric.evaluate, each)) for k, each in self.columns.items()}

    def value(self, term: Term) -> float:
        with suppress(ArithmeticError, ValueError):
            return float(self.exact(term))
        found = float(np.ravel(evaluate(term, self._for(term)))[0])
        if found == 0 or not math.isfinite(found):
            # A ratio of Gamma functions has a value long after its parts overflow.
            by_logs = self.log(term)
            found = math.exp(by_logs) if by_logs < 700 else found
        return float(f"{found:.15g}")

    def log(self, term: Term) -> float:
        with suppress(ArithmeticError, ValueError):
            return float(self.exact(Function("log", (term,))))
        return float(np.ravel(logarithm(term, self._for(term)))[0])

    def _for(self, term: Term) -> Mapping[Term, Any]:
        return with_names(term, self.values, self.desk.names.meanings)

    def breaks(self, condition: Term) -> bool:
        """Sides that differ only by rounding are equal."""
        if self.missing(condition):
            return False
        if isinstance(condition, Relation):
            left, right = map(self.value, condition.children)
            if math.isclose(left, right, rel_tol=_ROUNDING):
                return condition.op in ("<", ">", "!=")
            if math.isfinite(left - right):
                return condition.op[0] not in ("<!" if left < right else ">!")
        return not np.all(evaluate(condition, self._for(condition)))

    def _check_settings(self) -> None:
        for symbol, allowed in self.model.ranges.items():
            for condition in allowed.conditions(symbol) if symbol in self.settings else ():
                if self.breaks(condition):
                    raise InputError(
                        f"{symbol} = {self.settings[symbol]} breaks the assumption {condition}"
                    )

    def _check_observations(self) -> None:
        model = self.model
        for symbol in model.observables:
            for condition in model.fixed_range(symbol).conditions(symbol):
                self._require(symbol, condition)
        for parameter, allowed in self.bounds.items():
            lower, upper = self.ends(model.ranges[parameter] & allowed)
            if lower > upper or (lower == upper and not (allowed.lower and allowed.upper)):
                support = " and ".join(map(str, model.ranges[model.data].conditions(model.data)))
                raise InputError(
                    f"the data are outside the support: no allowed {parameter} gives {support} for "
                    "all of them"
                )

    def _require(self, symbol: Symbol, condition: Term) -> None:
        if symbol not in self.columns or self.missing(each := self.model.indexed(condition)):
            return
        if not (holds := np.ravel(evaluate(each, self.values))).all():
            place = int(np.argmin(holds))
            raise InputError(
                f"observation {place + 1}, {symbol} = {self.columns[symbol][place]}, is outside "
                f"the support: the model needs {condition}"
            )

    @cached_property
    def bounds(self) -> dict[Symbol, Range]:
        """The bounds that each observation puts on the parameters."""
        return {p: r.changed(self.model.indexed) for p, r in support_bounds(self.desk).items()}

    def ends(self, allowed: Range) -> tuple[float, float]:
        """The range in numbers, as far as it is known without the parameters."""
        known = allowed.where(lambda bound: not self.missing(bound.term))
        lower, upper = ends_of(known.free_of(self.model.parameters), self.values)
        return float(np.max(lower)), float(np.min(upper))
