"""A result put to numbers: the substitution is shown first, and then the arithmetic."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from derivekit.authoring.data import Data
from derivekit.authoring.derivation import Derivation
from derivekit.authoring.known import Known
from derivekit.authoring.page import Page, line_for
from derivekit.errors import InputError, Source
from derivekit.rules.rule import everywhere
from derivekit_verify.binding import free_names
from derivekit_verify.claims import Maximum
from derivekit_verify.terms import And, ForAll, Product, Relation, Sum, Term, as_term

_LONGEST_SUM_IN_PLACE = 6
_SIGNIFICANT_DIGITS = 4


class Evaluation(Derivation):
    """A derivation like any other, which also has the `value` that it arrives at."""

    # It applies a result, so it may use any fact, even one that the numbers happen to restate.
    _derives_its_result = False

    def __init__(
        self,
        result: Derivation,
        values: Mapping[Any, Any],
        source: Source,
        places: int | None = None,
    ) -> None:
        super().__init__(result.title, lambda _: None, f"{result.name}.at", source)
        self._result = result
        self._values = values
        self.places = places
        self._answers: list[Term] = []
        self._names: list[Term] = []
        self._is_several = False

    def rounded(self, places: int) -> "Evaluation":
        """The same working, ending in a decimal with this many places."""
        return Evaluation(self._result, self._values, self.source, places)

    @property
    def exact(self) -> Any:
        """The answer as a term, or a tuple of them when the result has several or a free index."""
        _ = self.working
        return tuple(self._answers) if self._is_several else self._answers[0]

    @property
    def statement(self) -> Term:
        _ = self.working
        found = tuple(Relation("=", *pair) for pair in zip(self._names, self._answers, strict=True))
        return And(found) if len(found) > 1 else found[0]

    @cached_property
    def value(self) -> Any:
        """The answer as a `Fraction`, or a `float` if it is irrational; or a tuple of them."""
        _ = self.working
        if left_over := sorted(name.text for each in self._answers for name in free_names(each)):
            raise InputError(f"there is no value until {left_over[0]} is given too", self.source)
        values = map(self._data.number, self._answers)
        numbers = tuple(each if isinstance(each, Fraction) else float(each) for each in values)
        return numbers if self._is_several else numbers[0]

    @cached_property
    def _data(self) -> Data:
        return Data(self._result.known, self._values)

    def _write(self, page: Page) -> list[Known]:
        general = list(self._equations(self._result.statement))
        equations = [each for equation in general for each in self._data.instances(equation)]
        self._is_several = len(general) > 1 or bool(self._data.free_indices(general[0]))
        for condition in self._data.open_conditions:
            page.context.assume(condition)
        found: dict[Term, Term] = {}
        results = []
        for equation in equations:
            self._answers.append(self._work_out(page, equation, found, is_answer=True))
            self._names.append(self._data.label(equation.left))
            if self._data.meaning(equation.left) != equation.left:
                found[equation.left] = self._answers[-1]
            assert page.latest is not None
            results.append(page.latest)
        return results

    def _equations(self, statement: Term) -> Iterator[Term]:
        match statement:
            case And(parts):
                yield from (equation for part in parts for equation in self._equations(part))
            case ForAll(body):
                yield from (replace(statement, body=each) for each in self._equations(body))
            case Relation("="):
                yield statement
            case Maximum(_, variables, values):
                for variable, value in zip(variables, values, strict=True):
                    meaning = self._data.meaning(value)
                    yield Relation("=", variable if meaning == value else value, meaning)
            case _:
                raise InputError(f"only an equation can be put to numbers, not {statement}")

    def _work_out(
        self, page: Page, equation: Relation, found: dict[Term, Term], *, is_answer: bool
    ) -> Term:
        """Write the rows for one quantity, after those for the named quantities in it."""
        data = self._data

        def quantity(part: Term) -> Term | None:
            is_long = isinstance(part, Sum | Product) and data.length(part) > _LONGEST_SUM_IN_PLACE
            if part is equation.right and data.meaning(part) == part:
                return None
            if part not in found and (is_long or data.meaning(part) != part) and data.fixes(part):
                named = Relation("=", part, data.meaning(part))
                found[part] = self._work_out(page, named, found, is_answer=False)
            return found.get(part)

        filled = data.spelt_out(equation.right, quantity)
        closed = data.put_into(equation.right.map(lambda part: everywhere(part, found.get)))
        stages = [Relation("=", filled, filled)]
        if not free_names(filled):
            value = data.number(closed)
            if isinstance(value, Fraction) and (exact := self._as_written(value)) != filled:
                stages.append(Relation("=", filled, exact))
            is_wanted = is_answer and (self.places is not None or not isinstance(value, Fraction))
            if is_wanted and (decimal := as_decimal(value, self.places)) != stages[-1].right:
                is_exact = isinstance(value, Fraction) and data.number(decimal) == value
                op: Any = "=" if is_exact else "~="
                stages.append(Relation(op, stages[-1].right, decimal))
        self._show(page, data.label(equation.left), closed, stages, is_answer)
        return next(each.right for each in reversed(stages) if each.op == "=")

    def _show(
        self, page: Page, name: Term, closed: Term, stages: list[Relation], is_answer: bool
    ) -> None:
        # The first row is checked against the general formula, with the data looked up in it.
        first = Relation("=", name, stages[0].right)
        is_first_answer = is_answer and not self._answers
        using = [self._result.known] if is_first_answer else []
        row = line_for(first, "substitute" if is_first_answer else "")
        page.claim(self, Relation("=", closed, first.right), row, using=using, shown_as=first)
        for stage in stages[1:]:
            page.claim(self, stage, replace(line_for(stage), left="", runs_on=True))

    def _as_written(self, value: Fraction) -> Term:
        """A decimal if the data are decimals and one is exact, and otherwise a fraction."""
        places = next((n for n in range(7) if (value * 10**n).denominator == 1), None)
        return as_decimal(value, places) if self._data.has_decimals and places else as_term(value)


def as_decimal(value: Any, places: int | None) -> Term:
    if places is None:
        size = Decimal(str(float(value))).adjusted() if value else 0
        places = max(1, _SIGNIFICANT_DIGITS - 1 - size)
    exact = value if isinstance(value, Fraction) else Fraction(str(value))
    # Halves round away from zero, as on paper.
    digits = int(abs(exact) * 10**places + Fraction(1, 2))
    return as_term(Decimal(f"{'-' * (exact < 0)}{digits}e-{places}"))
