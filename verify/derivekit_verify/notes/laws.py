"""That a variable follows a standard distribution, and what that says about it."""

from dataclasses import dataclass
from functools import cache, cached_property

from derivekit_verify.catalogue.distributions import Distribution, distribution_named
from derivekit_verify.core.binding import substitute
from derivekit_verify.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    And,
    Apply,
    Defined,
    ForAll,
    Function,
    Indexed,
    IntegerIn,
    Number,
    Relation,
    Symbol,
    Term,
)
from derivekit_verify.latex import read

_X, _K, _SIZE = Symbol("x"), Symbol("k"), Symbol("K")
_TRIALS = r"m \in \{1, 2, \dots\}"
DISCRETE_UNIFORM = Distribution(
    "discrete uniform", (), ("a", "b"), r"\frac{1}{b - a + 1}", r"x \in \{a, \dots, b\}",
    (r"a, b \in \mathbb{Z}", "a < b"),
)  # fmt: skip
_SAMPLING = {
    "chi2": Distribution(
        "chi-squared", (), ("m",), r"\frac{x^{m/2 - 1} e^{-x/2}}{2^{m/2} \Gamma(m/2)}", "x > 0",
        ("m > 0",),
    ),
    r"\mathrm{t}": Distribution(
        "t", (), ("m",),
        r"\frac{\Gamma(\frac{m+1}{2})}{\Gamma(m/2) \sqrt{m \pi}} (1 + x^2/m)^{-\frac{m+1}{2}}",
        r"x \in \mathbb{R}", ("m > 0",),
    ),
    r"\mathrm{F}": Distribution(
        "F", (), ("a", "b"),
        r"\frac{(a/b)^{a/2} x^{a/2 - 1}}{B(a/2, b/2)} (1 + a x/b)^{-\frac{a+b}{2}}", "x > 0",
        ("a, b > 0",),
    ),
    r"\mathrm{BetBin}": Distribution(
        "beta-binomial", (), ("m", "a", "b"), r"\binom{m}{x} \frac{B(a + x, b + m - x)}{B(a, b)}",
        r"x \in \{0, \dots, m\}", (_TRIALS, "a, b > 0"),
    ),
}  # fmt: skip
# Where books differ on what the parameters mean, the densities that other books intend.
_OTHER_DENSITIES = {
    "exponential": (r"\frac{e^{-x/\lambda}}{\lambda}",),
    "gamma": (r"\frac{x^{a-1} e^{-x/b}}{\Gamma(a) b^a}",),
    "normal": (
        r"\frac{1}{\sqrt{2 \pi} \sigma^2} \exp\left(-\frac{(x - \mu)^2}{2 (\sigma^2)^2}\right)",
    ),
    "geometric": (r"\theta (1 - \theta)^x",),
    "negative binomial": (
        r"\binom{x + r - 1}{x} (1 - \theta)^r \theta^x",
        r"[x \ge r] \binom{x - 1}{r - 1} \theta^r (1 - \theta)^{x - r}",
    ),
    "inverse Gaussian": (
        r"\frac{\lambda}{\sqrt{2 \pi x^3}} \exp\left(-\frac{(\lambda - \mu x)^2}{2 x}\right)",
    ),
    "Weibull": (
        r"\lambda k x^{k-1} e^{-\lambda x^k}",
        r"\frac{\lambda x^{\lambda-1}}{k^\lambda} e^{-(x/k)^\lambda}",
    ),
    "Pareto": (r"[x \ge \alpha] \frac{m \alpha^m}{x^{m + 1}}",),
}
_VECTOR_BETA = r"\frac{\prod_{k=1}^K \Gamma(\alpha_k)}{\Gamma(\sum_{k=1}^K \alpha_k)}"
_VECTOR_SUPPORTS = {"Dirichlet": "x_k > 0", "multinomial": r"x_k \in \mathbb{N}_0"}


@cache
def _template(text: str) -> Term:
    return read(text.replace(r"B(\boldsymbol{\alpha})", _VECTOR_BETA), letters=[r"\sigma^2"])


@dataclass(frozen=True)
class Law:
    """`size` is the length of a vector, and `measure` is the letter of the density: p or q.

    A `variant` picks among the usual parametrisations.
    """

    variable: Term
    family: Distribution
    parameters: tuple[Term, ...]
    size: Term = _SIZE
    measure: str = "p"

    @property
    def is_vector(self) -> bool:
        return self.family.title in _VECTOR_SUPPORTS

    @property
    def is_discrete(self) -> bool:
        return isinstance(_template(self.family.support), IntegerIn)

    @property
    def is_ambiguous(self) -> bool:
        if self.family.title == "normal":
            # N(μ, σ) may give the deviation, where N(μ, σ²) leaves no doubt.
            spread = self.parameters[1]
            return isinstance(spread, Number) or (
                isinstance(spread, Symbol) and "sigma" in spread.name
            )
        return self.family.title in _OTHER_DENSITIES

    def density(self, at: Term, variant: int = 0) -> Term:
        densities = (self.family.density, *_OTHER_DENSITIES.get(self.family.title, ()))
        return self._filled(densities[variant % len(densities) * self.is_ambiguous], at)

    def support(self, variant: int = 0) -> tuple[Term, Term]:
        at = Symbol("#")
        lower: Term = MINUS_OO
        upper: Term = OO
        for condition in _parts(self._filled(self.family.support, at)):
            match condition:
                case IntegerIn(_, lower, upper) if self.family.title == "geometric" and variant % 2:
                    lower = lower - 1
                case IntegerIn(_, lower, upper):
                    pass
                case Relation(op, left, right) if (left == at) == op.startswith(">"):
                    lower = right if left == at else left
                case Relation(_, left, right):
                    upper = right if left == at else left
        return lower, upper

    @cached_property
    def ranges(self) -> list[Term]:
        return self._conditions(self.family.ranges, self.variable)

    def holds(self, at: Term) -> list[Term]:
        """That a value is in the support."""
        extra = _VECTOR_SUPPORTS.get(self.family.title)
        return self._conditions((self.family.support, *([extra] if extra else [])), at)

    def _conditions(self, texts: tuple[str, ...], at: Term) -> list[Term]:
        found = [part for text in texts for part in _parts(self._filled(text, at))]
        return [
            ForAll(each, _K, ONE, self.size)
            if self.size != _SIZE and _is_of_element(each)
            else each
            for each in found
            if not isinstance(each, Defined)
        ]

    def _filled(self, text: str, at: Term) -> Term:
        values: dict[Term, Term] = {_SIZE: self.size}
        for name, value in zip(("x", *self.family.parameters), (at, *self.parameters), strict=True):
            values[Symbol(name)] = value
            if isinstance(value, Symbol):
                values[Indexed(name, (_K,))] = Indexed(value.name, (_K,))
        return substitute(_template(text), values)


def _is_of_element(condition: Term) -> bool:
    subject = condition.children[0]
    return isinstance(subject, Indexed) and subject.indices == (_K,)


def _parts(condition: Term) -> tuple[Term, ...]:
    return condition.conditions if isinstance(condition, And) else (condition,)


def family_of(term: Term) -> tuple[Distribution, tuple[Term, ...]] | None:
    """The family and parameters in `\\mathrm{Bin}(n, p)` or `\\mathrm{Bin}(x; n, p)`."""
    prefix = ""
    if isinstance(term, Function) and term.name == "log":
        prefix, term = "l", term.args[0]
    if not isinstance(term, Apply) or term.indices or (term.given and len(term.args) > 1):
        return None
    family = _named(prefix + term.name)
    parameters = term.given or term.args
    if family and len(parameters) == len(family.parameters) and family.title != "categorical":
        return family, parameters
    return None


@cache
def _named(name: str) -> Distribution | None:
    return _SAMPLING.get(name) or (None if name in ("n", "u") else distribution_named(name))
