"""Turn a matplotlib figure into vector bytes that are the same on every run."""

from __future__ import annotations

import io
import logging
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from .model import Drawing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EXPORT: Any = {
    "svg.hashsalt": "derivekit",
    "svg.fonttype": "path",
    "svg.image_inline": True,
    "pdf.fonttype": 42,
    "savefig.bbox": "tight",
    "savefig.pad_inches": 0.03,
}


def figure_style() -> AbstractContextManager[None]:
    """Settings for making a figure: type that suits the page, and lines that read in greyscale."""
    from cycler import cycler
    from matplotlib import style

    colours = ["#000000", "#1f5fa8", "#c8501e", "#2e8b57", "#8a63b0"]
    dashes = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]
    settings = {
        "figure.figsize": (5.2, 3.0),
        "font.family": ["STIXGeneral", "DejaVu Sans"],
        "font.size": 10,
        "mathtext.fontset": "cm",
        "axes.titlesize": 10,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=colours) + cycler(linestyle=dashes),
        "lines.linewidth": 1.2,
        "legend.frameon": False,
    }
    return style.context(["default", settings])


def draw(figure: Figure) -> Drawing:
    import matplotlib

    # It remarks on the age of matplotlib's own fonts each time that it embeds one.
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    svg, pdf = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context(_EXPORT):
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        unstamped = {"CreationDate": None, "Creator": None, "Producer": None}
        figure.savefig(pdf, format="pdf", metadata=unstamped)
    width = svg.getvalue().split(b'width="', 1)[1].split(b"pt", 1)[0]
    return Drawing(svg.getvalue(), pdf.getvalue(), float(width))
