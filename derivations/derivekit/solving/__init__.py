"""Give it a model, get the worked solution."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derivekit.solving.solution import Solution


def solve(
    density: Any,
    data: Any = "x",
    parameters: Any = (),
    *,
    prior: Any = None,
    assume: Any = (),
    covariates: Any = (),
    observed: Any = None,
    values: Mapping[Any, Any] | None = None,
) -> Solution:
    """Derive and check the estimates of a model and, given a prior, its posterior.

    `density` and `prior` are LaTeX, SymPy, terms or standard names; several priors are multiplied.
    `observed` is a list of numbers, a list of rows, or a dictionary of lists by name. `values`
    gives numbers to constants. Raises `InputError` if the input is no model or the data break it.
    """
    from derivekit.solving.scalar import solve_scalar
    from derivekit.solving.simplex import is_on_a_simplex, solve_on_a_simplex
    from derivekit.solving.stating.statement import Statement, read_formulas

    priors = [] if prior is None else _several(prior)
    given = Statement(
        density, _names(data), _names(parameters), priors, _several(assume), _names(covariates)
    )
    if is_on_a_simplex(given):
        return solve_on_a_simplex(given, observed, values or {})
    return solve_scalar(given, read_formulas(given), observed, values or {})


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _names(given: Any) -> list[Any]:
    """`"x, y"` is two names. A comma in a subscript separates nothing."""
    parts = (
        [name.strip() for name in re.split(r",(?![^{]*\})", each)]
        if isinstance(each, str)
        else [each]
        for each in _several(given)
    )
    return [name for part in parts for name in part]
