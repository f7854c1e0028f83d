"""The results with the numbers put in, as a derivation: the substitution, then the arithmetic."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from derivekit.authoring.data import Data, lookup
from derivekit.authoring.evaluation import as_decimal
from derivekit.authoring.known import Known
from derivekit.authoring.writer import Writer
from derivekit.solving.deriving.sections import Formula, Section, listed
from derivekit.solving.numbers.sample import Sample
from derivekit_verify import numeric
from derivekit_verify.binding import free_names
from derivekit_verify.claims import Definition
from derivekit_verify.definitions import define
from derivekit_verify.terms import And, Function, Indexed, Neg, Number, Term, as_term

LONGEST_SAMPLE = 10
_LONGEST_FRACTION = 8
_SMALLEST_DECIMAL = 1e-6


def with_numbers(sample: Sample, formulas: Sequence[Formula], premises: Sequence[Section]) -> Section | None:
    """None if the data and constants settle nothing."""
    names = sample.desk.names
    is_short = len(sample.columns[sample.model.data]) <= LONGEST_SAMPLE
    terms = {each.symbol: each.term for each in formulas if each.term and not sample.missing(each.term)}
    labelled = [v for each in formulas for v in each.hyperparameters.values()]
    needed = [each for each in names.used_in(*terms.values(), *labelled) if not sample.missing(each)]
    if not (terms or needed):
        return None
    section = Section("numbers", "With the numbers", "", premises)

    def body(d: Writer) -> Any:
        page = _Arithmetic(d, sample)
        if is_short:
            page.look_up_data([*terms.values(), *(names.meanings[each] for each in needed)])
        rows = {**{each: names.meanings[each] for each in needed}, **terms}
        of_data = {} if is_short else {name: t for name, t in rows.items() if _reads_the_data(t)}
        given = [f"{k} = {v}" for k, v in sample.settings.items() if k not in sample.model.parameters + sample.model.observables]
        stated = [page.take_as_given(name, meaning) for name, meaning in of_data.items() if name in needed]
        d.say(f"Here {listed([*given, *stated])}.")
        for symbol, term in rows.items():
            if symbol not in of_data:
                page.work_out(symbol, term)
            elif symbol not in needed and (short := page.refolded(term)):
                page.work_out(symbol, short)

    section.write(body, ())
    return section


class _Arithmetic:
    def __init__(self, d: Writer, sample: Sample) -> None:
        self._d, self._sample = d, sample
        self._exact: dict[Term, Term] = {}
        self._closed: dict[Term, Term] = {}
        self._data: Data | None = None
        numbers = [*sample.settings.values(), *(v for c in sample.columns.values() for v in c)]
        self._has_decimals = any(isinstance(p, Number) and p.places for v in numbers for p in v.walk())
        for symbol, value in sample.settings.items():
            self._adopt(symbol, value, value)

    def _adopt(self, symbol: Term, meaning: Term, shown: Term | None) -> None:
        self._d.assume(Definition(symbol, meaning))
        self._closed[symbol] = _replaced(meaning, self._closed)
        if shown is not None:
            self._exact[symbol] = shown

    def look_up_data(self, terms: Iterable[Term]) -> None:
        """Let the checker read each `x_n` from the observations."""
        model = self._sample.model
        columns = {model.indexed(name): list(each) for name, each in self._sample.columns.items()}
        if any(isinstance(p, Indexed) and p not in columns for term in terms for p in term.walk()):
            columns = {name: sorted(each, key=numeric.evaluate) for name, each in columns.items()}
        self._data = Data(Known(And(tuple(map(model.summed, self._sample.columns))), ()), columns)
        for name, values in columns.items():
            self._d.assume(define(name, lookup(values, (model.index,))))

    def take_as_given(self, name: Term, meaning: Term) -> str:
        """A statistic of a long sample is stated, not added up on the page."""
        value = self._sample.value(meaning)
        decimal = as_term(Decimal(f"{value:.13g}"))
        is_exact = float(f"{value:.8g}") == float(f"{value:.13g}")
        self._adopt(name, decimal, decimal if is_exact else None)
        return f"{name} = {decimal}" if is_exact else rf"{name} \approx {as_decimal(value, None)}"

    def refolded(self, term: Term) -> Term | None:
        short = _replaced(term, {v: k for k, v in self._sample.desk.names.meanings.items() if k in self._closed})
        return None if _reads_the_data(short) else short

    def work_out(self, symbol: Term, term: Term) -> None:
        names = self._sample.desk.names.meanings
        folded = _replaced(term, {v: k for k, v in names.items() if k in self._closed and _reads_the_data(v)})
        spelt = self._data.spelt_out(folded) if self._data else folded
        filled = _replaced(spelt, self._exact)
        value = numeric.evaluate(closed := _replaced(spelt, self._closed))
        self._d.assume(Definition(symbol, term))
        self._closed[symbol] = closed
        c = self._d.calc(symbol)
        c.equals(filled)
        if isinstance(value, Fraction):
            self._closed[symbol] = as_term(value)
            if (exact := self._as_written(value)) is not None:
                self._exact[symbol] = exact
                if exact != filled:
                    c.equals(exact)
                if _is_literal(exact) or symbol in names:
                    return
        if 0 < abs(value) < _SMALLEST_DECIMAL:
            log = Function("log", (abs(symbol) if value < 0 else symbol,))
            self._d.calc(log).approximately(as_decimal(numeric.evaluate(_replaced(log, self._closed)), 2))
        else:
            c.approximately(as_decimal(value, None))

    def _as_written(self, value: Fraction) -> Term | None:
        """A short decimal if the data have decimals, or else a short fraction, if there is one."""
        places = next((n for n in range(6) if (value * 10**n).denominator == 1), None)
        if places and self._has_decimals:
            return as_decimal(value, places)
        is_short = places == 0 or abs(value.numerator) * value.denominator < 10**_LONGEST_FRACTION
        return as_term(value) if is_short and abs(value) < 10**15 else None


def _replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    return values[term] if term in values else term.map(lambda each: _replaced(each, values))


def _reads_the_data(term: Term) -> bool:
    return any(name.arity for name in free_names(term))


def _is_literal(term: Term) -> bool:
    return isinstance(term.term if isinstance(term, Neg) else term, Number)
