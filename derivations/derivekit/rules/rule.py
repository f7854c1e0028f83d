"""What a rule is, and how it is applied."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from derivekit.errors import InputError
from derivekit.notation.abbreviations import Abbreviations
from derivekit.notation.tidy import tidy
from derivekit_verify.core.binding import canonical
from derivekit_verify.core.claims import Definition
from derivekit_verify.core.terms import Operand, Term
from derivekit_verify.probability.statements import Statements

Change = Callable[[Term], Term | None]


class Context(Protocol):
    """What a rule may ask of the derivation that it is applied in."""

    definitions: list[Definition]
    abbreviations: Abbreviations

    def adopt(self, value: Any, *, written_by_author: bool = True) -> Term: ...

    def definition_of(self, term: Term) -> Definition | None: ...

    def bearing_on(self, *terms: Term) -> tuple[Term, ...]: ...

    def can_define(self, definition: Definition) -> bool: ...

    def statements(self) -> Statements: ...

    def shows(self, claim: Term) -> bool: ...

    def assume(self, assumption: Term) -> None: ...


@dataclass(frozen=True)
class Outcome:
    """The next line and its reason, with what the checker needs to follow the step.

    `using` are the results that `cite` relied on. Other rules only pass them along.
    """

    term: Term
    reason: str
    moves: tuple[Term, ...] = ()
    using: tuple[Any, ...] = ()
    relation: Literal["=", "<=", ">="] = "="
    proportional_in: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Rule:
    """`apply` gives None where the rule finds nothing to do; `needs` says what it looks for."""

    name: str
    needs: str
    apply: Callable[[Term, Context], Outcome | None]


def rule(change: Callable[[Term], Any], because: str) -> Rule:
    """A rule of your own: a function from a line to the next, as a term, LaTeX or SymPy."""

    def apply(term: Term, context: Context) -> Outcome | None:
        return None if (new := change(term)) is None else Outcome(context.adopt(new), because)

    return Rule(getattr(change, "__name__", "the rule"), "a line that it changes", apply)


def rewriting(name: str, needs: str, reason: str, change: Change) -> Rule:
    """A rule that changes each outermost part to which `change` applies."""
    return Rule(name, needs, lambda term, _: outcome(term, everywhere(term, change), reason))


def outcome(old: Term, new: Term, reason: str, moves: Sequence[Term] = ()) -> Outcome | None:
    return None if new == old else Outcome(tidy(new), reason, tuple(moves))


def everywhere(term: Term, change: Change) -> Term:
    changed = change(term)
    if changed is None or changed == term:
        return term.map(lambda child: everywhere(child, change))
    return changed


def swap_in(term: Term, old: Term, new: Term) -> Term:
    """Replace a part, however its bound variables are spelt."""
    wanted = canonical(old)
    return everywhere(
        term, lambda part: new if type(part) is type(old) and canonical(part) == wanted else None
    )


def apply_in_turn(
    rules: Sequence[Rule], line: Term, context: Context, on: Operand | None
) -> Outcome:
    if not rules:
        raise InputError("by() needs a rule, such as expand_log()")
    part = line if on is None else context.adopt(on)
    if on is not None and canonical(part) not in map(canonical, line.walk()):
        raise InputError(f"{part} is not a part of the line {line}")
    whole = Outcome(part, "")
    for each in rules:
        if not isinstance(each, Rule):
            if callable(each) and hasattr(each, "__name__"):
                raise InputError(f"call the rule to make it: {each.__name__}(…)")
            raise InputError(f"{each} is not a rule: to state the next line, use equals or gives")
        if (step := each.apply(whole.term, context)) is None:
            raise InputError(f"{each.name} does not apply to {whole.term}: it needs {each.needs}")
        reason = "; ".join(dict.fromkeys(filter(None, (*whole.reason.split("; "), step.reason))))
        whole = Outcome(
            step.term,
            reason,
            whole.moves + step.moves,
            whole.using + step.using,
            whole.relation if step.relation == "=" else step.relation,
            whole.proportional_in or step.proportional_in,
        )
    new = whole.term if on is None else tidy(swap_in(line, part, whole.term))
    return replace(whole, term=context.adopt(new, written_by_author=False))
