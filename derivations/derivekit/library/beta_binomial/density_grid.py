"""The prior density, drawn for a grid of concentrations and means."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivekit.library.beta_binomial.programs import beta_pdf

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CONCENTRATIONS = (0.1, 1, 2, 10, 100)
MEANS = (0.05, 0.25, 0.5, 0.75, 0.95)


def draw_densities(picture: Figure) -> None:
    # Points crowd towards the ends, where the densities are steepest.
    half = [(step / 70) ** 2 / 2 for step in range(71)]
    thetas = [*half, *(1 - theta for theta in reversed(half))]
    # A row's five panels share one pair of axes, which is three times quicker to draw.
    starts = [1.25 * column for column in range(len(MEANS))]
    means = [start + n_1 for start, n_1 in zip(starts, MEANS, strict=True)]
    picture.set_layout_engine(None)
    margins = {"left": 0.08, "right": 0.9, "bottom": 0.11, "top": 0.95, "hspace": 0.25}
    rows = picture.subplots(len(CONCENTRATIONS), gridspec_kw=margins)
    for axes, beta, top in zip(rows, CONCENTRATIONS, (2, 4, 4, 8, 20), strict=True):
        for start, n_1 in zip(starts, MEANS, strict=True):
            heights = [min(beta_pdf(theta, beta, n_1), 2 * top) for theta in thetas]
            axes.plot([start + theta for theta in thetas], heights, "k-")
        axes.hlines([0] * len(starts), starts, [start + 1 for start in starts], "0.4", lw=0.8)
        axes.vlines(means, 0, top, "0.4", ":", lw=0.8)
        axes.spines["bottom"].set_visible(False)
        axes.set(xlim=(-0.12, starts[-1] + 1.05), ylim=(-top / 40, top), xticks=[], yticks=[0, top])
        axes.text(1.02, 0.5, f"β = {beta}", transform=axes.transAxes, va="center")
    for start, n_1 in zip(starts, MEANS, strict=True):
        rows[0].text(start + 0.5, 2.2, f"$n_1$ = {n_1}", ha="center", va="bottom")
    rows[-1].set_xticks([start + end for start in starts for end in (0, 1)], [0, 1] * len(starts))
    rows[-1].set_xlabel(r"probability $\theta$ of “no”")
    picture.supylabel(r"density $p(\theta)$", size="medium", x=0)
