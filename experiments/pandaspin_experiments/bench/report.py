"""The measurements and their ratios, as Markdown tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pandaspin_env.typing import Array

from ..reporting.estimates import Estimate
from ..reporting.markup import markdown_table
from .exact import LABELS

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
    "history": f"`BatchEnv`, {FEW:,} games, one thread, `history=32`",
    "empty_aec": "An AEC environment with no game in it",
    "holdem": "PettingZoo Texas Hold'em",
    "rlcard": "RLCard Dou Dizhu",
    "openspiel": "OpenSpiel Dou Dizhu",
    "mahjong": f"Pgx Sparrow Mahjong, {PGX_GAMES:,} games",
    "leduc": f"Pgx Leduc Hold'em, {PGX_GAMES:,} games",
    "leduc_usual": f"Pgx Leduc Hold'em, {USUAL:,} games",
}
MOVE_RATES = {"moves": f"`moves()` and `play()`, {FEW:,} games of two players, one thread"}


class Ratio(NamedTuple):
    title: str
    top: str | float
    bottom: str | float
    """The figure is `top / bottom`, round by round. A name stands for its measurements."""
    form: str = "{:.1f}"


RATIOS = (
    Ratio("AEC over Texas Hold'em", "aec", "holdem"),
    Ratio("AEC over the empty AEC", "aec", "empty_aec", "{:.0%}"),
    Ratio("One thread over OpenSpiel Dou Dizhu", "usual", "openspiel"),
    Ratio("Two threads over one", "usual_two", "usual", "{:.2f}"),
    Ratio(f"Two threads over Pgx Leduc at {PGX_GAMES:,} games", "usual_two", "leduc"),
    Ratio(f"Two threads over Pgx Leduc at {USUAL:,} games", "usual_two", "leduc_usual"),
    Ratio(f"Time a decision, {MANY:,} games over {FEW:,}", "few", "many", "{:.2f}"),
    Ratio("Speed with `history=32`, over that with none", "history", "few", "{:.0%}"),
    Ratio("Moves described in one step of OpenSpiel Dou Dizhu", "moves", "openspiel"),
    Ratio("Best responses at 3 seats over 2", "three_response", "response", "{:.2f}"),
    Ratio("CFR+ over OpenSpiel's, for each node", "cfr", "openspiel_cfr"),
    Ratio("Best responses over OpenSpiel's, for each node", "response", "openspiel_response"),
    Ratio("CFR+ over LiteEFG's, for each node", "cfr", "liteefg_cfr"),
    Ratio("Best responses over LiteEFG's, for each node", "response", "liteefg_response"),
    Ratio("Bytes a game, output buffers included", "bytes", 1, "{:,.0f}"),
    Ratio(f"With whole moves and `history=32`, at {FEW:,} games", "few_bytes", 1, "{:,.0f}"),
    Ratio(f"With whole moves and `history=32`, at {MANY:,} games", "many_bytes", 1, "{:,.0f}"),
    Ratio("Microseconds for `Game.copy()`", 1e6, "copy"),
    Ratio("Microseconds for `Game.determinize()`", 1e6, "determinize"),
    Ratio("MaskablePPO's time in the games and `greedy`", "training", 1, "{:.1%}"),
    Ratio("Seconds to the README's first finished game, compiling", "first_game", 1),
    Ratio("Seconds to the first step, compiling", "first_start", 1),
    Ratio("Seconds to the first step, later", "later_start", 1),
)


def report(results: Mapping[str, Any]) -> str:
    about, measured = results["about"], results["measured"]
    parts = [
        f"{about['processor']}, {about['cores']} cores, Python {about['versions']['python']}. "
        "Each figure is the median, with the least and the most.\n"
    ]
    for unit, titles in (("Decisions", RATES), ("Moves", MOVE_RATES), ("Tree nodes", LABELS)):
        rates = [
            (titles[name], _spread(measured[name], _rounded)) for name in titles if name in measured
        ]
        parts.append(_table(("Workload", f"{unit} a second"), rates))
    parts.append(_table(("Measure", "Result"), list(_ratios(measured))))
    parts.append(strength_table(results.get("strength", {})))
    return "\n".join(filter(None, parts))


def strength_table(trainers: Mapping[str, Any]) -> str:
    rivals = next(iter(trainers.values()))["win_rates"] if trainers else ()
    rows = [
        [
            f"`{algo}`",
            f"{own['seconds']:.0f}",
            _rounded(own["samples"]),
            _rounded(own["samples"] / own["seconds"]),
            *(f"{Estimate(*rate):.1%}" for rate in own["win_rates"].values()),
        ]
        for algo, own in trainers.items()
    ]
    return _table(
        ["Trainer", "CPU seconds", "Samples", "A second", *(f"Wins against `{r}`" for r in rivals)],
        rows,
    )


def _ratios(measured: Mapping[str, Sequence[float]]) -> Iterator[tuple[str, str]]:
    for title, top, bottom, form in RATIOS:
        terms = [measured.get(term) if isinstance(term, str) else [term] for term in (top, bottom)]
        if terms[0] and terms[1]:
            yield title, _spread(np.divide(terms[0], terms[1]), form.format)


def _spread(figures: Array, written: Callable[[float], str]) -> str:
    middle = written(float(np.median(figures)))
    if len(figures) == 1:
        return middle
    return f"{middle} ({written(min(figures))} to {written(max(figures))})"


def _rounded(rate: float) -> str:
    """To three figures."""
    return f"{float(f'{rate:.3g}'):,.0f}"


def _table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return markdown_table([heading, *rows], aligned=True) if rows else ""
