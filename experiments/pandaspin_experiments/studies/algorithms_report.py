"""The algorithm study's results: a comparison for each task."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from ..reporting.estimates import Estimate
from ..reporting.reports import PaperReport, Row, Section
from .comparison_report import YOURS, Comparison, plot_together
from .trained import WALL

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class AlgorithmStudy(PaperReport):
    """Each method's scores on each task. Printing it shows a table for each task."""

    kind = "study algorithms"
    format = 2
    table_names = ("scores", "runs", "curves")

    @classmethod
    def _of(cls, about: dict[str, Any], comparisons: Sequence[Comparison]) -> Self:
        tables = {
            name: [{"task": c.about["task"], **row} for c in comparisons for row in c.tables[name]]
            for name in cls.table_names
        }
        return cls(about | {"comparisons": [each.about for each in comparisons]}, tables)

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """By task."""

        def rows(name: str, task: str) -> list[Row]:
            return [row for row in self.tables[name] if row["task"] == task]

        return {
            own["task"]: Comparison(own, {n: rows(n, own["task"]) for n in Comparison.table_names})
            for own in self.about["comparisons"]
        }

    @property
    def scores(self) -> dict[tuple[str, str, str], Estimate]:
        """By method, task and score, the interquartile mean over seeds."""
        rows = self.tables["scores"]
        return {(row["method"], row["task"], row["score"]): row["value"] for row in rows}

    def plot(self, methods: Sequence[str] | None = None, ax: Any = None) -> "Figure":
        """As `Comparison.plot`, for every task.

        Args:
            methods: The rows to show. By default, all.
            ax: An `Axes` for each task. By default, those of a new figure.
        """
        return plot_together(list(self.comparisons.values()), methods, ax)

    def _sections(self) -> list[Section]:
        return [section for each in self.comparisons.values() for section in each._sections()]

    def _stamp(self) -> Row:
        edition, versions = self.about["edition"], self.about["versions"]
        return {"edition": edition["name"], "pandaspin": versions["pandaspin"]}

    def _upgraded(self, stored_format: int) -> Self:
        """Format 1 has plain means, wall time, and for each score one curve of all the seeds."""
        old = self.tables
        headlines = {row["task"]: row["score"] for row in old["scores"]}  # each task's last
        tables = {
            "scores": [row | {"value": row["win_rate"]} for row in old["scores"]],
            "runs": [
                row | {"value": row["win_rate"], "kind": YOURS, "clock": WALL}
                for row in old["runs"]
            ],
            "curves": [row | {"value": row["win_rate"], "seed": None} for row in old["curves"]],
        }
        comparisons = [
            {"task": task, "headline": headline, "hardware": None, "summary": "mean"}
            | {"edition": self.about["edition"]["fingerprint"], "versions": self.about["versions"]}
            for task, headline in headlines.items()
        ]
        return type(self)(self.about | {"comparisons": comparisons}, tables)
