"""The picture of a run's evaluations."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..reporting.plots import count_samples, label
from .evaluation import Row
from .options import TrainOptions

MARKERS: dict[str, Any] = {"marker": "o", "markersize": 3}


def curve(
    rows: Sequence[Row],
    options: TrainOptions,
    opponents: Sequence[str] | None = None,
    measures: Sequence[str] = (),
) -> Figure:
    """A panel of win rates, against `options.evaluate` by default, and a panel for each measure."""
    opponents = [str(each) for each in options.evaluate] if opponents is None else opponents
    rates = bool(opponents) or not measures
    count = rates + len(measures)
    figure = Figure(figsize=(7, 1.5 + 2.5 * count), layout="constrained")
    panels = list(figure.subplots(count, sharex=True, squeeze=False)[:, 0])
    if rates:
        _win_rates(panels[0], rows, opponents, options.players)
        figure.legend(loc="outside right center", frameon=False)
    for axes, name in zip(panels[rates:], measures, strict=True):
        samples, values = _series(rows, name, "samples", name)
        axes.plot(samples, values, color="black", **MARKERS)
        axes.set_ylabel(label(name))
        if all(value >= 0 for value in values):
            axes.set_ylim(bottom=0)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_title(f"{label(options.algo_name)}, {options.players} players")
    panels[-1].set_xlabel("samples")
    count_samples(panels[-1])
    return figure


def _win_rates(axes: Axes, rows: Sequence[Row], opponents: Sequence[str], players: int) -> None:
    for name in opponents:
        samples, mean, low, high = _series(
            rows, name, "samples", name, f"{name}_low", f"{name}_high"
        )
        if samples:
            (line,) = axes.plot(samples, mean, label=f"against {label(name)}", **MARKERS)
            axes.fill_between(samples, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.axhline(1 / players, color="grey", linestyle=":", label="even")
    axes.set(ylabel="games won, with 95% interval", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _series(rows: Sequence[Row], name: str, *columns: str) -> list[list[float]]:
    """Columns of the rows that have `name`: a resumed run may measure other things."""
    return [[row[column] for row in rows if name in row] for column in columns]
