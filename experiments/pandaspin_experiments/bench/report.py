"""The measurements beside their targets, as Markdown tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pandaspin_env.typing import Array

FEW, USUAL, MANY = 1000, 8192, 100_000  # games in a batch
PGX_GAMES = 1024

# The rates, in decisions a second.
RATES = {
    "aec": "`pandaspin_v0.env()` in the usual loop",
    "few": f"`BatchEnv`, {FEW:,} games, one thread",
    "few_two": f"`BatchEnv`, {FEW:,} games, two threads",
    "usual": f"`BatchEnv`, {USUAL:,} games, one thread",
    "usual_two": f"`BatchEnv`, {USUAL:,} games, two threads",
    "many": f"`BatchEnv`, {MANY:,} games, one thread",
    "empty_aec": "An AEC environment with no game in it",
    "holdem": "PettingZoo Texas Hold'em",
    "rlcard": "RLCard Dou Dizhu",
    "openspiel": "OpenSpiel Dou Dizhu",
    "mahjong": f"Pgx Sparrow Mahjong, {PGX_GAMES:,} games",
    "leduc": f"Pgx Leduc Hold'em, {PGX_GAMES:,} games",
    "leduc_usual": f"Pgx Leduc Hold'em, {USUAL:,} games",
}


class Target(NamedTuple):
    title: str
    top: str | float
    bottom: str | float
    """The figure is `top / bottom`, round by round. A name stands for its measurements."""
    bound: float | None = None
    at_least: bool = True
    form: str = "{:.1f}"


TARGETS = (
    Target("AEC over Texas Hold'em", "aec", "holdem", 15, True),
    Target("AEC over the empty AEC", "aec", "empty_aec", 0.4, True, "{:.0%}"),
    Target("One thread over OpenSpiel Dou Dizhu", "usual", "openspiel", 8, True),
    Target("Two threads over one", "usual_two", "usual", 1.7, True, "{:.2f}"),
    Target(f"Two threads over Pgx Leduc at {PGX_GAMES:,} games", "usual_two", "leduc", 3, True),
    Target(f"Two threads over Pgx Leduc at {USUAL:,} games", "usual_two", "leduc_usual"),
    Target(f"Time a decision, {MANY:,} games over {FEW:,}", "few", "many", 2, False, "{:.2f}"),
    Target("Bytes a game, output buffers included", "bytes", 1, 4000, False, "{:,.0f}"),
    Target("Microseconds for `Game.copy()`", 1e6, "copy", 5, False),
    Target("Microseconds for `Game.determinize()`", 1e6, "determinize", 10, False),
    Target("MaskablePPO's time in the games and `greedy`", "training", 1, 0.1, False, "{:.1%}"),
    Target("Seconds to the first step, compiling", "first_start", 1, 60, False),
    Target("Seconds to the first step, later", "later_start", 1, 2, False),
)


def report(results: Mapping[str, Any]) -> str:
    about, measured = results["about"], results["measured"]
    rates = [
        (title, _spread(measured[name], _rounded))
        for name, title in RATES.items()
        if name in measured
    ]
    parts = [
        f"{about['processor']}, {about['cores']} cores, Python {about['versions']['python']}. "
        "Each figure is the median, with the least and the most.",
        _table(("Workload", "Decisions a second"), rates),
        _table(("Measure", "Result", "Target", "Met"), list(_verdicts(measured))),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _verdicts(measured: Mapping[str, Sequence[float]]) -> Iterator[tuple[str, ...]]:
    for title, top, bottom, bound, at_least, form in TARGETS:
        terms = [measured.get(term) if isinstance(term, str) else [term] for term in (top, bottom)]
        if terms[0] and terms[1]:
            figures = np.divide(terms[0], terms[1])
            target = verdict = ""
            if bound is not None:
                met = np.median(figures) >= bound if at_least else np.median(figures) <= bound
                target = f"at {'least' if at_least else 'most'} {form.format(bound)}"
                verdict = "yes" if met else "**no**"
            yield title, _spread(figures, form.format), target, verdict


def _spread(figures: Array, written: Callable[[float], str]) -> str:
    middle = written(float(np.median(figures)))
    if len(figures) == 1:
        return middle
    return f"{middle} ({written(min(figures))} to {written(max(figures))})"


def _rounded(rate: float) -> str:
    """To three figures."""
    return f"{float(f'{rate:.3g}'):,.0f}"


def _table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows] if rows else []
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
