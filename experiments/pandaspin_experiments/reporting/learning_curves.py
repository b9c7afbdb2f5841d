"""Methods as a paper's figure: a curve for each, with its interval."""

from collections.abc import Sequence
from itertools import cycle
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from . import plots
from .estimates import Estimate

# Paul Tol's muted colours, which stay distinct under colour blindness. Black is the user's.
COLOURS = (
    *("#332288", "#cc6677", "#117733", "#88ccee", "#aa4499"),
    *("#999933", "#44aa99", "#882255", "#ddcc77"),
)
MARKERS = "os^Dv<>PX*"
DASHES = ("-", "--", "-.")
LEAST = 1e-4  # on a log scale


class Method(NamedTuple):
    label: str
    last: Estimate
    curve: Sequence[tuple[float, Estimate]]
    """Samples and scores. Without any, it is a level line."""
    style: dict[str, Any] | None
    """None for a reference agent."""


def styles(baselines: Sequence[str], yours: Sequence[str]) -> dict[str, dict[str, Any]]:
    """By name. A few of the user's own are black, and no baseline is."""
    black = yours if baselines and len(yours) <= len(DASHES) else ()
    coloured = [name for name in (*baselines, *yours) if name not in black]
    found: dict[str, dict[str, Any]] = {
        name: {"color": colour, "marker": marker, "ls": DASHES[place // len(COLOURS) % 3]}
        for (place, name), colour, marker in zip(
            enumerate(coloured), cycle(COLOURS), cycle(MARKERS)
        )
    }
    for name, dashes in zip(black, DASHES, strict=False):
        found[name] = {"color": "black", "marker": "o", "ls": dashes}
    bold, plain = {"lw": 2.6, "ms": 4.5, "zorder": 4}, {"lw": 1.3, "ms": 3.5, "zorder": 3}
    return {name: own | (bold if name in yours else plain) for name, own in found.items()}


def draw(axes: Axes, methods: Sequence[Method], title: str, label: str, log: bool) -> None:
    """`methods` are best first. The legend has the worst at the top where it is the highest."""
    learners = [each for each in methods if each.style]
    means = [point.mean for each in learners for _, point in [*each.curve, (0, each.last)]]
    floor = max(min(means or [each.last.mean for each in methods]) / 2, LEAST) if log else -np.inf
    lines = {each.label: _line(axes, each, floor) for each in learners}
    for each in methods:
        if not each.style and each.last.mean >= floor:
            _reference(axes, each)
    plots.count_samples(axes)
    axes.set(title=title, xlabel="decisions", ylabel=label)
    axes.set_xlim(left=0)
    axes.grid(axis="y", color="0.93")
    if log:
        axes.set(yscale="log", ylim=(floor, 1))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        axes.yaxis.set_major_formatter(plots.percent())
    if names := list(lines)[:: -1 if log else 1]:
        labels, place = [_in_legend(name) for name in names], (1, 0.5)
        handles = [lines[name] for name in names]
        axes.legend(handles, labels, loc="center left", bbox_to_anchor=place, frameon=False)


def _in_legend(name: str) -> str:
    """Options go on further lines. The space keeps a name that begins with an underscore."""
    lines = wrap(name, 34, break_long_words=False, break_on_hyphens=False, max_lines=4)
    return "\n".join(f" {plots.label(line)}" for line in lines)


def _line(axes: Axes, method: Method, floor: float) -> Any:
    style = method.style or {}
    shade = {"color": style["color"], "alpha": 0.15, "lw": 0}
    if not method.curve:
        mean, low, high = np.maximum(method.last, floor)
        axes.axhspan(low, high, **shade)
        return axes.axhline(mean, **{key: style[key] for key in style.keys() - {"marker"}})
    samples, values = zip(*method.curve, strict=True)
    means, lows, highs = np.maximum(values, floor).T
    axes.fill_between(samples, lows, highs, **shade)
    if len(samples) == 1:
        axes.vlines(samples, lows, highs, color=style["color"])
    return axes.plot(samples, means, **style)[0]


def _reference(axes: Axes, agent: Method) -> None:
    """Their names stand side by side, since their levels may be close."""
    axes.axhline(agent.last.mean, color="0.6", lw=0.7, ls=":", zorder=1)
    place = 0.99 - 0.17 * (len(axes.texts) % 5), agent.last.mean
    words: Any = {"ha": "right", "va": "bottom", "color": "0.4", "fontsize": 8}
    axes.text(*place, plots.label(agent.label), transform=axes.get_yaxis_transform(), **words)
