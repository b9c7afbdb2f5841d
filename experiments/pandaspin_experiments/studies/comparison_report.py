"""Methods side by side on one task, summarised as Agarwal et al. advise (arXiv 2108.13264)."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from pandaspin_env import SettingError
from pandaspin_env.errors import unknown

from ..reporting.estimates import Estimate
from ..reporting.over_runs import improvement, interquartile_mean
from ..reporting.reports import PaperReport, Row, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

EXPLOITABILITY = "exploitability"
# The kinds of row.
BASELINE, REFERENCE, YOURS = "baseline", "reference", "yours"


class Comparison(PaperReport):
    """Each method's runs on one task. Printing it shows their summary."""

    kind = "compare"
    table_names = ("runs", "curves")

    @property
    def scores(self) -> dict[tuple[str, str], Estimate]:
        """By method and score, the interquartile mean over seeds."""
        keys = dict.fromkeys((row["method"], row["score"]) for row in self.tables["runs"])
        return {key: interquartile_mean([row["value"] for row in self._runs(*key)]) for key in keys}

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

    def plot(self) -> "Figure":
        """The learning curves and the last scores, as a matplotlib figure."""
        from ..reporting import plots

        names, scores, headline = self._ranked, self.scores, self.about["headline"]
        figure, (curves, lasts) = plots.panels(2, max(4, 1.5 + 0.3 * len(names)))
        figure.set_figwidth(11)
        label = headline if self._exact else f"win rate: {headline}"
        plots.intervals(lasts, label, names, [scores[name, headline] for name in names], None)
        self._draw_curves(curves)
        curves.set(title=self.about["task"], xlabel="decisions", ylabel=label)
        if not self._exact:
            curves.yaxis.set_major_formatter(plots.percent())
            lasts.xaxis.set_major_formatter(plots.percent())
        if curves.get_legend_handles_labels()[0]:
            figure.legend(loc="outside lower center", ncols=4, frameon=False)
        return figure

    def _draw_curves(self, axes: "Axes") -> None:
        from ..reporting import plots

        plots.count_samples(axes)
        drawn = [name for name in self._ranked if self._curve(name)]
        for place, name in enumerate(drawn):
            samples, values = zip(*self._curve(name), strict=True)
            lap, shade = divmod(place, len(plots.COLOURS))
            (means, lows, highs), colour = np.array(values).T, plots.COLOURS[shade]
            style, width = ("o-", "s--", "^:")[lap % 3], 2.5 if self._kind(name) == YOURS else 1.2
            # A legend would leave out a name that begins with an underscore.
            label = f" {plots.label(name)}"
            axes.plot(samples, means, style, ms=3, lw=width, color=colour, label=label)
            axes.fill_between(samples, lows, highs, alpha=0.15, linewidth=0, color=colour)

    def _curve(self, method: str) -> list[tuple[float, Estimate]]:
        """Seeds are matched point by point, from the last, as far back as all of them go."""
        seeds: dict[int, list[Row]] = {}
        for row in self.tables["curves"]:
            if row["method"] == method:
                seeds.setdefault(row["seed"], []).insert(0, row)
        return [
            (
                float(np.mean([row["samples"] for row in rows])),
                interquartile_mean([Estimate(*[row["value"]] * 3) for row in rows]),
            )
            for rows in zip(*seeds.values(), strict=False)
        ][::-1]

    def _sections(self) -> list[Section]:
        scores, form = self.scores, ".3f" if self._exact else ".1%"
        columns = list(dict.fromkeys(score for _, score in scores))
        rows = [["method", "seeds", "decisions", "seconds", *columns]]
        for method in self._ranked:
            runs = self._runs(method)
            seeds = "" if self._kind(method) == REFERENCE else str(len(runs))
            # A baseline's runs on other hardware than the title's are not timed.
            timed = [run for run in runs if run["seconds"] or run["kind"] != BASELINE]
            budget = _mean_of(runs, "samples"), _mean_of(timed, "seconds")
            cells = (_cell(scores.get((method, column)), form) for column in columns)
            rows.append([method, seeds, *budget, *cells])
        what = "Exploitability, where less is better" if self._exact else "Win rates"
        title = f"{self.about['task']}. {what}: the interquartile mean, with its 95% interval."
        if self.about["hardware"]:
            title += f" The baselines' seconds are on one core of {self.about['hardware']}."
        sections = [Section(title, rows, for_paper=True)]
        if pairs := [[*pair, f"{self.improvement(*pair):.0%}"] for pair in self._pairs]:
            title = (
                f"The probability that a run improves on another's {self.about['headline']} score"
            )
            sections.append(Section(title, [["method", "over", "probability"], *pairs]))
        return sections

    def _stamp(self) -> Row:
        return {"task": self.about["task"], "pandaspin": self.about["versions"]["pandaspin"]}

    def _runs(self, method: str, score: str | None = None) -> list[Row]:
        key = method, score or self.about["headline"]
        return [row for row in self.tables["runs"] if (row["method"], row["score"]) == key]

    def _kind(self, method: str) -> str:
        return self._runs(method)[0]["kind"]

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
        yours = [name for name in learners if self._kind(name) == YOURS]
        pairs = [(one, other) for one in yours for other in learners if other != one]
        return pairs or list(pairwise(learners))


def _mean_of(runs: list[Row], name: str) -> str:
    amounts = [run[name] for run in runs]
    return "" if not amounts or None in amounts else f"{np.mean(amounts):,.0f}"


def _cell(value: Estimate | None, form: str) -> str:
    return "" if value is None else format(value if value.low < value.high else value.mean, form)
