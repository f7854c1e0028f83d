"""The table of normalising integrals, and how an integrand is recognised as one of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from derivekit.notation.constructors import beta, exp, gamma, pi, sqrt
from derivekit.solving.algebra.desk import Desk, factored
from derivekit.solving.algebra.powers import Powers, parts_of
from derivekit.solving.algebra.roots import by_dependence
from derivekit.solving.model import mentions
from derivekit_verify.core.terms import MINUS_OO, ONE, OO, ZERO, Mul, Symbol, Term

Limits = tuple[Term, Term]


class Shape(NamedTuple):
    """`Π base^powers[base] · exp(Σ growth[f] · f)` over an interval, in SymPy's terms."""

    x: Any
    powers: Mapping[Any, Any]
    growth: Mapping[Any, Any]
    lower: Any
    upper: Any

    def has(
        self, bases: set[Any], functions: set[Any], lower: Any = None, upper: Any = None
    ) -> bool:
        """A limit that is not given must be finite."""
        pairs = ((lower, self.lower), (upper, self.upper))
        fits = all(
            not end.is_infinite if wanted is None else end == wanted for wanted, end in pairs
        )
        return fits and set(self.powers) <= bases and set(self.growth) == functions

    def power(self, base: Any) -> Any:
        return self.powers.get(base, sympy.S.Zero)


@dataclass(frozen=True)
class Family:
    """`∫ kernel = integral` over `limits`, when each of the `positive` hyperparameters is."""

    name: str
    reason: str
    letters: Mapping[str, str]
    recognise: Callable[[Shape], tuple[Any, ...] | None]
    kernel: Callable[..., Term]
    integral: Callable[..., Term]
    limits: Callable[..., Limits]
    positive: tuple[int, ...] = (0, 1)


def _gamma(s: Shape) -> tuple[Any, ...] | None:
    return (s.power(s.x) + 1, -s.growth[s.x]) if s.has({s.x}, {s.x}, 0, sympy.oo) else None


def _inverse_gamma(s: Shape) -> tuple[Any, ...] | None:
    fits = s.has({s.x}, {1 / s.x}, 0, sympy.oo)
    return (-s.power(s.x) - 1, -s.growth[1 / s.x]) if fits else None


def _generalised_gamma(s: Shape) -> tuple[Any, ...] | None:
    function = next(iter(s.growth), sympy.S.One)
    base, q = function.as_base_exp()
    if base != s.x or not s.has({s.x}, {function}, 0, sympy.oo):
        return None
    return sympy.expand((s.power(s.x) + 1) / q), -s.growth[function], q


def _log_gamma(s: Shape) -> tuple[Any, ...] | None:
    function = next((each for each in s.growth if isinstance(each, sympy.exp)), None)
    if function is None or not s.has(set(), {s.x, function}, -sympy.oo, sympy.oo):
        return None
    q = function.args[0] / s.x
    return None if q.has(s.x) else (sympy.expand(s.growth[s.x] / q), -s.growth[function], q)


def _beta(s: Shape) -> tuple[Any, ...] | None:
    return (s.power(s.x) + 1, s.power(1 - s.x) + 1) if s.has({s.x, 1 - s.x}, set(), 0, 1) else None


def _beta_prime(s: Shape) -> tuple[Any, ...] | None:
    if not s.has({s.x, 1 + s.x}, set(), 0, sympy.oo) or s.power(1 + s.x) == 0:
        return None
    return s.power(s.x) + 1, -s.power(1 + s.x) - s.power(s.x) - 1


def _normal(s: Shape) -> tuple[Any, ...] | None:
    if not s.has(set(), {s.x**2} | {s.x} & set(s.growth), -sympy.oo, sympy.oo):
        return None
    variance = -1 / (2 * s.growth[s.x**2])
    return s.growth.get(s.x, 0) * variance, variance


def _pareto(s: Shape) -> tuple[Any, ...] | None:
    fits = s.has({s.x}, set(), None, sympy.oo) and s.lower != 0
    return (-s.power(s.x) - 1, s.lower) if fits else None


def _power(s: Shape) -> tuple[Any, ...] | None:
    return (s.power(s.x) + 1, s.upper) if s.has({s.x}, set(), 0, None) else None


def _reflected_exponential(s: Shape) -> tuple[Any, ...] | None:
    return (s.growth[s.x], s.upper) if s.has(set(), {s.x}, -sympy.oo, None) else None


def _shifted_exponential(s: Shape) -> tuple[Any, ...] | None:
    return (-s.growth[s.x], s.lower) if s.has(set(), {s.x}, None, sympy.oo) else None


# fmt: off
NORMAL = Family(
    "normal", "the Gaussian integral", {"mean": "m", "variance": "v"}, _normal,
    lambda x, m, v: exp(-((x - m) ** 2) / (2 * v)), lambda m, v: sqrt(2 * pi * v),
    lambda m, v: (MINUS_OO, OO), (1,),
)
FAMILIES = (
    NORMAL,
    Family("gamma", "the Gamma integral", {"shape": "a", "rate": "b"}, _gamma,
           lambda x, a, b: x ** (a - 1) * exp(-b * x), lambda a, b: gamma(a) / b**a,
           lambda a, b: (ZERO, OO)),
    Family("inverse gamma", "the Gamma integral, in the reciprocal", {"shape": "a", "scale": "b"},
           _inverse_gamma,
           lambda x, a, b: x ** (-a - 1) * exp(-b / x), lambda a, b: gamma(a) / b**a,
           lambda a, b: (ZERO, OO)),
    Family("generalised gamma", "the Gamma integral, after a change of variable",
           {"shape": "a", "rate": "b", "power": "q"}, _generalised_gamma,
           lambda x, a, b, q: x ** (q * a - 1) * exp(-b * x**q),
           lambda a, b, q: gamma(a) / (abs(q) * b**a), lambda a, b, q: (ZERO, OO)),
    Family("log-gamma", "the Gamma integral, after a change of variable",
           {"shape": "a", "rate": "b", "scale factor": "q"}, _log_gamma,
           lambda x, a, b, q: exp(q * a * x - b * exp(q * x)),
           lambda a, b, q: gamma(a) / (abs(q) * b**a), lambda a, b, q: (MINUS_OO, OO)),
    Family("Beta", "the Beta integral", {"first shape": "a", "second shape": "b"}, _beta,
           lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1), beta, lambda a, b: (ZERO, ONE)),
    Family("Beta prime", "the Beta integral of the second kind",
           {"first shape": "a", "second shape": "b"}, _beta_prime,
           lambda x, a, b: x ** (a - 1) * (1 + x) ** (-a - b), beta, lambda a, b: (ZERO, OO)),
    Family("Pareto", "integrate the power", {"shape": "a", "minimum": "m"}, _pareto,
           lambda x, a, m: x ** (-a - 1), lambda a, m: 1 / (a * m**a), lambda a, m: (m, OO)),
    Family("power-function", "integrate the power", {"shape": "a", "maximum": "m"}, _power,
           lambda x, a, m: x ** (a - 1), lambda a, m: m**a / a, lambda a, m: (ZERO, m)),
    Family("reflected exponential", "integrate the exponential", {"rate": "b", "maximum": "m"},
           _reflected_exponential,
           lambda x, b, m: exp(b * x), lambda b, m: exp(b * m) / b,
           lambda b, m: (MINUS_OO, m), (0,)),
    Family("shifted exponential", "integrate the exponential", {"rate": "b", "minimum": "m"},
           _shifted_exponential,
           lambda x, b, m: exp(-b * x), lambda b, m: exp(-b * m) / b, lambda b, m: (m, OO), (0,)),
)
# fmt: on


@dataclass(frozen=True)
class Kernel:
    """A family's kernel in one variable, at these hyperparameters."""

    desk: Desk
    family: Family
    variable: Symbol
    values: tuple[Term, ...]

    @property
    def powers(self) -> Powers:
        return Powers.of(self.desk, self.family.kernel(self.variable, *self.values))

    @property
    def integral(self) -> Powers:
        def tidied(base: Term, exponent: Any) -> Powers | None:
            is_untidy = isinstance(base, Mul) or base.parts[0] == "abs"
            return Powers(self.desk, {self.desk.tidy(base): exponent}) if is_untidy else None

        return Powers.of(self.desk, self.family.integral(*self.values)).changed(tidied)

    @property
    def limits(self) -> Limits:
        return self.family.limits(*self.values)

    @property
    def density(self) -> Powers:
        return self.integral.to_the(-1) * self.powers


def recognise(integrand: Powers, variable: Symbol, limits: Limits) -> tuple[Powers, Kernel] | None:
    """The integrand as a constant times a kernel of the table, if it is one."""
    desk = integrand.desk
    x = desk.write(variable)
    constant, varying = integrand.split([variable])
    powers, exponent = {}, varying.growth
    for base, power in varying.exponents.items():
        if not mentions(base, [variable]):
            fixed, rest = power.expand().as_independent(x, as_Add=True)
            constant *= Powers(desk, {base: fixed})
            exponent += rest * sympy.log(desk.write(base))
        elif desk.depends(power, [variable]):
            return None
        else:
            powers[desk.write(base)] = power
    if desk.hides(exponent, variable):
        return None
    growth = by_dependence(_expanded_in(exponent, x), x)
    left_over = growth.pop(sympy.S.One, sympy.S.Zero)
    shape = Shape(x, powers, growth, *map(desk.write, limits))
    for family in FAMILIES:
        if (found := family.recognise(shape)) is not None:
            if family is NORMAL:
                left_over += found[0] ** 2 / (2 * found[1])
            values = tuple(_written(desk, each, whole=family is NORMAL) for each in found)
            rest = Powers(desk, {}, factored(left_over) if family is NORMAL else left_over)
            return constant * rest, Kernel(desk, family, variable, values)
    return None


def _expanded_in(expression: Any, x: Any) -> Any:
    """Multiplied out only as far as is needed to tell the functions of x apart."""
    found = []
    for part in parts_of(expression):
        coefficient, function = part.as_independent(x, as_Add=False)
        found += [coefficient * each for each in parts_of(function.expand(log=False))]
    return sympy.Add(*found)


def _written(desk: Desk, value: Any, *, whole: bool) -> Term:
    if whole:
        return desk.read(factored(value))
    return desk.read(sympy.Add(*(sympy.factor_terms(each) for each in parts_of(value))))
