"""A tournament's results, as tables and as a picture."""

import io
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from math import factorial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from pandaspin_env import SettingError
from pandaspin_env.errors import unknown
from pandaspin_env.extras import require
from pandaspin_env.typing import Array, FilePath

from .. import storage
from ..jobs.runner import RESULTS
from ..reporting.csv_files import as_cell
from ..reporting.estimates import Estimate
from ..reporting.reports import Report, Row, Section

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

DETAILS = ("games", "rounds")  # tables that are too long for results.json
RECORDS = "games.jsonl.gz"
DETAIL_FILES = (*(f"{name}.csv" for name in DETAILS), RECORDS)
Details = Mapping[str, Callable[[], bytes]]
"""What gives the content of some of those files."""


@dataclass(frozen=True, repr=False)
class Tournament(Report):
    """A tournament's results. Printing it shows the tables.

    Example:
        >>> from pandaspin_experiments.tournaments import tournament
        >>> results = tournament(["greedy", "greedy"], deals=5, workers=1)
        >>> results.agents, results.standings["greedy"]["win_rate"].mean
        (['greedy', 'greedy#2'], 0.5)
    """

    kind = "tournament"
    table_names = ("standings", "head_to_head", "tables", "seatings", "tallies")
    _details: Details = field(default_factory=dict, compare=False)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a `results.json`, or the folder that holds one. A folder also has the games."""
        return replace(super().load(path), _details=_details_in(Path(path)))

    def save(self, folder: FilePath) -> None:
        """As the other reports, and the games, rounds and records that it has."""
        out, text = Path(folder), storage.json_text(self.as_data()).encode()
        already = (out / RESULTS).is_file() and (out / RESULTS).read_bytes() == text
        super().save(out)
        save_details(out, {**(_details_in(out) if already else {}), **self._details})

    def to_frame(self, table: str | None = None) -> "pandas.DataFrame":
        """One of `tables`, or "games" or "rounds", as a pandas data frame."""
        if table not in (None, *self.tables, *DETAILS):
            raise SettingError(unknown("table", table, [*self.tables, *DETAILS]))
        if table not in DETAILS:
            return super().to_frame(table)
        if f"{table}.csv" not in self._details:
            raise SettingError(
                f"these results have no {table}: load the tournament's folder, which has its "
                "rounds if it was played with rounds=True"
            )
        require("frames", "pandas")
        import pandas

        if not (content := self._details[f"{table}.csv"]()):
            return pandas.DataFrame()
        # A name stays as it is, though it looks like a number or a formula.
        names = {as_cell(name): name for name in self.agents}
        seats = (f"agent_{seat}" for seat in range(self.about["settings"]["players"]))
        converters = dict.fromkeys(seats, lambda cell: names.get(cell, cell))
        return pandas.read_csv(io.BytesIO(content), converters=converters)

    @property
    def agents(self) -> list[str]:
        """The agents' names, in the order in which they were given."""
        return list(self.about["agents"])

    @property
    def standings(self) -> dict[str, Row]:
        """By agent, best first: `win_rate`, `points`, `rating`, `games`, `forfeits` and times."""
        return {row["agent"]: row for row in self.tables["standings"]}

    @property
    def head_to_head(self) -> dict[tuple[str, str], Estimate]:
        """By pair of agents that met, how often the first finished ahead of the second."""
        return {
            (row["agent"], row["opponent"]): row["ahead"] for row in self.tables["head_to_head"]
        }

    @property
    def tallies(self) -> dict[str, Counter[str]]:
        """By agent, its "forfeits" and the incidents that it counted, such as illegal replies."""
        counts = {name: Counter[str]() for name in self.agents}
        for row in self.tables.get("tallies", ()):
            counts[row["agent"]][row["incident"]] = row["count"]
        return counts

    def payoff_matrix(self) -> Array:
        """The tournament as a zero-sum game, such as PSRO solves.

        Returns:
            `[agents, agents]`, in the order of `agents`: the row's mean payoff against the column,
            with +1 for finishing ahead and -1 for finishing behind. The diagonal is 0. Two agents
            that never met have NaN.
        """
        payoffs = np.where(np.eye(len(self.agents)), 0, np.nan)
        for (one, other), ahead in self.head_to_head.items():
            payoffs[self.agents.index(one), self.agents.index(other)] = 2 * ahead.mean - 1
        return payoffs

    def payoff_tables(self) -> list[Array]:
        """The tournament as a game in which each seat chooses an agent, as `alpharank` takes it.

        Returns:
            For each seat, its mean payoff, with an axis for each seat's agent in the order of
            `agents`. A win is worth 1, and the others share -1.

        Raises:
            SettingError: Some choice of agents was not played.
        """
        if "seatings" not in self.tables:
            raise SettingError("these results are of an earlier version: run the tournament again")
        players, agents = self.about["settings"]["players"], self.agents
        first = np.full((len(agents),) * players, np.nan)
        np.fill_diagonal(first, 0)  # one agent in every seat
        for row in self.tables["seatings"]:
            first[tuple(map(agents.index, row["seating"]))] = row["payoff"]
        if np.isnan(first).any():
            raise SettingError(
                "some orders of the agents were not played: give every_table=True, and at least "
                f"{factorial(players - 1)} deals"
            )
        return [first.transpose(np.roll(range(players), seat)) for seat in range(players)]

    def plot(self) -> "Figure":
        """The win rates, the ratings and the head-to-head table, as a matplotlib figure."""
        from ..reporting import plots

        names, rows = list(self.standings), self.standings.values()
        figure, (wins, rated, pairs) = plots.panels(3, 1.7 + 0.42 * len(names), sharey=True)
        plots.intervals(wins, "Win rate", names, [row["win_rate"] for row in rows], self._even)
        wins.xaxis.set_major_formatter(plots.percent())
        plots.intervals(rated, "Rating", names, [row["rating"] for row in rows], None)

        ahead = np.full((len(names), len(names)), np.nan)
        for (one, other), estimate in self.head_to_head.items():
            row, column = names.index(one), names.index(other)
            ahead[row, column] = estimate.mean
            pairs.text(column, row, f"{estimate.mean:.0%}", ha="center", va="center", fontsize=9)
        pairs.imshow(ahead, cmap="RdBu", vmin=-0.4, vmax=1.4, aspect="auto")
        pairs.set_xticks(range(len(names)), map(plots.label, names), rotation=30, ha="right")
        pairs.set_title("Row finishes ahead of column", fontsize=10)
        figure.suptitle(f"{self._scope}; 95% intervals", fontsize=10)
        return figure

    def _sections(self) -> list[Section]:
        standings = [["agent", "win rate", "points", "rating", "ms a move"]]
        for name, row in self.standings.items():
            figures = f"{row['win_rate']:.1%}", f"{row['points']:.1f}", f"{row['rating']:z.0f}"
            standings.append([name, *figures, milliseconds(row["ms_per_move"])])
        heading = (
            f"{self._scope}. An even share is {self._even:.0%}. Intervals are 95%, over deals."
        )
        sections = [Section(heading, standings)]

        if self.about["alone"]:
            first = self.about["agents"][0]
            rows = [
                [row["table"][-1], f"{row['win_rate']:.1%}", f"{row['points']:.1f}"]
                for row in self.tables["tables"]
                if row["agent"] == first
            ]
            title = f"{first} alone, with another agent in every other seat"
            sections.append(Section(title, [["against", "win rate", "points"], *rows]))
        else:
            pairs, names = self.head_to_head, list(self.standings)
            rows = [
                [one, *(f"{pairs[one, other]:.1%}" if one != other else "" for other in names)]
                for one in names
            ]
            title = "Head to head: how often the row finishes ahead of the column"
            sections.append(Section(title, [["", *names], *rows]))

        if incidents := self.tables.get("tallies"):
            rows = [[row["agent"], row["incident"], f"{row['count']:,}"] for row in incidents]
            title = "Incidents. A forfeit is a lost game"
            sections.append(Section(title, [["agent", "incident", "count"], *rows]))
        if (saving := self.about["duplicate_saving"]) is not None:
            sections.append(Section(f"Games that duplicate deals saved: {saving:z.0%}."))
        if cut := self.about["truncated_games"]:
            sections.append(Section(f"Games stopped at max_cycles, which nobody won: {cut:,}."))
        return sections

    @property
    def _even(self) -> float:
        return 1 / self.about["settings"]["players"]

    @property
    def _scope(self) -> str:
        deals, games, settings = (self.about[key] for key in ("deals", "games", "settings"))
        return f"{settings['players']} players, {deals:,} deals, {games:,} games"


def save_details(out: Path, details: Details) -> None:
    """No games of another tournament are left beside these results."""
    for name in DETAIL_FILES:
        storage.write_growing(out / name, details.get(name, bytes)())


def _details_in(folder: Path) -> Details:
    """They are read now, as a later tournament may replace them."""
    files = filter(Path.is_file, (folder / name for name in DETAIL_FILES))
    return {file.name: partial(bytes, file.read_bytes()) for file in files}


def milliseconds(value: float | None) -> str:
    """To two figures."""
    return "" if value is None else f"{float(f'{value:.2g}'):g}"
