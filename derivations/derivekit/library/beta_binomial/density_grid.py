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
    # Fixed margins, because fitting 25 panels automatically takes longer than drawing them.
    picture.set_layout_engine(None)
    margins = {"left": 0.08, "right": 0.9, "bottom": 0.11, "top": 0.95, "hspace": 0.25}
    grid = picture.subplots(len(CONCENTRATIONS), len(MEANS), gridspec_kw=margins)
    for row, beta, top in zip(grid, CONCENTRATIONS, (2, 4, 4, 8, 20), strict=True):
        for axes, n_1 in zip(row, MEANS, strict=True):
            axes.plot(thetas, [min(beta_pdf(theta, beta, n_1), 2 * top) for theta in thetas])
            axes.axvline(n_1, color="0.5", linestyle=":", linewidth=0.8)
            axes.set(xlim=(-0.04, 1.04), ylim=(0, top), xticks=[], yticks=[])
        row[0].set_yticks([0, top])
        row[-1].text(1.08, 0.5, f"β = {beta}", transform=row[-1].transAxes, va="center")
    for first, last, n_1 in zip(grid[0], grid[-1], MEANS, strict=True):
        first.set_title(f"$n_1$ = {n_1}")
        last.set_xticks([0, 1])
    picture.supxlabel(r"probability $\theta$ of “no”", size="medium")
    picture.supylabel(r"density $p(\theta)$", size="medium", x=0)
