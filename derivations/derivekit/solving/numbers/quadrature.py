"""Posterior averages by the trapezoidal rule, on a grid that is centred on the posterior."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from derivekit.solving.numbers.peak import MOST_INTEGERS, climbed, integers_of, known_digits
from derivekit.solving.numbers.surface import Surface

_NODES = {1: 8001, 2: 301, 3: 65}
_REACH = 80.0
_TOLERANCE = 1e-4


class Quadrature:
    """An answer is None unless the tails are negligible and half the nodes give the same."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        self._relative_error = 1e-7

    def _log_density(self, t: Any) -> Any:
        surface, t = self._surface, np.atleast_2d(t)
        stretch = sum(axis.log_stretch(t[:, place]) for place, axis in enumerate(surface.axes))
        logs = surface.at(surface.point(t)) + stretch
        return np.where(np.isfinite(logs), logs, -np.inf)

    @cached_property
    def _grid(self) -> tuple[Any, Any, Any, Any] | None:
        """The points, their log weights, the coarser grid's share, and which are far out."""
        surface, count = self._surface, len(self._surface.axes)
        if any(axis.is_integer for axis in surface.axes):
            if (points := integers_of(surface)) is None:
                return None
            return points, surface.at(points), 1.0, np.arange(len(points)) > MOST_INTEGERS // 10
        if count not in _NODES or not (climbs := climbed(self._log_density, surface)):
            return None
        centre = climbs[0][1]
        spread = self._spread(centre)
        reach = np.arcsinh(_REACH / np.linalg.norm(spread, axis=0))
        places = np.indices((_NODES[count],) * count).reshape(count, -1).T
        u = (2 * places / (_NODES[count] - 1) - 1) * reach
        t = centre + np.sinh(u) @ spread.T
        cell = np.prod(2 * reach / (_NODES[count] - 1)) * abs(np.linalg.det(spread))
        logs = self._log_density(t) + np.log(np.cosh(u)).sum(axis=1) + math.log(cell)
        coarse = (places % 2 == 0).all(axis=1) * 2.0**count
        # Near a finite end the nodes run out of digits long before the grid ends.
        is_bounded = [math.isfinite(a.upper) or a.lower not in (0, -math.inf) for a in surface.axes]
        is_far = (np.abs(t) > np.where(is_bounded, 30, 0.75 * _REACH)).any(axis=1)
        return surface.point(t), logs, coarse, is_far

    def _spread(self, centre: Any) -> Any:
        """A matrix that takes the unit ball to where the log density is within ½ of its peak."""
        top, steps = self._log_density(centre)[0], np.geomspace(1e-9, 3, 60)
        widths = []
        for direction in np.eye(len(centre)):
            drops = top - self._log_density(centre + steps[:, None] * direction)
            widths.append(steps[np.argmax(drops > 0.5)] if (drops > 0.5).any() else steps[-1])
        moves = np.diag(widths) / 2
        signs = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
        with np.errstate(all="ignore"):
            bend = [
                [self._log_density(centre + signs @ [a, b]) @ [-1, 1, 1, -1] for b in moves]
                for a in moves
            ]
        if not np.isfinite(bend).all() or np.linalg.eigvalsh(bend).min() < 1e-8:
            return np.diag(widths)
        return np.diag(widths) @ np.linalg.cholesky(np.linalg.inv(bend))

    @property
    def points(self) -> Any:
        return None if self._grid is None else self._grid[0]

    @cached_property
    def log_evidence(self) -> float | None:
        if self._grid is None or not np.isfinite(top := self._grid[1].max()):
            return None
        whole, error = self._sum(np.exp(self._grid[1] - top))
        if whole is None:
            return None
        self._relative_error += error / whole
        return float(top) + math.log(whole)

    def as_known(self, value: float) -> float:
        """A multiple of the evidence or of its reciprocal, to the digits that are known of that."""
        return known_digits(value, self._relative_error * abs(value))

    def average(self, values: Any) -> float | None:
        """Of a function with these values at the `points`."""
        if self._grid is None or self.log_evidence is None:
            return None
        weights = np.exp(self._grid[1] - self.log_evidence)
        whole, error = self._sum(terms := weights * np.where(weights > 0, values, 0))
        if whole is None:
            return None
        scale = np.abs(weights * np.where(weights > 0, values - whole, 0)).sum()
        return known_digits(whole, error + 1e-7 * scale + 1e-12 * np.abs(terms).sum())

    def _sum(self, terms: Any) -> tuple[float | None, float]:
        """And a bound on its error."""
        assert self._grid
        _, _, coarse, is_far = self._grid
        error = abs(terms.sum() - (terms * coarse).sum()) + np.abs(terms[is_far]).sum()
        return float(terms.sum()) if error <= _TOLERANCE * np.abs(terms).sum() else None, error
