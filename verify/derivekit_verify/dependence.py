"""What varies with what under a derivative, when the assumptions connect the variables.

A `Derivative` holds every other variable fixed. That is not what `dx/dy` means when `y = e^x`, nor
what `du/dx` means on its own, so such derivatives are first rewritten into ones where it is.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from derivekit_verify.binding import Name, SubstitutionError, depends_on, free_names, name_of
from derivekit_verify.claims import Definition
from derivekit_verify.terms import (
    And,
    Apply,
    At,
    Binder,
    Cases,
    Derivative,
    Indexed,
    Integral,
    Limit,
    Number,
    Product,
    Ranged,
    Relation,
    Sum,
    Symbol,
    Term,
)


@dataclass(frozen=True)
class Connections:
    """`write_out` unfolds every abbreviation in a term, except the one that it is told to keep."""

    equations: Sequence[Relation]
    write_out: Callable[[Term, Term | None], Term]

    def resolve(self, term: Term) -> Term:
        term = term.map(self.resolve)
        if not isinstance(term, Derivative):
            return term
        if isinstance(term.variable, Indexed):
            return replace(term, body=self._eliminated(term.body, term.variable))
        meaning = self.write_out(term.variable, None)
        return self._implicit(term) if meaning == term.variable else self._by_name(term, meaning)

    def _by_name(self, derivative: Derivative, meaning: Term) -> Term:
        """A derivative in an abbreviation: `∂L/∂z` where `z = wx`, or `dx/dy` where `y = e^x`."""
        name = derivative.variable
        assert isinstance(name, Symbol)
        body = self.write_out(derivative.body, name)
        shared = free_names(body) & free_names(meaning)
        if depends_on(body, name) or not shared:
            return At(replace(derivative, body=body), name, name)
        if len(shared) > 1 or min(shared).arity:
            raise SubstitutionError(f"in {derivative}, write the function in terms of {name}")
        through = Symbol(min(shared).text)
        for _ in range(derivative.order):
            body = Derivative(body, through) / Derivative(meaning, through)
        return body

    def _implicit(self, derivative: Derivative) -> Term:
        """`dy/dx` where `x² + y² = 1`."""
        x, body = derivative.variable, self.write_out(derivative.body, None)
        if depends_on(body, x) or (derivative.partial and not isinstance(body, Symbol)):
            return derivative
        ties = [(tie, y) for tie in self._mentioning(x) for y in free_names(tie) & free_names(body)]
        if not ties:
            return derivative
        (tie, name), *others = ties
        if others or name.arity or derivative.order > 1:
            raise SubstitutionError(f"in {derivative}, write the function in terms of {x}")
        zero, y = tie.left - tie.right, Symbol(name.text)
        return -(Derivative(body, y) * Derivative(zero, x) / Derivative(zero, y))

    def _mentioning(self, variable: Term) -> Iterator[Relation]:
        for equation in self.equations:
            written = self.write_out(equation, None)
            if isinstance(written, Relation) and depends_on(written, variable):
                yield written

    def _eliminated(self, body: Term, variable: Indexed) -> Term:
        """Under `∂/∂θ_j`, `θ_K = 1 - Σ θ_k` is not a constraint but the meaning of `θ_K`."""
        for equation in self.equations:
            last = equation.left
            is_element = isinstance(last, Indexed) and name_of(last) == name_of(variable)
            if is_element and last != variable and depends_on(equation.right, last):
                assert isinstance(last, Indexed)
                body = _without(self.write_out(body, None), last, equation.right)
        return body

    def functions_in(self, claim: Term, others: Sequence[Term]) -> dict[Name, tuple[Term, ...]]:
        """The letters, like u in `du/dx`, that only a derivative shows to be functions."""
        derivatives = [
            p for term in (claim, *others) for p in term.walk() if isinstance(p, Derivative)
        ]
        varied = {name_of(each.variable) for each in derivatives}
        found: dict[Name, tuple[Term, ...]] = {}
        for each in derivatives:
            u, x = each.body, each.variable
            if not isinstance(u, Symbol | Indexed) or self.write_out(u, None) != u:
                continue
            connected = (self.write_out(x, None), *self._mentioning(x))
            if any(depends_on(term, u) for term in connected):
                continue
            if name_of(u) in varied:
                raise SubstitutionError(
                    f"{each} needs an assumption that gives {u} in terms of {x}"
                )
            found[name_of(u)] = tuple(dict.fromkeys((*found.get(name_of(u), ()), x)))
        return found

    def doubt_about(self, claim: Term, definitions: Sequence[Definition]) -> str:
        """Why a counterexample might be our misreading: `λ = np` under a limit in n."""
        for binder in (part for part in claim.walk() if isinstance(part, Integral | Limit)):
            bound = name_of(binder.variable)
            inside = free_names(binder.body) - {bound}
            for tie in (*self.equations, *definitions) if bound not in free_names(claim) else ():
                is_written_out = isinstance(tie, Definition) and (
                    not isinstance(tie.head, Symbol) or name_of(tie.head) in inside
                )
                shared = sorted(name.text for name in inside & free_names(tie))
                if shared and bound in free_names(tie) and not is_written_out:
                    return (
                        f"it fails if {shared[0]} is held fixed while {bound.text} varies, "
                        f"but {tie} connects them: write that as {shared[0]} = …"
                    )
        for total in (part for part in claim.walk() if isinstance(part, Sum | Product)):
            for each in definitions:
                is_inside = isinstance(each.head, Symbol) and depends_on(total.body, each.head)
                if is_inside and depends_on(each.body, total.variable):
                    index = total.variable
                    return (
                        f"it fails if {each.head} does not vary with {index}: give it a subscript"
                    )
        return ""


def doubt_about_functions(claim: Term, conditions: Sequence[Term]) -> str:
    """`f(x) ≥ 0` is assumed at x alone, though its author may well mean it everywhere."""
    used = {part for part in claim.walk() if isinstance(part, Apply)}
    bound = {part.variable for part in claim.walk() if isinstance(part, Binder)}
    for condition in conditions if used else ():
        if isinstance(condition, Definition) and not _mentions_itself(condition):
            continue
        stated = {part for part in condition.walk() if isinstance(part, Apply)}
        names = {each.name for each in stated if any(isinstance(a, Symbol) for a in each.args)}
        if any(f.name in names and (f not in stated or bound & set(f.args)) for f in used):
            return f"it fails if {condition} holds at one point only: define the function instead"
    return ""


def _mentions_itself(definition: Definition) -> bool:
    head, parts = definition.head, definition.body.walk()
    return isinstance(head, Apply) and any(
        isinstance(p, Apply) and p.name == head.name for p in parts
    )


def as_functions(term: Term, functions: dict[Name, tuple[Term, ...]]) -> Term:
    if isinstance(term, Symbol | Indexed) and name_of(term) in functions:
        return Apply(term.name, functions[name_of(term)], indices=term.children)
    if isinstance(term, Limit | Ranged) and name_of(term.variable) in functions:
        raise SubstitutionError(f"{term.variable} is both a function and the variable of {term}")
    return term.map(lambda child: as_functions(child, functions))


def _without(
    term: Term, last: Indexed, meaning: Term, below: frozenset[Term] = frozenset()
) -> Term:
    """The term with one element written out. Indices in `below` stop short of it."""
    if term == last:
        return meaning
    if isinstance(term, Indexed) and name_of(term) == name_of(last):
        pairs = list(zip(term.indices, last.indices, strict=True))
        if any(i != j and (i in below or {type(i), type(j)} == {Number}) for i, j in pairs):
            return term
        return Cases((meaning, term), (And(tuple(Relation("=", *pair) for pair in pairs)),))
    if isinstance(term, Ranged) and term.upper == last.indices[-1] - 1:
        below |= {term.variable}
    return term.map(lambda child: _without(child, last, meaning, below))
