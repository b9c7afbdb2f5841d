"""Methods as a picture: for each task, their learning curves beside their last scores."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import plots
from .estimates import Estimate

LINES = ("o-", "s--", "^:")


class Panel(NamedTuple):
    task: str
    label: str
    in_percent: bool
    lasts: Mapping[str, Estimate]
    """By method, best first."""
    curves: Mapping[str, Sequence[tuple[float, Estimate]]]
    """Samples and scores, for the methods that have them."""
    bold: set[str]


def draw(panels: Sequence[Panel]) -> Figure:
    height = max(4, 1.5 + 0.3 * max(len(panel.lasts) for panel in panels))
    figure, grid = plots.panels(2, height * len(panels), len(panels))
    figure.set_figwidth(11)
    # A method has one style in every panel.
    names, lines = list(dict.fromkeys(name for panel in panels for name in panel.curves)), {}
    for panel, left, right in zip(panels, grid[::2], grid[1::2], strict=True):
        for name, points in panel.curves.items():
            lap, shade = divmod(names.index(name), len(plots.COLOURS))
            samples, values = zip(*points, strict=True)
            (means, lows, highs), colour = np.array(values).T, plots.COLOURS[shade]
            style, width = LINES[lap % len(LINES)], 2.5 if name in panel.bold else 1.2
            (lines[name],) = left.plot(samples, means, style, ms=3, lw=width, color=colour)
            left.fill_between(samples, lows, highs, alpha=0.08, linewidth=0, color=colour)
        _finish(panel, left, right)
    if lines:
        # A legend would leave out a name that begins with an underscore.
        labels = [f" {plots.label(name)}" for name in lines]
        figure.legend(lines.values(), labels, loc="outside lower center", ncols=4, frameon=False)
    return figure


def _finish(panel: Panel, curves: Axes, lasts: Axes) -> None:
    plots.intervals(lasts, panel.label, list(panel.lasts), list(panel.lasts.values()), None)
    plots.count_samples(curves)
    curves.set(title=panel.task, xlabel="decisions", ylabel=panel.label)
    if panel.in_percent:
        curves.yaxis.set_major_formatter(plots.percent())
        lasts.xaxis.set_major_formatter(plots.percent())
