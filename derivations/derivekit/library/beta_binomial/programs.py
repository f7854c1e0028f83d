"""The model as code, short enough to print.

The imports are inside the functions, so that the code runs as it is printed. Given fractions,
`token_predictives` returns fractions.
"""


def beta_parameters(beta: float, n_1: float) -> tuple[float, float]:
    if not (beta > 0 and 0 < n_1 < 1):
        raise ValueError("beta must be positive, and 0 < n_1 < 1")
    return beta * n_1, beta * (1 - n_1)


def beta_pdf(theta: float, beta: float, n_1: float) -> float:
    """The Beta density with concentration beta and mean n_1."""
    from math import exp, inf, lgamma, log, log1p

    a, b = beta_parameters(beta, n_1)
    if theta < 0 or theta > 1:
        return 0.0
    if theta in (0, 1):  # log(0) has no value, so take the limit
        near, far = (a, b) if theta == 0 else (b, a)
        return inf if near < 1 else far if near == 1 else 0.0
    powers = (a - 1) * log(theta) + (b - 1) * log1p(-theta)
    return exp(powers + lgamma(beta) - lgamma(a) - lgamma(b))


def sample(
    weights: list[float],
    n: int,
    seed: int | None = None,
) -> list[int]:
    """n indices, from 0, drawn in proportion to the weights."""
    import numpy as np

    totals = np.cumsum(weights, dtype=float)
    if min(weights, default=-1) < 0 or not 0 < totals[-1] < np.inf:
        raise ValueError("weights must be >= 0, with a sum in (0, inf)")
    u = np.random.default_rng(seed).random(n) * totals[-1]
    return [int(k) for k in np.searchsorted(totals, u, side="right")]


def generate_corpus(
    beta: float,
    n_1: float,
    n: int,
    seed: int | None = None,
) -> list[str]:
    """Draw theta from the prior, and then n tokens that share it."""
    import numpy as np

    a, b = beta_parameters(beta, n_1)
    rng = np.random.default_rng(seed)
    theta = rng.beta(a, b)
    draws = sample([theta, 1 - theta], n, int(rng.integers(2**63)))
    return [("no", "yes")[k] for k in draws]


def token_predictives(
    new: list[str],
    old: list[str],
    beta: float,
    n_1: float,
) -> list[float]:
    """The probability of each new token, given all before it."""
    a, b = beta_parameters(beta, n_1)
    counts = {"no": a, "yes": b}
    probabilities = []
    for token in [*old, *new]:
        if token not in counts:
            raise ValueError(f"{token!r} is neither 'no' nor 'yes'")
        probabilities.append(counts[token] / sum(counts.values()))
        counts[token] += 1
    return probabilities[len(old) :]
