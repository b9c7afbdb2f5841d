"""Methods side by side on one task, summarised as Agarwal et al. advise (arXiv 2108.13264)."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pandaspin_env import SettingError
from pandaspin_env.errors import unknown

from ..reporting.estimates import Estimate
from ..reporting.over_runs import improvement, interquartile_mean
from ..reporting.reports import PaperReport, Row, Section
from ..tournaments.matches import FORFEITS
from .trained import CPU, WALL

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

EXPLOITABILITY = "exploitability"
# The kinds of row.
BASELINE, REFERENCE, YOURS = "baseline", "reference", "yours"
# What else a row must say to be read rightly, by the field of its runs.
NOTES = {
    "network": "{} network",
    "helped_by": "uses {}",
    "start_from": "began from {}",
    "trained_against": "trained against {}",
    "incidents": "{}",
}
SAME_BUDGET = 1.05  # a run ends with a whole update, so a little past its budget


class Comparison(PaperReport):
    """Each method's runs on one task. Printing it shows their summary."""

    kind = "compare"
    format = 2
    table_names = ("runs", "curves", "scores")

    def __post_init__(self) -> None:
        if "scores" not in self.tables:
            seeds: dict[tuple[str, str], list[Estimate]] = {}
            for row in self.tables["runs"]:
                seeds.setdefault((row["method"], row["score"]), []).append(row["value"])
            self.tables["scores"] = [
                {"method": key[0], "score": key[1], "value": interquartile_mean(v), "seeds": len(v)}
                for key, v in seeds.items()
            ]

    @cached_property
    def scores(self) -> dict[tuple[str, str], Estimate]:
        """By method and score, the interquartile mean over seeds."""
        return {(row["method"], row["score"]): row["value"] for row in self.tables["scores"]}

    def improvement(self, method: str, other: str) -> Estimate:
        """The probability that a run of one method has a better headline score than the other's.

        Args:
            method: A method's name.
            other: The one that it is compared with.

        Raises:
            SettingError: There is no such method.
        """
        for name in {method, other}.difference(self._ranked):
            raise SettingError(unknown("method", name, self._ranked))
        one, two = ([row["value"].mean for row in self._runs(name)] for name in (method, other))
        return improvement(two, one) if self._exact else improvement(one, two)

    def plot(self, methods: Sequence[str] | None = None, ax: "Axes | None" = None) -> "Figure":
        """A learning curve for each method, with its interval. Your own stand out.

        Args:
            methods: The rows to show. By default, all.
            ax: Where to draw. By default, in a new figure.

        Raises:
            SettingError: There is no such method.
        """
        return plot_together([self], methods, ax)

    def _curve(self, method: str) -> list[tuple[float, Estimate]]:
        """Seeds are matched point by point, from the last, as far back as all of them go."""
        headline, seeds = self.about["headline"], dict[int, list[Row]]()
        for row in self.tables["curves"]:
            if row["method"] == method and row.get("score", headline) == headline:
                seeds.setdefault(row["seed"], []).insert(0, row)
        for last, *earlier in seeds.values():  # a run may be rated twice as it ends
            if earlier and last["samples"] < SAME_BUDGET * earlier[0]["samples"]:
                del seeds[last["seed"]][1]
        return [
            (
                float(np.mean([row["samples"] for row in rows])),
                interquartile_mean([Estimate(*np.broadcast_to(row["value"], 3)) for row in rows]),
            )
            for rows in zip(*seeds.values(), strict=False)
        ][::-1]

    def _sections(self) -> list[Section]:
        rows = [self._cells(method) for method in sorted(self._ranked, key=self._group)]
        heading = [name for name in rows[0] if name != "notes" or any(row[name] for row in rows)]
        what = "Exploitability, where less is better" if self._exact else "Win rates"
        summary = self.about.get("summary", "interquartile mean")
        title = f"{self.about['task']}. {what}: the {summary}, with its 95% interval."
        if self.about["hardware"]:
            title += f" The baselines' seconds are on one core of {self.about['hardware']}."
        table = [heading, *([row[name] for name in heading] for row in rows)]
        sections = [Section(title, table, for_paper=True)]
        if pairs := [[*pair, f"{self.improvement(*pair):.0%}"] for pair in self._pairs]:
            title = (
                f"The probability that a run improves on another's {self.about['headline']} score"
            )
            sections.append(Section(title, [["method", "over", "probability"], *pairs]))
        return sections

    def _cells(self, method: str) -> dict[str, str]:
        runs, form = self._runs(method), "z.4f" if self._exact else ".1%"
        cells = {
            "method": method,
            "seeds": "" if runs[0]["kind"] == REFERENCE else str(len(runs)),
            "decisions": _decisions(runs),
            "CPU seconds": _seconds(runs),
        }
        for score in dict.fromkeys(score for _, score in self.scores):
            cells[score] = _figure(self.scores.get((method, score)), form)
        if self._exact:
            cells["measured"] = ", ".join(_different(runs, "measured"))
        notes = (NOTES[name].format(each) for name in NOTES for each in _different(runs, name))
        return cells | {"notes": "; ".join(notes)}

    def _stamp(self) -> Row:
        about = self.about
        return {
            "task": about["task"],
            "edition": about["edition"],
            "pandaspin": about["versions"]["pandaspin"],
        }

    def _upgraded(self, stored_format: int) -> Self:
        """In format 1, a user's run was timed by the wall clock."""
        for row in self.tables["runs"]:
            row["clock"] = WALL if row["kind"] == YOURS else CPU
        return self

    def _runs(self, method: str) -> list[Row]:
        key = method, self.about["headline"]
        return [row for row in self.tables["runs"] if (row["method"], row["score"]) == key]

    def _group(self, method: str) -> tuple[bool, bool]:
        """Those with outside help stand after the other learners, and reference agents last."""
        run = self._runs(method)[0]
        return run["kind"] == REFERENCE, bool(run.get("helped_by"))

    def _is_yours(self, method: str) -> bool:
        return self._runs(method)[0]["kind"] == YOURS

    @property
    def _exact(self) -> bool:
        return self.about["headline"] == EXPLOITABILITY

    @property
    def _ranked(self) -> list[str]:
        """Best first."""
        headline = self.about["headline"]
        means = {name: own.mean for (name, score), own in self.scores.items() if score == headline}
        return sorted(means, key=means.__getitem__, reverse=not self._exact)

    @property
    def _pairs(self) -> list[tuple[str, str]]:
        """Of those with several seeds: the user's with each other, or else each with the next."""
        learners = [name for name in self._ranked if len(self._runs(name)) > 1]
        yours = filter(self._is_yours, learners)
        pairs = [(one, other) for one in yours for other in learners if other != one]
        return pairs or list(pairwise(name for name in learners if not any(self._group(name))))


def plot_together(
    comparisons: Sequence[Comparison], methods: Sequence[str] | None, axes: Any
) -> "Figure":
    """Each on its own axes. A method has one style on all, whichever others are shown."""
    from ..reporting import learning_curves, plots

    kinds = {name: each._runs(name)[0]["kind"] for each in comparisons for name in each._ranked}
    shown = list(kinds) if methods is None else [methods] if isinstance(methods, str) else methods
    for name in set(shown) - kinds.keys():
        raise SettingError(unknown("method", name, kinds))
    if axes is None:
        figure, axes = plots.panels(1, 4.2 * len(comparisons), len(comparisons))
        figure.set_figwidth(8.5)
    if len(grid := np.ravel(axes)) != len(comparisons):
        raise SettingError(f"it needs {len(comparisons)} axes, one for each task, not {len(grid)}")
    styles = learning_curves.styles(
        *(sorted(name for name in kinds if kinds[name] == kind) for kind in (BASELINE, YOURS))
    )
    for report, own in zip(comparisons, grid, strict=True):
        headline = report.about["headline"]
        rows = [
            learning_curves.Method(
                _plot_name(name, report._runs(name)),
                report.scores[name, headline],
                report._curve(name),
                styles.get(name),
            )
            for name in report._ranked
            if name in shown
        ]
        against = "" if headline in ("seen", "unseen") else "against "
        label = headline if report._exact else f"win rate, {against}{headline}"
        if rows:
            learning_curves.draw(own, rows, report.about["task"], label, report._exact)
    return grid[0].figure


def _plot_name(method: str, runs: list[Row]) -> str:
    """A picture is often shown without its table, so it carries the notes that matter most."""
    notes = [network for network in _different(runs, "network") if network not in method]
    notes += ["with help"] * bool(_different(runs, "helped_by"))
    notes += [f"from {weights}" for weights in _different(runs, "start_from")]
    notes += ["forfeits"] * any(FORFEITS in each for each in _different(runs, "incidents"))
    return f"{method} ({', '.join(notes)})" if notes else method


def _different(runs: list[Row], name: str) -> list[str]:
    """Incidents are each run's own, so two runs with as many are not shown as one."""
    values = [run[name] for run in runs if run.get(name)]
    return values if name == "incidents" else list(dict.fromkeys(values))


def _decisions(runs: list[Row]) -> str:
    samples = [run["samples"] for run in runs]
    if None in samples:
        return ""
    if max(samples) > SAME_BUDGET * min(samples):
        return f"{min(samples):,} to {max(samples):,}"
    return f"{np.mean(samples):,.0f}"


def _seconds(runs: list[Row]) -> str:
    # A baseline's runs on other hardware than the title's are not timed.
    timed = [run for run in runs if run["seconds"] or run["kind"] != BASELINE]
    if not timed or any(run["seconds"] is None for run in timed):
        return ""
    wall = " (wall time)" if any(run.get("clock") == WALL for run in timed) else ""
    return f"{np.mean([run['seconds'] for run in timed]):,.0f}{wall}"


def _figure(value: Estimate | None, form: str) -> str:
    return "" if value is None else format(value if value.low < value.high else value.mean, form)
