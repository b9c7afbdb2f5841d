"""What the reports' pictures share. It leaves pyplot, and so the user's own figures, alone."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter

from .estimates import Estimate
from .markup import printable

# Okabe and Ito's colours, which stay distinct under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
LONGEST_LABEL = 40


class Picture(Figure):
    """A figure that draws itself in a notebook."""

    def _repr_png_(self) -> bytes:
        data = io.BytesIO()
        self.savefig(data, format="png")
        return data.getvalue()


def panels(columns: int, height: float, rows: int = 1, **sharing: Any) -> tuple[Figure, list[Axes]]:
    """A figure with a grid of axes. `sharing` is for `subplots`."""
    figure = Picture(figsize=(1.6 + 3.2 * columns, height), dpi=100, layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for axes in grid:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
    return figure, grid


def count_samples(axes: Axes) -> None:
    """Label the x axis as 500 k, 1 M and so on. More labels would run together."""
    axes.locator_params(axis="x", nbins=5)
    axes.xaxis.set_major_formatter(EngFormatter())


def intervals(
    axes: Axes, title: str, names: Sequence[str], estimates: Sequence[Estimate], even: float | None
) -> None:
    """A dot and a bar for each name, from the top down, and a line at the value `even`."""
    means, lows, highs = np.array(estimates).T
    places, errors = np.arange(len(names)), np.maximum([means - lows, highs - means], 0)
    axes.errorbar(means, places, xerr=errors, fmt="o", color=COLOURS[0], capsize=3, markersize=4)
    if even is not None:
        axes.axvline(even, color="grey", linewidth=0.8, linestyle="--")
    axes.locator_params(axis="x", nbins=5)  # more would overlap in a wide font
    axes.set_yticks(places, [label(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_title(label(title, 60), fontsize=10)
    axes.grid(axis="y", color="0.92")


def percent() -> FuncFormatter:
    """Labels an axis of shares in per cent."""
    return FuncFormatter(lambda share, _: f"{round(100 * share, 6):zg}%")


def label(text: str, longest: int = LONGEST_LABEL) -> str:
    """A user's text, short, and not taken for a formula."""
    text = printable(text)
    return (text if len(text) <= longest else f"…{text[1 - longest :]}").replace("$", r"\$")
