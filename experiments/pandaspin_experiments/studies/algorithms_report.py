"""The algorithm study's results, as tables and as curves."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pandaspin_env.typing import FilePath

from .. import storage
from ..reporting.estimates import Estimate
from ..reporting.markup import latex_table
from ..reporting.reports import Report, Row, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class AlgorithmStudy(Report):
    """Each method's scores on each task. Printing it shows the table."""

    kind = "study algorithms"
    table_names = ("scores", "runs", "curves")

    @classmethod
    def files(cls) -> list[str]:
        """As for the other reports, and `table.tex`."""
        return [*super().files(), "table.tex"]

    @property
    def scores(self) -> dict[tuple[str, str, str], Estimate]:
        """Win rates, by method, task and score."""
        rows = self.tables["scores"]
        return {(row["method"], row["task"], row["score"]): row["win_rate"] for row in rows}

    def save(self, folder: FilePath) -> None:
        """As the other reports, and the table for a paper as `table.tex`."""
        super().save(folder)
        storage.write(Path(folder, "table.tex"), latex_table(self._sections()[0].rows))

    def plot(self) -> "Figure":
        """The learning curves, as a matplotlib figure."""
        from ..reporting import plots

        figure, panels = plots.panels(len(self._columns), 3.8, sharey=True)
        for axes, (task, score) in zip(panels, self._columns, strict=True):
            for place, method in enumerate(self._methods):
                colour = plots.COLOURS[place % len(plots.COLOURS)]
                name = plots.label(method) if axes is panels[0] else None
                if points := self._rows("curves", method, task, score):
                    samples = [row["samples"] for row in points]
                    means, lows, highs = np.array([row["win_rate"] for row in points]).T
                    axes.plot(samples, means, "o-", markersize=3, label=name, color=colour)
                    axes.fill_between(samples, lows, highs, alpha=0.15, linewidth=0, color=colour)
                else:
                    rate = self.scores[method, task, score]
                    axes.axhline(rate.mean, linestyle="--", linewidth=1, label=name, color=colour)
                    axes.axhspan(rate.low, rate.high, alpha=0.1, linewidth=0, color=colour)
            axes.set(xlabel="samples", ylim=(0, 1))
            axes.set_title(f"{task}: {score}", fontsize=10)
            plots.count_samples(axes)
            axes.yaxis.set_major_formatter(plots.percent())
        panels[0].set_ylabel("win rate, with 95% band")
        figure.legend(loc="outside lower center", ncols=6, frameon=False)
        return figure

    def _sections(self) -> list[Section]:
        heading = ["method", "seeds", *(f"{task}: {score}" for task, score in self._columns)]
        rows = [[*heading, "seconds a run"]]
        for method in self._methods:
            seeds = self._rows("scores", method, *self._columns[0])[0]["seeds"]
            rates = [f"{self.scores[(method, *column)]:.1%}" for column in self._columns]
            spent = [
                r["seconds"] for r in self.tables["runs"] if r["method"] == method and r["seconds"]
            ]
            rows.append([method, str(seeds), *rates, f"{np.mean(spent):.0f}" if spent else ""])
        budget = f" after {self.about['samples']:,} samples" if self.tables["curves"] else ""
        return [Section(f"Win rates{budget}. Intervals are 95%, over seeds and deals.", rows)]

    def _stamp(self) -> Row:
        edition, versions = self.about["edition"], self.about["versions"]
        return {"edition": edition["name"], "pandaspin": versions["pandaspin"]}

    def _rows(self, table: str, *key: str) -> list[Row]:
        return [r for r in self.tables[table] if (r["method"], r["task"], r["score"]) == key]

    @property
    def _methods(self) -> list[str]:
        return list(dict.fromkeys(method for method, _, _ in self.scores))

    @property
    def _columns(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys((task, score) for _, task, score in self.scores))
