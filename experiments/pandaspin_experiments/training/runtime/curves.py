"""The picture of a run's evaluations."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...reporting.plots import count_samples, label
from ..options import TrainOptions
from .evaluation import Row, column_of, table_sizes

MARKERS: dict[str, Any] = {"marker": "o", "markersize": 3}


def curve(
    rows: Sequence[Row],
    options: TrainOptions,
    opponents: Sequence[str],
    measures: Mapping[str, str],
) -> Figure:
    """A panel of win rates for each table size, and a panel for each measure, with its label."""
    sizes = table_sizes(options) if opponents or not measures else []
    rates, count = len(sizes), len(sizes) + len(measures)
    figure = Figure(figsize=(7, 1.5 + 2.5 * count), layout="constrained")
    panels = list(figure.subplots(count, sharex=True, squeeze=False)[:, 0])
    for axes, players in zip(panels, sizes or [options.players], strict=False):
        axes.set_title(f"{label(options.algo_name)}, {players} players")
        if rates:
            columns = {name: column_of(name, players, options) for name in opponents}
            _win_rates(axes, rows, columns, players)
    if rates:
        handles = panels[sizes.index(options.players)].get_legend_handles_labels()
        figure.legend(*handles, loc="outside right center", frameon=False)
    for axes, name in zip(panels[rates:], measures, strict=True):
        samples, values = _series(rows, name, "samples", name)
        axes.plot(samples, values, color="black", **MARKERS)
        axes.set_ylabel(label(measures[name]))
        if all(value >= 0 for value in values):
            axes.set_ylim(bottom=0)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("samples")
    count_samples(panels[-1])
    return figure


def _win_rates(axes: Axes, rows: Sequence[Row], columns: Mapping[str, str], players: int) -> None:
    for place, (opponent, name) in enumerate(columns.items()):
        samples, mean, low, high = _series(
            rows, name, "samples", name, f"{name}_low", f"{name}_high"
        )
        if samples:
            colour = f"C{place}"
            axes.plot(samples, mean, color=colour, label=f"against {label(opponent)}", **MARKERS)
            axes.fill_between(samples, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.axhline(1 / players, color="grey", linestyle=":", label="even")
    axes.set(ylabel="games won, with 95% interval", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _series(rows: Sequence[Row], name: str, *columns: str) -> list[list[float]]:
    """Columns of the rows that have `name`: a resumed run may measure other things."""
    return [[row[column] for row in rows if name in row] for column in columns]
