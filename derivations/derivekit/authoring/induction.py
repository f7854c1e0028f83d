"""Proof by induction: a calculation for the first case, and one from each case to the next."""

from derivekit.authoring.chains import Calculation
from derivekit.authoring.known import Known
from derivekit.authoring.page import Page, line_for, unique
from derivekit.errors import InputError, caller
from derivekit.notation.tidy import tidy
from derivekit_verify.core.binding import substitute
from derivekit_verify.core.terms import OO, IntegerIn, Relation, Symbol, Term
from derivekit_verify.proofs import Cite, Induction, Lemma

_ENOUGH_FOR = {"<=": ["<=", "<", "="], ">=": [">=", ">", "="]}


class InductionProof:
    def __init__(self, page: Page, statement: Relation, variable: Symbol, start: Term) -> None:
        self._page = page
        page.open_inductions[self] = caller()
        self._statement = statement
        self._variable = variable
        self._start = start
        self._base: Calculation | None = None
        self._step: Calculation | None = None
        self._reached = IntegerIn(variable, start, OO)
        self.hypothesis = Known(statement, (statement, self._reached), is_premise=True, page=page)

    def base(self) -> Calculation:
        """A calculation that starts from the left side in the first case."""
        self._base = self._from(self._start, ())
        return self._base

    def step(self) -> Calculation:
        """A calculation from the left side in the next case, which may use `hypothesis`."""
        self._page.remark(f"The induction hypothesis is ${self._statement}$.", self._statement)
        self._page.shown.add(self._statement)
        self._step = self._from(self._variable + 1, (self._reached,))
        return self._step

    def _from(self, value: Term, given: tuple[Term, ...]) -> Calculation:
        left = tidy(substitute(self._statement.left, {self._variable: value}))
        case = Known(self._statement, given, page=self._page)
        return Calculation(self._page, left, case, self._variable)

    def conclude(self, because: str = "", *, unchecked: bool = False) -> Known:
        """State the general case. Both calculations must have reached the right side."""
        if self._base is None or self._step is None:
            raise InputError("an induction needs its base() and its step() before conclude()")
        cases = [each.known for each in (self._base, self._step)]
        for case in cases:
            if case.statement.parts[0] not in _ENOUGH_FOR.get(
                self._statement.op, [self._statement.op]
            ):
                raise InputError(f"{case.statement} is not a case of {self._statement}")
        self._page.open_inductions.pop(self, None)
        move = Induction(self._variable, self._start, *(Cite(Lemma(k.theorem)) for k in cases))
        inherited = (h for k in cases for h in k.hypotheses if h not in self.hypothesis.hypotheses)
        vouched = unique(step for case in cases for step in case.vouched)
        context = Known(self._statement, unique(inherited), page=self._page, vouched=vouched)
        row = line_for(self._statement, because or f"by induction on ${self._variable}$")
        return self._page.claim(
            self, self._statement, row, after=context, moves=[move], unchecked=unchecked
        )
