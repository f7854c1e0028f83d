"""Every model's answers, against direct maximisation and integration of SciPy's densities."""

import numpy as np
import pytest
from listed_models import LISTED, VECTORS
from scipy import integrate, optimize, special
from unseen_models import UNSEEN, WITHOUT_CLOSED_FORM

from derivekit import solve
from derivekit.solving.stating.letters import key_of
from derivekit_verify import numeric
from derivekit_verify.core.terms import Indexed, Pow, Symbol, as_term
from derivekit_verify.latex import read

CASES = {**LISTED, **UNSEEN, **WITHOUT_CLOSED_FORM}
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def log_joint(case, point, with_prior=True):
    """For one point, or for arrays of points."""
    columns = [np.asarray(each)[..., None] for each in point]
    total = case.log_density(np.array(case.observed), *columns).sum(axis=-1)
    return total + case.log_prior(*point) if with_prior else total


def best_point(case, with_prior):
    def cost(point):
        return np.nan_to_num(-log_joint(case, point, with_prior), nan=1e9, posinf=1e9)

    start = [np.clip(1.0, low + 0.3, high - 0.3) for low, high in case.box]
    options = {"xatol": 1e-7, "fatol": 1e-12, "maxiter": 3000}
    return optimize.minimize(cost, start, method="Nelder-Mead", bounds=case.box, options=options).x


def weighted_grid(case):
    """Gauss–Legendre points over the box, each with its share of likelihood times prior."""
    nodes, weights = special.roots_legendre(300)
    axes = []
    for low, high in case.box:
        if high > 1000:
            offsets = np.exp(12 * nodes - 2)
            axes.append((low + offsets, 12 * weights * offsets))
        elif low < -10:
            axes.append((np.sinh(4 * nodes), 4 * weights * np.cosh(4 * nodes)))
        else:
            axes.append((low + (high - low) * (nodes + 1) / 2, weights * (high - low) / 2))
    points = np.meshgrid(*(values for values, _ in axes))
    cells = np.prod(np.meshgrid(*(sizes for _, sizes in axes)), axis=0)
    return points, cells * np.exp(log_joint(case, points))


def read_back(latex, case, **more):
    """The value of a result's LaTeX, knowing only the user's own symbols and the sample size."""
    term = read(latex, letters=case.parameters.replace("^2", "").split())
    given = {key_of(k): v for k, v in {**case.values, case.data: case.observed}.items()}
    singles = {key_of(k): v for k, v in more.items()}
    singles |= {k: v for k, v in given.items() if not isinstance(v, list)}
    singles |= {k: v[0] for k, v in given.items() if isinstance(v, list)}
    if "ceil" in latex:
        given[case.data] = sorted(case.observed)
    size = next(each for each in "Nn" if each not in singles)
    singles[size] = len(case.observed)

    def put_in(part):
        if isinstance(part, Symbol | Indexed | Pow) and key_of(part) in singles:
            return as_term(singles[key_of(part)])
        if hasattr(part, "variable"):
            return type(part)(put_in(part.body), part.variable, *map(put_in_limit, part.parts[2:]))
        return part.map(put_in)

    def put_in_limit(part):
        return part if isinstance(part, str) else put_in(part)

    lists = {k: list(map(as_term, v)) for k, v in given.items() if isinstance(v, list)}
    return float(
        numeric.evaluate(
            put_in(term), {k: list(map(numeric.evaluate, v)) for k, v in lists.items()}
        )
    )


@pytest.mark.parametrize("name", CASES)
def test_a_model(name):
    case, solution = CASES[name], solve(**CASES[name].arguments)
    assert solution, solution
    is_closed = name not in WITHOUT_CLOSED_FORM
    parameters = case.parameters.split()

    def agrees(result, expected, **at):
        if is_closed:
            assert read_back(result.latex, case, **at) == pytest.approx(
                expected, rel=2e-5, abs=1e-6
            )
        elif result.latex is None and not at:
            assert result.is_numerical and result.note
        if not at:
            assert result.value == pytest.approx(expected, rel=2e-5, abs=1e-6)

    for quantity in ["mle", "map"][: 1 + bool(case.prior)]:
        for parameter, best in zip(parameters, best_point(case, quantity == "map"), strict=True):
            agrees(solution.result(quantity, parameter), best)
    if not case.prior:
        assert {each.quantity for each in solution.results} == {"mle"}
        return
    points, weights = weighted_grid(case)
    agrees(solution.result("evidence"), evidence := weights.sum())
    means = [float((values * weights).sum() / evidence) for values in points]
    for parameter, mean in zip(parameters, means, strict=True):
        agrees(solution.result("posterior_mean", parameter), mean)
    density = np.exp(log_joint(case, means)) / evidence
    agrees(solution.result("posterior"), density, **dict(zip(parameters, means, strict=True)))
    first = case.log_density(np.array(case.observed), *(each[..., None] for each in points))[..., 0]
    agrees(solution.result("predictive"), (np.exp(first) * weights).sum() / evidence, new=0)


@pytest.mark.parametrize("name", VECTORS)
def test_a_vector_of_probabilities(name):
    arguments = VECTORS[name]
    solution, alpha, observed = (
        solve(**arguments),
        arguments["values"]["alpha"],
        arguments["observed"],
    )
    assert solution, solution
    rows = np.array(observed) if name == "multinomial" else np.eye(3)[np.array(observed) - 1]

    def joint(a, b, with_prior=True):
        theta = np.array([a, b, 1 - a - b])
        if theta.min() <= 0:
            return 0.0
        ways = special.factorial(rows.sum(1)) / special.factorial(rows).prod(1)
        prior = np.prod(theta ** (np.array(alpha) - 1)) / np.exp(log_beta) if with_prior else 1
        return np.prod(ways) * np.prod(theta**rows) * prior

    log_beta = special.gammaln(alpha).sum() - special.gammaln(sum(alpha))
    for quantity in ("mle", "map"):
        best = optimize.minimize(
            lambda t, q=quantity: -np.log(joint(*t, q == "map")), [0.3, 0.3], method="Nelder-Mead"
        ).x
        assert solution.result(quantity).value[:2] == pytest.approx(best, abs=1e-3)
    evidence, first = (
        integrate.dblquad(lambda b, a, n=n: a**n * joint(a, b), 0, 1, 0, lambda a: 1 - a)[0]
        for n in (0, 1)
    )
    assert solution.result("evidence").value == pytest.approx(evidence)
    assert solution.result("posterior_mean").value[0] == pytest.approx(first / evidence)
    values = {"x": observed, r"\alpha": alpha, "K": 3, "M": 3, "N": len(observed), "k": 1}
    for quantity, expected in (("evidence", evidence), ("posterior_mean", first / evidence)):
        formula = read(solution.result(quantity).latex)
        assert float(numeric.evaluate(formula, values)) == pytest.approx(expected)
