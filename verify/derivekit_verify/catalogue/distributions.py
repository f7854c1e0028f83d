"""The standard distributions by name: each one's density, support and parameter ranges."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Distribution:
    """All in LaTeX, with `x` for the outcome. `names` are lower case, without spaces or hyphens.

    `parameters` are in the order of `Name(…)`, and `ranges` are their assumptions. `mean` and
    `variance` are empty unless they exist for all parameters. `sum_of_copies` is the title and the
    parameters of the law of a sum of `n` independent copies, or of their counts.
    """

    title: str
    names: tuple[str, ...]
    parameters: tuple[str, ...]
    density: str
    support: str
    ranges: tuple[str, ...]
    mean: str = ""
    variance: str = ""
    sum_of_copies: tuple[str, ...] = ()


def _entry(
    title: str,
    aliases: str,
    parameters: str,
    *formulas: str,
    moments: tuple[str, str] = ("", ""),
    sums_to: tuple[str, ...] = (),
) -> Distribution:
    """A parameter is positive unless a range that mentions it follows the support."""
    density, support, *ranges = formulas
    names = tuple(parameters.split())
    ranges += [f"{name} > 0" for name in names if not any(name in r.split() for r in ranges)]
    spellings = (_key(title), *aliases.split())
    return Distribution(title, spellings, names, density, support, (*ranges,), *moments, sums_to)


def _key(name: str) -> str:
    bare = re.sub(r"\\(math[a-z]+|operatorname|text[a-z]*)|[-–_{}\\\s]", "", name)
    return bare.lower().replace("é", "e")


_COUNT, _CHANCE = r"x \in \{0, 1, \dots\}", r"0 < \theta < 1"
_REAL, _CENTRE = r"x \in \mathbb{R}", r"\mu \in \mathbb{R}"
_ON_THE_SIMPLEX = (r"\theta_k > 0", r"\sum_{k=1}^K \theta_k = 1")

# fmt: off
DISTRIBUTIONS = (
    _entry("Bernoulli", "bern ber", r"\theta",
           r"\theta^x (1 - \theta)^{1 - x}", r"x \in \{0, 1\}", _CHANCE,
           moments=(r"\theta", r"\theta (1 - \theta)"),
           sums_to=("binomial", "n", r"\theta")),
    _entry("binomial", "bin binom", r"m \theta",
           r"\binom{m}{x} \theta^x (1 - \theta)^{m - x}", r"x \in \{0, \dots, m\}",
           r"m \in \{1, 2, \dots\}", _CHANCE,
           moments=(r"m \theta", r"m \theta (1 - \theta)"),
           sums_to=("binomial", "n m", r"\theta")),
    _entry("geometric", "geo geom", r"\theta",
           r"\theta (1 - \theta)^{x - 1}", r"x \in \{1, 2, \dots\}", _CHANCE,
           moments=(r"\frac{1}{\theta}", r"\frac{1 - \theta}{\theta^2}")),
    _entry("negative binomial", "nb negbin nbinom", r"r \theta",
           r"\binom{x + r - 1}{x} \theta^r (1 - \theta)^x", _COUNT, _CHANCE,
           moments=(r"\frac{r (1 - \theta)}{\theta}", r"\frac{r (1 - \theta)}{\theta^2}"),
           sums_to=("negative binomial", "n r", r"\theta")),
    _entry("Poisson", "poi pois poiss", r"\lambda",
           r"\frac{\lambda^x e^{-\lambda}}{x!}", _COUNT,
           moments=(r"\lambda", r"\lambda"),
           sums_to=("Poisson", r"n \lambda")),
    _entry("uniform", "u unif", "a b",
           r"\frac{1}{b - a}", r"a \le x \le b", "a < b",
           moments=(r"\frac{a + b}{2}", r"\frac{(b - a)^2}{12}")),
    _entry("normal", "n norm gaussian", r"\mu \sigma^2",
           r"\frac{1}{\sqrt{2 \pi \sigma^2}} \exp\left(-\frac{(x - \mu)^2}{2 \sigma^2}\right)",
           _REAL, _CENTRE,
           moments=(r"\mu", r"\sigma^2"),
           sums_to=("normal", r"n \mu", r"n \sigma^2")),
    _entry("log-normal", "ln lnorm", r"\mu \sigma^2",
           r"\frac{1}{x \sqrt{2 \pi \sigma^2}} "
           r"\exp\left(-\frac{(\log x - \mu)^2}{2 \sigma^2}\right)", "x > 0", _CENTRE),
    _entry("half-normal", "", r"\sigma^2",
           r"\sqrt{\frac{2}{\pi \sigma^2}} \exp\left(-\frac{x^2}{2 \sigma^2}\right)", r"x \ge 0"),
    _entry("exponential", "exp expon", r"\lambda", r"\lambda e^{-\lambda x}", r"x \ge 0",
           moments=(r"\frac{1}{\lambda}", r"\frac{1}{\lambda^2}"),
           sums_to=("gamma", "n", r"\lambda")),
    _entry("gamma", "gam ga", "a b", r"\frac{b^a}{\Gamma(a)} x^{a - 1} e^{-b x}", "x > 0",
           moments=(r"\frac{a}{b}", r"\frac{a}{b^2}"),
           sums_to=("gamma", "n a", "b")),
    _entry("inverse gamma", "invgamma", "a b",
           r"\frac{b^a}{\Gamma(a)} x^{-a - 1} e^{-b / x}", "x > 0"),
    _entry("Beta", "bet be", "a b", r"\frac{1}{B(a, b)} x^{a - 1} (1 - x)^{b - 1}", "0 < x < 1",
           moments=(r"\frac{a}{a + b}", r"\frac{a b}{(a + b)^2 (a + b + 1)}")),
    _entry("Pareto", "", r"\alpha m", r"\frac{\alpha m^\alpha}{x^{\alpha + 1}}", r"x \ge m"),
    _entry("Weibull", "", r"k \lambda",
           r"\frac{k}{\lambda^k} x^{k - 1} \exp\left(-\frac{x^k}{\lambda^k}\right)", "x > 0"),
    _entry("Rayleigh", "", r"\sigma^2",
           r"\frac{x}{\sigma^2} \exp\left(-\frac{x^2}{2 \sigma^2}\right)", "x > 0"),
    _entry("inverse Gaussian", "wald", r"\mu \lambda",
           r"\sqrt{\frac{\lambda}{2 \pi x^3}} "
           r"\exp\left(-\frac{\lambda (x - \mu)^2}{2 \mu^2 x}\right)", "x > 0"),
    _entry("Laplace", "lap", r"\mu b",
           r"\frac{1}{2 b} \exp\left(-\frac{|x - \mu|}{b}\right)", _REAL, _CENTRE,
           moments=(r"\mu", "2 b^2")),
    _entry("Cauchy", "", r"\mu s", r"\frac{s}{\pi (s^2 + (x - \mu)^2)}", _REAL, _CENTRE),
    Distribution("categorical", ("categorical", "cat"), (r"\theta",),
                 r"\prod_{k=1}^K \theta_k^{[x = k]}", r"x \in \{1, \dots, K\}", _ON_THE_SIMPLEX,
                 sum_of_copies=("multinomial", "n", r"\theta")),
    Distribution("multinomial", ("multinomial", "mult"), ("M", r"\theta"),
                 r"\frac{M!}{\prod_{k=1}^K x_k!} \prod_{k=1}^K \theta_k^{x_k}",
                 r"\sum_{k=1}^K x_k = M", _ON_THE_SIMPLEX),
    Distribution("Dirichlet", ("dirichlet", "dir"), (r"\alpha",),
                 r"\frac{1}{B(\boldsymbol{\alpha})} \prod_{k=1}^K x_k^{\alpha_k - 1}",
                 r"\sum_{k=1}^K x_k = 1", (r"\alpha_k > 0",)),
)
# fmt: on


def distribution_named(name: str) -> Distribution | None:
    r"""The distribution that `Poisson`, `negative-binomial` or `\mathcal{N}` names, if any."""
    return next((each for each in DISTRIBUTIONS if _key(name) in each.names), None)
