"""Whether one small edit would make a failed step hold, which is the mark of a slip."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derivekit_verify.core.binding import free_names, name_of
from derivekit_verify.core.terms import (
    Apply,
    Binder,
    Defined,
    Function,
    Indexed,
    Relation,
    Symbol,
    Term,
)
from derivekit_verify.latex.assumptions import free_subscripts
from derivekit_verify.notes.context import Context
from derivekit_verify.notes.goals import Goal, NoReading, Reading
from derivekit_verify.notes.readings import finite
from derivekit_verify.notes.slips import Swaps, drops_a_summand, edits, sole_difference
from derivekit_verify.notes.trials import assumptions, cost, glance, has_loose_name

_ALLOWANCE = 80
_WARY_ALLOWANCE = 24
# Any two sides as short as this are one edit apart.
_SHORT = 14
_LONG = 120
_FEW = 4
# The names that a reading gives to a whole call, such as p(x), or to the size of a range.
_MADE_UP = re.compile(r"\(|^n_\{")


def letters_in(term: Term) -> list[Symbol | Indexed]:
    return list(dict.fromkeys(part for part in term.walk() if isinstance(part, Symbol | Indexed)))


def is_mentioned(name: Symbol | Indexed, context: Context) -> bool:
    if context.says(rf"\$ ?{re.escape(str(name))} ?\$") or name.name.startswith((r"\hat", r"\bar")):
        return True
    others = (term for each in context.section[1:] for term in each.terms)
    return any(name_of(name) in free_names(term) or name in term.walk() for term in others)


def is_slip(
    reading: Reading, context: Context, has_no_value: bool = False, is_wary: bool = False
) -> bool:
    """`is_wary` is for a step that may well be right: it tries fewer and more telling edits."""
    goal = reading.goal
    if goal.op != "=":
        return False
    if _is_miscopied(reading):
        return True
    is_dear = has_no_value or bool(reading.world)
    allowance = (_WARY_ALLOWANCE if is_wary else _ALLOWANCE) // cost(reading)
    allowance //= (2 if is_wary else 3) if is_dear else 1
    allowance //= 1 + len(goal.parts) // _LONG if is_wary else 1
    bare = replace(reading, goal=replace(goal, premise=()))
    assumed = [each for each in assumptions(bare, context) if not isinstance(each, Defined)]
    for mended in _mended(reading, context, allowance, is_wary):
        premise = [Relation("=", *mended.premise)] if goal.premise else []
        with suppress(NoReading):
            claim = Relation("=", mended.left, mended.right)
            if glance(
                finite(mended, context, "any").claim if reading.world else claim,
                (*assumed, *premise),
            ):
                return True
    return False


def _is_miscopied(reading: Reading) -> bool:
    """Whether two long sides in the same letters are the same but for one small, plain spot."""
    goal = reading.goal
    if reading.doubt or goal.premise or free_names(goal.left) != free_names(goal.right):
        return False
    spot = [part for each in sole_difference(goal.left, goal.right) for part in each.walk()]
    is_plain = not any(isinstance(part, Apply | Binder) for part in spot)
    return is_plain and len(goal.parts) >= max(2 * _SHORT, 4 * len(spot))


def _values(term: Term) -> set[str]:
    """The small letters that are free in a term."""
    return {
        each.name
        for each in letters_in(term)
        if each.name.lstrip("\\")[0].islower() and name_of(each) in free_names(term)
    }


def _ranked(rank: int, terms: Sequence[Term]) -> list[tuple[int, Term]]:
    return [(rank, each) for each in terms]


def _swaps(goal: Goal, context: Context, is_wary: bool) -> Swaps:
    """What each letter may be a slip for. A name that the notes explain may be meant."""
    here = goal.left + goal.right
    one, other = (here, goal.premise[0] + goal.premise[1]) if goal.premise else goal.terms
    mine, theirs = free_names(one), free_names(other)
    letters = [
        e
        for e in letters_in(one + other)
        if name_of(e) in mine | theirs and not _MADE_UP.search(e.name)
    ]
    bound = list(dict.fromkeys(p.variable for p in goal.parts if isinstance(p, Binder)))
    missing = theirs - mine if goal.premise else mine - theirs
    lost = [e for e in letters if name_of(e) in missing and not e.name.startswith(r"\hat")]
    subscripts = set[Term](free_subscripts(here))
    swaps: dict[Term, list[tuple[int, Term]]] = {each: _ranked(1, bound) for each in bound}
    rank = 1 if len(letters) <= _FEW and not is_wary else 3
    anything = _ranked(rank, [*letters, *bound]) if len(goal.parts) < _LONG else []
    for letter in letters:
        if name_of(letter) in mine & theirs:
            swaps[letter] = [*_ranked(0, lost), *anything]
        elif letter in subscripts or letter in bound:
            swaps[letter] = _ranked(-1, [*bound, *(e for e in letters if e in subscripts)])
        elif not is_mentioned(letter, context):
            swaps[letter] = _ranked(-1, [*letters, *bound])
        elif rank == 1:
            swaps[letter] = anything
    return swaps


def _mended(reading: Reading, context: Context, allowance: int, is_wary: bool) -> Iterator[Goal]:
    """The goal with one term edited: mostly the right side, where new slips are made."""
    goal = reading.goal
    unlinked = free_names(goal.left) ^ free_names(goal.right)
    missing = unlinked & free_names(goal.left)
    lost: list[Term] = []
    if not is_wary:
        lost += [each for each in letters_in(goal.left) if name_of(each) in missing]
        kept = set(goal.right.walk())
        calls = [p for p in goal.left.walk() if isinstance(p, Function) and p not in kept]
        lost += [factor for each in calls[:2] for factor in (each, 1 / each)]
    swaps = _swaps(goal, context, is_wary)

    def is_plausible(edited: Goal) -> bool:
        if edited.premise:
            return not (is_wary and {edited.left, edited.right} == set(edited.premise))
        if edited.left == edited.right:
            return len(goal.parts) >= _SHORT
        if reading.world:
            return not is_wary or _values(edited.right) <= _values(edited.left)
        return free_names(edited.left) ^ free_names(edited.right) <= unlinked and (
            not has_loose_name(replace(reading, goal=edited), context)
        )

    places = (1, 0, *range(2, len(goal.terms)))
    for place in places[: 1 if reading.world else 2] if is_wary else places:
        term, before, after = goal.terms[place], goal.terms[:place], goal.terms[place + 1 :]
        others = frozenset(part for each in (*before, *after) for part in each.walk())
        edited = edits(term, others, swaps, lost, is_wary)
        if place == 0:
            # A term that the right side lacks may vanish for a reason that the prose gives.
            edited = (each for each in edited if not drops_a_summand(term, each))
        sides = ((*before, each, *after) for each in islice(edited, 4 * allowance))
        options = (replace(goal, left=a, right=b, premise=tuple(rest)) for a, b, *rest in sides)
        yield from islice(filter(is_plausible, options), allowance // (1 if place == 1 else 3))
