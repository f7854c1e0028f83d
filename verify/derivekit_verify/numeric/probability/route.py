"""The numeric route's answers, for a problem that may speak of random variables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from derivekit_verify.core.binding import free_names, is_reflexive
from derivekit_verify.core.declarations import is_declaration
from derivekit_verify.core.inference import key_of
from derivekit_verify.core.probability import (
    Density,
    Probability,
    Random,
    has_quantity,
)
from derivekit_verify.core.terms import Defined, Relation, Term
from derivekit_verify.dependence import reach
from derivekit_verify.numeric import evaluation
from derivekit_verify.numeric.effort import EvaluationError, OutOfReach
from derivekit_verify.numeric.judging import sampling, scrutiny
from derivekit_verify.numeric.judging.comparison import QUICK, Depth, Failure, Outcome, Result
from derivekit_verify.numeric.judging.refining import Found, closest_call, simplest
from derivekit_verify.numeric.judging.reporting import counterexample
from derivekit_verify.numeric.judging.sampling import FAILURES, Evidence
from derivekit_verify.numeric.judging.search import POINT_WORK, WORK, Search
from derivekit_verify.numeric.probability import plans
from derivekit_verify.numeric.probability.grounding import Grounder, Unfixed, randoms
from derivekit_verify.numeric.probability.instances import Ground, Instance, instance
from derivekit_verify.numeric.probability.plans import Plan
from derivekit_verify.numeric.probability.showing import in_authors_terms
from derivekit_verify.numeric.sampler.drawing import Style
from derivekit_verify.numeric.sampler.points import Point
from derivekit_verify.probability.model import model_of, parents
from derivekit_verify.problem import Problem
from derivekit_verify.verdicts import Counterexample, Held, Unknown, Unseen

STYLES = (
    Style("generic", 2, full=True),
    Style("round", 1, full=True),
    Style("generic", 3, full=True, signs="positive"),
    Style("edge", 1, share=0.5),
)
MISLEADING = (
    "it fails for a small table, which may not be a law that is meant: give the law with \\sim"
)


def scalar_part(problem: Problem) -> Problem | None:
    """The problem without its declarations, if the claim has no need of them."""
    kept = [each for each in problem.assumptions if not is_declaration(each)]
    if len(kept) == len(problem.assumptions):
        return problem
    if has_quantity(problem.claim):
        return None
    plain = Problem(problem.claim, tuple(each for each in kept if not has_quantity(each)))
    is_all = len(plain.assumptions) == len(kept)
    return plain if is_all or isinstance(sampling.sample(plain), Held) else None


def sample(problem: Problem) -> Evidence:
    """Try the claim at points that the assumptions allow. Seeded, and bounded in work."""
    return sampling.sample(plain) if (plain := scalar_part(problem)) else _sampled(problem)


def glance(problem: Problem) -> bool | None:
    """Whether the claim holds at a few points, or None. It is a hint, and never a verdict."""
    if plain := scalar_part(problem):
        return sampling.glance(plain)
    return None if isinstance(found := _sampled(problem), Unknown) else isinstance(found, Held)


def scrutinise(problem: Problem) -> Counterexample | tuple[Unseen, ...]:
    """What the samples leave unseen, or a counterexample that a closer look shows."""
    return scrutiny.scrutinise(plain) if (plain := scalar_part(problem)) else _scrutinised(problem)


def evaluate(
    term: Term, values: Mapping[Any, Any] | None = None, declarations: Sequence[Term] = ()
) -> Any:
    """As `evaluation.evaluate`. A posed term may hold quantities that the declarations fix."""
    if has_quantity(term):
        given = evaluation.given_values(values or {})
        problem = Problem(Defined(term), tuple(filter(is_declaration, declarations)))
        sizes: dict[str, int] = {}
        while True:
            try:
                ground = Ground(problem, Grounder(model_of(problem.assumptions), sizes, 2))
                found = Instance(ground, Plan(0, 2), prefers_moments=True)
                break
            except Unfixed as needed:
                sizes[needed.name] = int(given[needed.name])
        if reason := _what_is_open(found):
            raise OutOfReach(reason)
        term = found.problem.claim.children[0]
    return evaluation.evaluate(term, values)


class _Search(Search):
    """A point at which something impossible is given is no counterexample."""

    def __init__(self, found: Instance, work: float) -> None:
        super().__init__(found.problem, work)
        self.instance = found

    def attempt(self, point: Point, depth: Depth = QUICK, work: float = POINT_WORK) -> Outcome:
        outcome = super().attempt(point, depth, work)
        is_vacuous = isinstance(outcome, Failure) and _may_be_vacuous(self.instance, outcome)
        return Result.SKIPPED if is_vacuous else outcome


def _may_be_vacuous(found: Instance, failure: Failure | Counterexample) -> bool:
    claim = found.ground.claim
    sides = claim.children if isinstance(claim, Relation) else (claim, claim)
    is_risky = found.has_zeros or any(
        q.given or isinstance(q, Density | Probability) for q in found.ground.quantities
    )
    texts = zip(sides, (failure.left, failure.right), strict=True)
    return is_risky and any("undefined" in text and has_quantity(side) for side, text in texts)


def _tried(problem: Problem, plan: Plan, work: float = 0) -> Counterexample | int:
    """A counterexample, or how many points held: of a few, or of as many as the work allows."""
    found = instance(problem, plan)
    search = _Search(found, work + WORK / 2)
    if not any(map(free_names, (found.problem.claim, *found.problem.assumptions))):
        evidence = sampling.sample(found.problem)
        if isinstance(evidence, Unknown):
            raise OutOfReach(evidence.reason)
        if isinstance(evidence, Held) or _may_be_vacuous(found, evidence):
            return int(isinstance(evidence, Held))
        return in_authors_terms(evidence, found, search.space.draw(STYLES[0]))
    failure = _first_failure(search, work)
    if failure is None:
        if not (held := search.tally.held) and (
            doubts := [*search.tally.doubts, *search.tally.too_large]
        ):
            raise doubts[0]
        return (
            len(held) * any(map(search.is_allowed, held if search.space.remote else ()))
            if search.space.remote
            else len(held)
        )
    if found.may_mislead:
        if plan.is_smooth or instance(problem, plan._replace(is_smooth=True)).may_mislead:
            raise _Misleading(MISLEADING)
        return _tried(problem, plan._replace(is_smooth=True), work)
    failure = simplest(search, failure, QUICK)
    shown = counterexample(search, failure)
    if reason := sampling.misleading(search.claim, shown):
        raise _Misleading(reason)
    return in_authors_terms(shown, found, failure[0])


class _Misleading(EvaluationError):
    pass


def _first_failure(search: Search, work: float) -> Found | None:
    start = search.effort.work
    for style in STYLES:
        if search.tally.held and start - search.effort.work > 15_000:
            break
        if found := search.try_style(style, attempts=3):
            return found
    if not work or not search.tally.held:
        return None
    search.effort.work = POINT_WORK + work
    return search.first_failure() or closest_call(search) or sampling.deep_failure(search)


def _distinct(problem: Problem, listed: Sequence[Plan], errors: list[Exception]) -> Iterator[Plan]:
    seen = set()
    for plan in listed:
        try:
            found = instance(problem, plan)
        except FAILURES as error:
            errors.append(error)
            continue
        if found.problem not in seen:
            seen.add(found.problem)
            yield plan
        if not found.is_invented and not found.ground.grounder.sizes:
            return


def _simplest(problem: Problem, found: Counterexample) -> Counterexample:
    first = next(_distinct(problem, plans.LIGHT, []), None)
    if (
        first
        and not instance(problem, first).is_invented
        and not instance(problem, first).ground.grounder.sizes
    ):
        return found
    for plan in _distinct(problem, plans.SIMPLEST, []):
        with suppress(*FAILURES):
            if isinstance(simpler := _tried(problem, plan), Counterexample):
                return min(simpler, found, key=lambda each: len(str(each)))
    return found


@lru_cache(maxsize=128)
def _sampled(problem: Problem) -> Evidence:
    errors: list[Exception] = []
    counts = []
    for plan in _distinct(problem, plans.LIGHT, errors):
        try:
            if isinstance(found := _tried(problem, plan), Counterexample):
                return _simplest(problem, found)
        except _Misleading as error:
            return Unknown(str(error))
        except FAILURES as error:
            errors.append(error)
            continue
        counts += [found] * bool(found)
        if len(counts) == 2:
            break
    if counts:
        return Held("at every sampled point, by summing or integrating over the joint law")
    if errors:
        return Unknown(f"it could not be evaluated, as {errors[0]}")
    return Unknown("no law was found that satisfies the assumptions and gives both sides a value")


@lru_cache(maxsize=128)
def _scrutinised(problem: Problem) -> Counterexample | tuple[Unseen, ...]:
    listed = list(_distinct(problem, plans.THOROUGH, []))
    instances = [instance(problem, each) for each in listed]
    reason = next(filter(None, map(_what_is_open, instances)), "")
    if sizes := [str(name) for each in instances[:1] for name in each.ground.grounder.sizes]:
        reason = reason or f"only a few small values of {' and '.join(sizes)} were tried"
    if is_reflexive(problem.claim):
        return ()
    if len(instances) == 1 and not reason:
        scalar = instances[0].problem
        evidence = sampling.sample(scalar)
        found = scrutiny.scrutinise(scalar) if isinstance(evidence, Held) else evidence
        if isinstance(found, Counterexample) and _may_be_vacuous(instances[0], found):
            return (Unseen(f"what is given may be impossible {found}"),)
        return (Unseen(found.reason),) if isinstance(found, Unknown) else found
    for plan in listed:
        with suppress(*FAILURES):
            if isinstance(outcome := _tried(problem, plan, WORK / 2 / len(listed)), Counterexample):
                return _simplest(problem, outcome)
    return (Unseen(reason or "they could not be examined"),)


def _what_is_open(found: Instance) -> str:
    """Why the model does not fix the joint law that the quantities need, or ""."""
    ground, model = found.ground, found.ground.grounder.model
    families = [frozenset(map(key_of, (x.variable, *parents(x)))) for x in model.statements]

    def part(variable: Random) -> object:
        stated = model.statement(variable)
        if stated is None or stated.independently == "all":
            return None
        is_lone = not stated.independently and stated.variable == variable
        return (
            variable
            if is_lone and variable.indices
            else frozenset(reach({key_of(variable)}, families))
        )

    for quantity in ground.quantities:
        parts: dict[object, set[Random]] = {}
        for each in randoms(quantity):
            parts.setdefault(part(each), set()).add(each)
        groups = [each for key, each in parts.items() if key is not None]
        for place, one in enumerate(groups[:-1]):
            rest = set().union(*groups[place + 1 :])
            if not any(each.separates(one, rest) for each in ground.declared):
                x, y = (min(each, key=str) for each in (one, rest))
                advice = "that they are iid" if x.name == y.name else rf"{x} \perp {y}"
                return f"only with {x} and {y} independent: if they are, assume {advice}"
    return "only a few of the possible laws were tried" if found.is_invented else ""
