"""The results of a tuning: every trial, and each algorithm's best."""

from typing import TYPE_CHECKING

from ..reporting.reports import Report, Row, Section
from .comparison_report import EXPLOITABILITY

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Tuning(Report):
    """Each algorithm's trials on one task. Printing it shows the best, and the ranges."""

    kind = "tune"
    table_names = ("trials", "best")

    def __post_init__(self) -> None:
        self.tables["best"] = [self.ranked(name)[0] for name in self.about["ranges"]]

    @property
    def best(self) -> dict[str, str]:
        """By algorithm, its best trial as `--algo` and `study algorithms` take it."""
        return {row["algorithm"]: row["algo"] for row in self.tables["best"]}

    def ranked(self, algorithm: str) -> list[Row]:
        """One algorithm's trials, best first."""
        own = (row for row in self.tables["trials"] if row["algorithm"] == algorithm)
        return sorted(own, key=lambda row: row["value"], reverse=not self._exact)

    def plot(self) -> "Figure":
        """Every trial's score, as a matplotlib figure."""
        from ..reporting import plots
        from ..reporting.learning_curves import LEAST

        names = list(self.best)
        figure, (axes,) = plots.panels(1, 1.2 + 0.35 * len(names))
        figure.set_figwidth(7)
        for place, name in enumerate(names):
            values = [max(row["value"], LEAST) for row in self.ranked(name)]
            axes.plot(values, [place] * len(values), "o", color=plots.COLOURS[0], alpha=0.5)
        axes.set_yticks(range(len(names)), [plots.label(name) for name in names])
        axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=self._score, title=self.about["task"])
        if self._exact:
            axes.set_xscale("log")
        else:
            axes.xaxis.set_major_formatter(plots.percent())
        return figure

    def _sections(self) -> list[Section]:
        form, about, best = "z.4f" if self._exact else ".1%", self.about, list[list[str]]()
        for name in self.best:
            ranked = self.ranked(name)
            scores = (format(ranked[place]["value"], form) for place in (0, len(ranked) // 2))
            best.append([ranked[0]["algo"], str(len(ranked)), *scores])
        title = (
            f"{about['task']}: each algorithm's best trial of {about['samples']:,} decisions, by "
            f"its {self._score}. A best score is partly luck, so train again on other seeds."
        )
        sections = [Section(title, [["settings", "trials", "best", "median"], *best])]
        if about["retry"]:
            return [*sections, Section(f"The trials are the best of those on {about['retry']}.")]
        ranges = [
            [name, "; ".join(f"{option} {each}" for option, each in own.items())]
            for name, own in about["ranges"].items()
        ]
        return [*sections, Section("The ranges", [["algorithm", "searched"], *ranges])]

    def _stamp(self) -> Row:
        about = self.about
        stamp = {name: about[name] for name in ("task", "score", "samples")}
        return stamp | {"pandaspin": about["versions"]["pandaspin"]}

    @property
    def _exact(self) -> bool:
        return self.about["score"] == EXPLOITABILITY

    @property
    def _score(self) -> str:
        return EXPLOITABILITY if self._exact else f"win rate ({self.about['score']})"
