"""Many rounds of EM in floating point, and a picture of them."""

from __future__ import annotations

from collections.abc import Sequence
from math import log, prod
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Table = Sequence[Sequence[Any]]


class Round(NamedTuple):
    """What the parameters give after some rounds. Equal vectors have equal responsibilities."""

    log_likelihood: float
    responsibilities: dict[tuple[int, ...], list[float]]


def in_floating_point(vectors: Table, means: Table, rounds: int) -> list[Round]:
    """The start, with equal weights, and each round after it."""
    weights, found = [1 / len(means)] * len(means), []
    for _ in range(rounds + 1):
        joint = [
            [w * _chance(x, mu) for w, mu in zip(weights, means, strict=True)] for x in vectors
        ]
        r = [[each / sum(row) for each in row] for row in joint]
        by_vector = dict(zip(map(tuple, vectors), r, strict=True))
        found.append(Round(sum(log(sum(row)) for row in joint), by_vector))
        shares, features = list(zip(*r, strict=True)), list(zip(*vectors, strict=True))
        weights = [sum(each) / len(vectors) for each in shares]
        means = [[_average(feature, each) for feature in features] for each in shares]
    return found


def _chance(vector: Sequence[int], means: Sequence[Any]) -> float:
    return prod(float(mu if x else 1 - mu) for x, mu in zip(vector, means, strict=True))


def _average(values: Sequence[int], weights: Sequence[float]) -> float:
    return sum(x * w for x, w in zip(values, weights, strict=True)) / sum(weights)


def draw_progress(rounds: Sequence[Round], picture: Figure) -> None:
    left, right = picture.subplots(1, 2)
    left.plot([each.log_likelihood for each in rounds], marker="o", markersize=3, color="black")
    left.set(xlabel="rounds", ylabel=r"log-likelihood $\ell$")
    for vector, marker in zip(rounds[0].responsibilities, "os^vD<>x", strict=False):
        shares = [each.responsibilities[vector][0] for each in rounds]
        right.plot(shares, marker=marker, markersize=4, markerfacecolor="none", label=str(vector))
    right.set(xlabel="rounds", ylabel="responsibility $r_{n1}$", ylim=(-0.05, 1.05))
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5))
