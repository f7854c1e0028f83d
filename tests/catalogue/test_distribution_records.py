"""What every distribution's record must pass, at random parameters. SciPy is the reference."""

import itertools
import math
import random

import numpy as np
import pytest
from scipy import integrate, stats

from derivekit_verify import numeric
from derivekit_verify.catalogue.distributions import DISTRIBUTIONS, distribution_named
from derivekit_verify.core.binding import conjuncts
from derivekit_verify.core.probability import Law, Run
from derivekit_verify.core.terms import MINUS_OO, ONE, OO, Indexed, Indicator, Symbol, as_term
from derivekit_verify.probability import laws

X, K = Symbol("x"), Symbol("k")
pytestmark = pytest.mark.filterwarnings("ignore::scipy.integrate.IntegrationWarning")


def scaled(family, factor, shift):
    """SciPy's law of `factor * X + shift`, for a factor of either sign."""
    law = stats.make_distribution(family[0])(**family[1]) * factor + shift
    return type("Scaled", (), {
        "pdf": law.pdf, "support": law.support, "mean": law.mean, "var": law.variance,
        "ppf": law.icdf,
    })  # fmt: skip


IN_SCIPY = {
    "Bernoulli": stats.bernoulli,
    "binomial": stats.binom,
    "geometric": stats.geom,
    "negative binomial": stats.nbinom,
    "Poisson": stats.poisson,
    "hypergeometric": stats.hypergeom,
    "beta-binomial": stats.betabinom,
    "discrete uniform": lambda a, b: stats.randint(a, b + 1),
    "uniform": lambda a, b: stats.uniform(a, b - a),
    "normal": lambda mean, v: stats.norm(mean, v**0.5),
    "log-normal": lambda mean, v: stats.lognorm(v**0.5, scale=math.exp(mean)),
    "half-normal": lambda v: stats.halfnorm(scale=v**0.5),
    "exponential": lambda rate: stats.expon(scale=1 / rate),
    "gamma": lambda a, b: stats.gamma(a, scale=1 / b),
    "inverse gamma": lambda a, b: stats.invgamma(a, scale=b),
    "generalised gamma": lambda a, b, q: stats.gengamma(a, q, scale=b ** (-1 / q)),
    "log-gamma": lambda a, b, q: scaled((stats.loggamma, {"c": a}), 1 / q, -math.log(b) / q),
    "chi-squared": stats.chi2,
    "Student's t": stats.t,
    "Fisher's F": stats.f,
    "Beta": stats.beta,
    "Beta prime": stats.betaprime,
    "power-function": lambda a, m: stats.powerlaw(a, scale=m),
    "shifted exponential": lambda b, m: stats.expon(m, 1 / b),
    "reflected exponential": lambda b, m: stats.weibull_max(1, m, 1 / b),
    "Pareto": lambda a, m: stats.pareto(a, scale=m),
    "Weibull": lambda k, scale: stats.weibull_min(k, scale=scale),
    "Rayleigh": lambda v: stats.rayleigh(scale=v**0.5),
    "inverse Gaussian": lambda mean, shape: stats.invgauss(mean / shape, scale=shape),
    "Laplace": stats.laplace,
    "Cauchy": stats.cauchy,
    "logistic": stats.logistic,
    "Gumbel": stats.gumbel_r,
}
OF_NUMBERS = [each for each in DISTRIBUTIONS if "_k" not in each.density]


def records(having="density"):
    chosen = [each for each in OF_NUMBERS if getattr(each, having) not in ("", (), ("", ""))]
    return pytest.mark.parametrize("record", chosen, ids=lambda each: each.title)


def holds(conditions, values=None):
    return all(numeric.evaluate(Indicator(each), values) for each in conditions)


def instances(record, count=3, whole=False):
    """Laws whose arguments meet the record's own ranges, so that too wide a range shows."""
    draw = random.Random(record.title)

    def argument():
        size = draw.choice([draw.randint(1, 9), draw.randint(55, 95) / 100, draw.uniform(1, 3)])
        return round(size, 2) * draw.choice([1, 1, -1])

    for _ in range(100_000):
        args = [argument() for _ in record.parameters]
        law = Law(record.title, tuple(map(as_term, args)))
        if (not whole or args[0] % 1 == 0 or len(args) == 1) and holds(laws.ranges(law)):
            yield law, args
            if not (count := count - 1):
                return
    pytest.fail("no arguments meet the ranges")


def number(term):
    return {OO: math.inf, MINUS_OO: -math.inf}.get(term) or float(numeric.evaluate(term))


def density_of(law, formula=None):
    """A function of any number, which is 0 outside the support."""
    inside = numeric.float_function(laws.filled(law, formula or laws.record(law).density), [X])
    lower, upper = map(number, laws.limits(law))
    return lambda x: inside(x) if lower <= x <= upper else 0.0


def total(law, function, limits=None):
    lower, upper = map(number, limits or laws.limits(law))
    if laws.is_discrete(law):
        return math.fsum(map(function, range(int(lower), int(min(upper, 700)) + 1)))
    # The middle is cut up so that quadrature cannot miss a peak or step over a kink.
    marks = (-30, -9, -3, -1, 0, 1, 3, 9, 30, *(number(each) for each in law.args))
    ends = sorted({lower, upper, *(each for each in marks if lower < each < upper)})
    pieces = itertools.pairwise(ends)
    return sum(integrate.quad(lambda x: np.nan_to_num(function(x)), *each)[0] for each in pieces)


@records()
def test_density_support_and_moments_are_scipys(record):
    for law, args in instances(record):
        theirs, ours = IN_SCIPY[record.title](*args), density_of(law)
        density = theirs.pmf if laws.is_discrete(law) else theirs.pdf
        for x in theirs.ppf(np.array([0.03, 0.3, 0.6, 0.97])):
            assert holds(laws.support(law, as_term(float(x))))
            assert ours(x) == pytest.approx(density(x), rel=1e-9)
        if laws.is_discrete(law):
            assert [*map(ours, range(-12, 30))] == pytest.approx(density(range(-12, 30)))
        else:
            assert [*map(number, laws.limits(law))] == pytest.approx(theirs.support())
        if moments := laws.moments(law):
            assert [*map(number, moments)] == pytest.approx([theirs.mean(), theirs.var()])


@records()
def test_the_density_totals_one(record):
    for law, _ in instances(record):
        assert total(law, density_of(law)) == pytest.approx(1, rel=1e-5)


@records("mean")
def test_the_moments_are_those_of_the_density(record):
    for law, _ in instances(record):
        density, (mean, variance) = density_of(law), map(number, laws.moments(law))
        first, second = (total(law, lambda x, f=density, n=n: x**n * f(x)) for n in (1, 2))
        assert (first, second) == pytest.approx((mean, variance + mean**2), rel=1e-5, abs=1e-7)


@records("sum_of_copies")
@pytest.mark.parametrize("copies", [2, 3])
def test_a_sum_of_copies_is_the_convolution(record, copies):
    for law, args in instances(record, 2):
        fewer, whole = (laws.sum_of_copies(law, as_term(n)) for n in (copies - 1, copies))
        one, rest = density_of(law), density_of(law if copies == 2 else fewer)
        middle = copies * IN_SCIPY[record.title](*args).ppf(0.6)
        lower, upper = laws.limits(law)
        limits = lower, upper if lower == MINUS_OO else as_term(float(middle))
        found = total(law, lambda x, f=one, g=rest, s=middle: f(x) * g(s - x), limits)
        assert found == pytest.approx(density_of(whole)(middle), rel=1e-5)


@records("kernel")
def test_the_kernel_over_its_integral_is_the_density(record):
    for law, args in instances(record):
        kernel, integral = (density_of(law, each) for each in record.kernel)
        for x in IN_SCIPY[record.title](*args).ppf(np.array([0.2, 0.7])):
            assert kernel(x) / integral(x) == pytest.approx(density_of(law)(x), rel=1e-9)


@records("other_conventions")
def test_other_conventions_are_other_densities(record):
    for each in record.other_conventions:
        differs = False
        for law, _ in instances(record, whole=True):
            support = laws.filled(law, each.support or record.support)
            limits = laws.ends(X, tuple(conjuncts(support)))
            other = numeric.float_function(laws.filled(law, each.density), [X])
            usual = density_of(law)
            assert total(law, other, limits) == pytest.approx(1, rel=1e-5)
            differs |= total(law, lambda x, f=other, g=usual: abs(f(x) - g(x)), limits) > 1e-3
        assert differs


def run(name):
    return Run(Indexed(name, (K,)), K, ONE, as_term(3))


@pytest.mark.parametrize("seed", range(3))
def test_the_laws_with_vectors_are_scipys(seed):
    draw = np.random.default_rng(seed)
    shares, weights = [*draw.dirichlet([2, 2, 2])], [*draw.uniform(0.5, 4, 3)]
    counts = [*map(int, draw.multinomial(7, shares))]
    values = {"s": shares, "w": weights, "c": counts}

    def at(law, value):
        return float(numeric.evaluate(laws.filled(law, laws.record(law).density, value), values))

    one_draw = Law("categorical", (run("s"),))
    seven_draws = laws.sum_of_copies(one_draw, as_term(7))
    assert [at(one_draw, as_term(k)) for k in (1, 2, 3)] == pytest.approx(shares)
    assert at(seven_draws, run("c")) == pytest.approx(stats.multinomial(7, shares).pmf(counts))
    assert at(Law("Dirichlet", (run("w"),)), run("s")) == pytest.approx(
        stats.dirichlet(weights).pdf(shares)
    )
    assert len(DISTRIBUTIONS) - len(OF_NUMBERS) == 3


@pytest.mark.parametrize("record", DISTRIBUTIONS, ids=lambda each: each.title)
def test_each_name_finds_its_own_record(record):
    for name in (record.title, *record.names, *record.symbols):
        assert distribution_named(name) is record


@pytest.mark.parametrize("name", ["T", "f", "F", r"\mathrm{T}"])
def test_a_statistic_or_a_function_is_not_a_distribution(name):
    assert distribution_named(name) is None
