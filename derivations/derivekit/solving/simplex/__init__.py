"""Solving a model whose parameter is a vector of probabilities: categorical or multinomial."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from derivekit.authoring.tables import lookup
from derivekit.authoring.writer import Writer
from derivekit.errors import InputError
from derivekit.notation.tidy import tidy
from derivekit.solving.deriving.sections import Formula, Section, assume_as_stated, listed
from derivekit.solving.numbers.answers import Answer
from derivekit.solving.simplex.dirichlet import bayesian_sections
from derivekit.solving.simplex.estimate import estimate, likelihood
from derivekit.solving.simplex.notation import Notation
from derivekit.solving.simplex.statement import is_on_a_simplex, read_shares, written_out
from derivekit.solving.simplex.tally import Tally
from derivekit.solving.solution import TITLES, Result, Solution, Verdicts
from derivekit.solving.stating.statement import Statement
from derivekit.solving.wording import data_question, title_of
from derivekit_verify.core.binding import free_names, substitute
from derivekit_verify.core.claims import Definition
from derivekit_verify.core.definitions import define, unfold
from derivekit_verify.core.terms import ONE, Apply, Symbol, Vector, as_term

__all__ = ["is_on_a_simplex", "solve_on_a_simplex"]

_MOST_ROWS = 6


def solve_on_a_simplex(given: Statement, observed: Any, values: Mapping[Any, Any]) -> Solution:
    work = Notation(shares := read_shares(given))
    if isinstance(observed, Mapping):
        raise InputError("give the observations as one list, or as rows of counts")
    tally = None if observed is None else Tally(work, observed, values)
    first, verdicts = likelihood(work), Verdicts()
    sections = [
        first,
        estimate(work, first),
        *(bayesian_sections(work, first) if shares.prior else ()),
    ]
    results = [
        _result(work, formula if verdicts.hold(section) else formula.withheld(), tally)
        for section in sections
        for formula in section.formulas
    ]
    asked = ""
    if tally:
        sections.append(_with_numbers(work, tally, results))
        rows = [_tuple(row) if len(row) > 1 else row[0] for row in tally.rows]
        settings = {k: _tuple(v) if len(v) > 1 else v[0] for k, v in tally.settings.items()}
        asked = data_question({Symbol(shares.data): rows}, settings)
    return Solution(
        tuple(results),
        verdicts.findings,
        (),
        title_of(shares.title, shares.prior is not None),
        _statement(work),
        [each for each in sections if verdicts.hold(each)],
        asked,
        lambda: tally.plot() if tally else None,
        work.standing,
    )


def _tuple(values: Any) -> str:
    return f"({', '.join(map(str, values))})"


def _result(work: Notation, formula: Formula, tally: Tally | None) -> Result:
    s, term = work.shares, formula.term
    answer = tally.answer(formula.quantity) if tally and term else Answer()
    meanings = [work.updating, work.counting]
    meanings += [Definition(work.total, tidy(work.size * (s.trials or ONE)))] * (
        work.total != work.size
    )
    whole, names = term and written_out(term, s), {}
    for each in meanings:
        if whole and (longer := unfold(whole, [each])) != whole:
            whole, names[each.head] = longer, each.body
    updated = tuple(map(float, tally.updated)) if tally else ()
    return Result(
        formula.quantity,
        s.spelling,
        formula.symbol,
        whole and tidy(whole),
        term,
        dict(reversed(names.items())),
        formula.stated,
        family=formula.family or None,
        hyperparameters={
            label: (each, updated or None) for label, each in formula.hyperparameters.items()
        },
        value=answer.value,
        log_value=answer.log_value,
        caveat=formula.note,
        remark=answer.note,
    )


def _with_numbers(work: Notation, tally: Tally, results: list[Result]) -> Section:
    section = Section("numbers", "With the numbers", "")
    numbers = {work.counts: tally.counts, work.updated: tally.updated}
    sizes = {work.shares.size: tally.size, work.total: sum(tally.counts)}
    weights: dict[str, list[Any]] = {
        "mle": tally.counts,
        "map": [a - 1 for a in tally.updated],
        "posterior_mean": tally.updated,
    }

    def body(d: Writer) -> tuple[()]:
        text = (
            f"There are ${tally.size}$ outcomes, and the counts ${work.counts}$ are "
            f"{_each(tally.counts)}."
        )
        d.say(text + f" So the ${work.updated}$ are {_each(tally.updated)}." * bool(tally.updated))
        assume_as_stated(
            d,
            *(define(name, lookup(each, (work.k,))) for name, each in numbers.items() if each),
            *(Definition(name, as_term(each)) for name, each in sizes.items() if free_names(name)),
        )
        for result in results:
            if not (result.quantity in weights and result.value and result.short):
                continue
            top, bottom = weights[result.quantity], as_term(sum(weights[result.quantity]))
            d.say(f"{TITLES[result.quantity]}: divide {_each(top)} by their total, ${bottom}$.")
            for k, weight in enumerate(top if tally.size <= _MOST_ROWS else (), 1):
                symbol, term = (
                    substitute(t, {work.k: as_term(k)}) for t in (result.symbol, result.short)
                )
                assume_as_stated(d, Definition(symbol, term))
                d.calc(symbol).equals(as_term(Fraction(weight) / sum(top)))
        return ()

    section.write(body, ())
    return section


def _each(numbers: Any) -> str:
    return listed(map(as_term, numbers))


def _statement(work: Notation) -> str:
    s = work.shares
    x = Symbol(s.data) if s.trials is None else Vector(s.data)
    first, last = (substitute(s.theta, {work.k: end}) for end in (ONE, s.size))
    kind = (
        f"outcomes from $1$ to ${s.size}$"
        if s.trials is None
        else f"vectors of ${s.size}$ counts that add up to ${s.trials}$"
    )
    text = (
        f"Let ${x}_1, \\dots, {x}_{work.size}$ be independent {kind}, with the probability function"
        f"\n\n$${Apply(work.letter, (x,), (work.vector,))} = {s.density}.$$\n\n"
        f"The unknown probabilities ${first}, \\dots, {last}$ are positive and add up to one."
    )
    if s.prior:
        text += (
            f" Write ${work.data}$ for the data. The prior is\n\n$${work.prior_name} = {s.prior}.$$"
        )
        text += f"\n\nHere ${work.beta}$." * (written_out(s.prior, s) != s.prior)
    return text
