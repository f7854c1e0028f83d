"""The observed counts of each outcome, and the answers that they give."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from mpmath import mp

from derivekit.errors import InputError
from derivekit.notation.tidy import whole_number
from derivekit.sheet.content import Plot, figure
from derivekit.solving.numbers.answers import Answer, evidence_answer
from derivekit.solving.numbers.plot import STYLES
from derivekit.solving.simplex.notation import Notation
from derivekit.solving.stating.values import list_of, rows_of, variable_for
from derivekit_verify import numeric
from derivekit_verify.core.binding import free_names
from derivekit_verify.core.terms import ONE, Indexed, Symbol, Term, as_term

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_OUTCOMES = 1000
_MOST_PANELS = 4


class Tally:
    """`concentration` is the prior's, and is None until all that it mentions has a value."""

    def __init__(self, work: Notation, observed: Any, given: Mapping[Any, Any]) -> None:
        self.work, s = work, work.shares
        self.shares = s
        terms = (s.size, s.trials or ONE, s.concentration)
        variables = [
            Symbol(each.text)
            for term in terms
            for each in sorted(free_names(term))
            if each.text != s.index.name
        ]
        self.settings = {
            variable_for(k, variables): list_of(v, f"the value of {k}") for k, v in given.items()
        }
        self.rows = self._rows(observed)
        lists = [len(each) for each in self.settings.values() if len(each) > 1]
        widest = (
            len(self.rows[0])
            if s.trials and not self._are_labels
            else max(max(self.rows), default=0)
        )
        self.size = self._whole(s.size) or next(iter(lists), widest)
        if not 1 < self.size <= MOST_OUTCOMES or set(lists) - {self.size}:
            raise InputError(
                f"there must be 2 to {MOST_OUTCOMES} outcomes, and a value of the prior for each: "
                f"set {s.size}"
            )
        self.vectors = [self._as_counts(row, place) for place, row in enumerate(self.rows, 1)]
        self.counts = [sum(column) for column in zip(*self.vectors, strict=True)]
        self.values: dict[Any, Any] = {work.size.name: self.counts}
        self.concentration = self._concentration()

    def _whole(self, term: Term | None) -> int | None:
        value = self.settings.get(term, [term])[0] if term else ONE
        if term in self.settings and (whole_number(value) or 0) < 1:
            raise InputError(f"{term} must be a positive whole number, but is {value}")
        return whole_number(value)

    def _rows(self, observed: Any) -> list[list[int]]:
        rows = rows_of(observed, "the data")
        flat = [each for row in rows for each in row]
        if bad := [
            each for each in flat if whole_number(each) is None or str(each).startswith("-")
        ]:
            raise InputError(
                f"the observation {bad[0]} is outside the support: it must be a whole number, and "
                "not negative"
            )
        numbers = [[whole_number(each) or 0 for each in row] for row in rows]
        is_one_hot = self.shares.trials == ONE and 0 in numbers[0]
        self._are_labels = self.shares.trials in (None, ONE) and not is_one_hot
        return [[each] for row in numbers for each in row] if self._are_labels else numbers

    def _as_counts(self, row: list[int], place: int) -> list[int]:
        if self._are_labels:
            if not 1 <= row[0] <= self.size:
                raise InputError(
                    f"observation {place}, {row[0]}, is outside the support 1, …, {self.size}"
                )
            return [int(row[0] == k) for k in range(1, self.size + 1)]
        trials = self._whole(self.shares.trials) or sum(self.rows[0])
        if len(row) != self.size or sum(row) != trials or not trials:
            raise InputError(
                f"observation {place} is outside the support: it needs {self.size} counts that add "
                f"up to {trials or 'more than 0'}"
            )
        return row

    def _concentration(self) -> list[Fraction] | None:
        s = self.shares
        needed = {each for each in free_names(s.concentration) if each.text != s.index.name}
        if not s.prior or any(Symbol(each.text) not in self.settings for each in needed):
            return None
        values: dict[Any, Any] = {}
        for each in needed:
            numbers = list(map(numeric.evaluate, self.settings[Symbol(each.text)]))
            if len(numbers) > 1 and not each.arity:
                raise InputError(f"{each.text} is a single number in the prior")
            values[each.text] = (numbers * self.size)[: self.size] if each.arity else numbers[0]
        found = [
            numeric.evaluate(s.concentration, {**values, s.index: k + 1}) for k in range(self.size)
        ]
        if min(found) <= 0:
            raise InputError(f"the prior needs every {s.concentration} > 0")
        return found

    @property
    def updated(self) -> list[Fraction]:
        return [a + n for a, n in zip(self.concentration or (), self.counts, strict=False)]

    def answer(self, quantity: str) -> Answer:
        if quantity == "mle":
            return _shares(self.counts)
        if self.concentration is None:
            return Answer(note=f"A number needs a value for ${self.shares.concentration}$.")
        if quantity == "map":
            if min(self.updated) < 1 or max(self.updated) == 1:
                return Answer(
                    note=(
                        f"The formula needs every ${self.work.updated} > 1$, which is false here, "
                        "so it gives no mode."
                    ),
                    formula_applies=False,
                )
            return _shares([each - 1 for each in self.updated])
        if quantity == "posterior_mean" or (
            quantity == "predictive" and self.shares.trials is None
        ):
            return _shares(self.updated)
        if quantity == "evidence":
            orders = sum(
                math.lgamma(sum(row) + 1) - sum(math.lgamma(x + 1) for x in row)
                for row in self.vectors
            )
            log_value = orders + _log_ratio(self.updated, self.concentration)
            return evidence_answer(log_value, math.exp(log_value), is_numerical=False)
        return Answer()

    def plot(self) -> Plot:
        shown = range(min(self.size, _MOST_PANELS))

        def draw(page: "Figure") -> None:
            t = np.linspace(0, 1, 402)[1:-1]
            for k, axes in zip(shown, page.subplots(1, len(shown), sharey=True), strict=True):
                exponents: dict[str, Any] = {"likelihood": [n + 1 for n in self.counts]}
                if self.concentration:
                    exponents = {
                        "prior": self.concentration,
                        **exponents,
                        "posterior": self.updated,
                    }
                for name, each in exponents.items():
                    rest = sum(each) - each[k] - (self.size - 1 if name == "likelihood" else 1)
                    logs = float(each[k] - 1) * np.log(t) + float(rest) * np.log1p(-t)
                    axes.plot(t, np.exp(logs - logs.max()), STYLES[name], color="black", label=name)
                axes.set_xlabel(f"${Indexed(self.shares.name, (as_term(k + 1),))}$")
            page.axes[0].set_ylabel("relative height")
            page.legend(
                *axes.get_legend_handles_labels(),
                loc="outside upper center",
                ncols=3,
                frameon=False,
            )

        curves = (
            "The marginal prior, the profile likelihood and the marginal posterior"
            if self.concentration
            else "The profile likelihood"
        )
        which = (
            "each probability"
            if len(shown) == self.size
            else f"the first {len(shown)} probabilities"
        )
        return figure(
            draw,
            alt=f"{curves} of {which}.",
            caption=f"{curves} of {which}, scaled to a peak of 1.",
            size=(6.0, 2.4),
        )


def _shares(weights: list[Any]) -> Answer:
    note = "A weight is zero, so this is on the boundary, which the derivation does not cover."
    return Answer(
        tuple(float(Fraction(w) / sum(weights)) for w in weights),
        note=note * (0 in weights),
        formula_applies=0 not in weights,
    )


def _log_ratio(above: list[Fraction], below: list[Fraction]) -> float:
    """Of two Beta functions, whose logs under a strong prior agree in all the digits of a float."""

    def log_beta(values: list[Fraction]) -> Any:
        exact = (mp.mpf(each.numerator) / each.denominator for each in (*values, sum(values)))
        *parts, whole = map(mp.loggamma, exact)
        return mp.fsum(parts) - whole

    with mp.workdps(60):
        return float(log_beta(above) - log_beta(below))
