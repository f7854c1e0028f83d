"""Which of the names near a statement are random, and what distributions they have."""

from dataclasses import replace
from functools import cached_property

from derivekit_verify.catalogue.distributions import distribution_named
from derivekit_verify.core.binding import Name, name_of, substitute
from derivekit_verify.core.terms import (
    Apply,
    Indexed,
    Pow,
    Symbol,
    Term,
)
from derivekit_verify.notes.laws import Law
from derivekit_verify.notes.surroundings import Surroundings
from derivekit_verify.notes.vocabulary import MEAN, MOMENTS, is_density, looks_random

_CONSTANTS = {*"abcdkmnpt", r"\alpha", r"\beta", r"\lambda", r"\mu", r"\sigma", r"\theta"}


class RandomVariables(Surroundings):
    @cached_property
    def laws(self) -> list[Law]:
        """The nearest distribution of each variable. A `\\sim` goes before a density."""
        stated = sorted(
            self.section, key=lambda s: all(sign.text != r"\sim" for sign in s.chain.signs)
        )
        found: dict[tuple[Name, str], Law] = {}
        for law in (law for each in stated for law in self.document.laws[each]):
            if law.family.title == "uniform" and self.says("discrete uniform"):
                law = replace(law, family=distribution_named("discrete uniform") or law.family)
            if law.is_vector and isinstance(law.variable, Symbol):
                law = replace(law, size=self.length_of(law.variable.name))
            found.setdefault((name_of(law.variable), law.measure), law)
        return list(found.values())

    @cached_property
    def doubts_its_laws(self) -> bool:
        """Whether a distribution is from another example, or the notes give it another density."""
        stated: dict[tuple[Name, str], set[Law]] = {}
        for each in self.section:
            is_declared = any(sign.text == r"\sim" for sign in each.chain.signs)
            for law in self.document.laws[each] if each.episode == self.statement.episode else ():
                stated.setdefault((name_of(law.variable), law.measure), set()).update(
                    [law] * is_declared
                )
        if len(stated) < len(self.laws) or any(len(laws) > 1 for laws in stated.values()):
            return True
        densities = (
            each for each in self.section[1:] if (head := each.term(0)) and is_density(head)
        )
        return any(each.verdicts.get(0) in ("undecided", "refuted") for each in densities)

    def law_of(self, variable: Term, measure: str = "p") -> Law | None:
        """The distribution of a variable, or of the capital whose value it is."""
        if not isinstance(variable, Symbol | Indexed):
            return None
        text, arity = name_of(variable)
        for name in (Name(text, arity), Name(text.upper(), arity)):
            for law in self.laws:
                if (name_of(law.variable), law.measure) == (name, measure):
                    indices = dict(zip(law.variable.children, variable.children, strict=True))
                    if not all(isinstance(index, Symbol) for index in indices):
                        continue
                    parameters = tuple(substitute(each, indices) for each in law.parameters)
                    return replace(law, parameters=parameters)
        return None

    def is_random(self, variable: Term) -> bool:
        if not isinstance(variable, Symbol | Indexed):
            return False
        return looks_random(variable) or variable.name in self._random_names

    @cached_property
    def _random_names(self) -> set[str]:
        """Those that have a distribution or a variance, and capitals that have a mean."""
        found = (
            set()
            if self.says("prior|posterior")
            else {name_of(law.variable).text for law in self.laws}
        )
        for part in (part for term in self.terms for part in term.walk()):
            if isinstance(part, Apply) and part.name in MOMENTS:
                letters = (arg.base if isinstance(arg, Pow) else arg for arg in part.args)
                for name in (each.name for each in letters if isinstance(each, Symbol | Indexed)):
                    if name not in _CONSTANTS or (part.name != MEAN and name[0] == "\\"):
                        found.add(name)
        return found
