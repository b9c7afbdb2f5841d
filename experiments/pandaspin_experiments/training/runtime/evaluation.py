"""Measuring an agent in training against fixed opponents, always on the same deals."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import count, product
from pathlib import Path
from typing import Any

import numpy as np

from pandaspin_agents import Agent, EditionWarning
from pandaspin_env import SettingError
from pandaspin_env.errors import shown

from ...errors import AgentError, blaming
from ...exact import SmallGame
from ...exact.temperatures import how_measured, to_measure
from ...reporting.estimates import Estimate
from ...tournaments.matches import Match, deal_seeds, win_rate
from ..annealing import Annealing
from ..arena import SHARES
from ..options import TrainOptions

LAST_EVALUATION = 5  # times the usual deals
CURVE_STREAM = 0xC0FFEE
EXPLOITABILITY = "exploitability"
OWN_COLUMNS = ("samples", "seconds", "cpu_seconds", "games", "format")
Row = dict[str, float]
"""One evaluation: samples, seconds, games, NAME, NAME_low and NAME_high for each opponent, and
each measure by its name."""
Measure = Callable[[Agent], float]
"""A figure for the curve that is not a win rate."""


class Evaluator:
    def __init__(
        self,
        options: TrainOptions,
        settings: Mapping[str, Any],
        opponents: Sequence[tuple[str, Agent]],
    ) -> None:
        self.options, self.settings = options, settings
        # Not the run's own seed, so that a tournament is an independent check of the curve.
        self.seed = int(np.random.SeedSequence([options.seed, CURVE_STREAM]).generate_state(1)[0])
        self.opponents: dict[str, Agent] = {}
        self.measures: dict[str, Measure] = {}
        self.labels: dict[str, str] = {}  # for the figures that need more than their names
        self._small_game = SmallGame(threads=options.threads, **settings) if options.exact else None
        for name, agent in opponents:
            names = (name if number == 1 else f"{name} ({number})" for number in count(1))
            unique = next(each for each in names if each not in self.opponents)
            self._check_free(*self._columns_of(unique))
            self.opponents[unique] = agent

    @property
    def figures(self) -> list[str]:
        """The columns that are not win rates."""
        return [*[EXPLOITABILITY] * self.options.exact, *self.measures]

    def add_measure(self, name: str, measure: Measure) -> None:
        self._check_free(name)
        self.measures[name] = measure

    def rate(self, agent: Agent, file: Path | None, now: Annealing) -> Row:
        """`file` holds the agent, unless it cannot be saved."""
        deals = self.options.eval_deals * (LAST_EVALUATION if now.progress == 1 else 1)
        games = int(deals * self.options.players)
        row = {"samples": now.samples, "seconds": round(now.seconds, 2), "games": games}
        if not np.isnan(now.cpu_seconds):
            row["cpu_seconds"] = round(now.cpu_seconds, 2)
        for players, name in product(table_sizes(self.options), self.opponents):
            columns = _with_interval(column_of(name, players, self.options))
            figures = zip(columns, self._win_rate(agent, name, players, deals), strict=True)
            row |= {column: round(float(value), 4) for column, value in figures}
        if self._small_game:
            measured = to_measure(file or agent, self.settings["edition"])
            row[EXPLOITABILITY] = self._small_game.exploitability(measured).mean
            self.labels[EXPLOITABILITY] = f"{EXPLOITABILITY} ({how_measured(measured)})"
        return row | {name: float(measure(agent)) for name, measure in self.measures.items()}

    def sample_game(self, agent: Agent, opponent: Agent, name: str) -> dict[str, Any]:
        seating = np.array([[0] + [1] * (self.options.players - 1)])
        seeds, names = deal_seeds(self.seed, 1), [self.options.algo_name, name]
        return Match([agent, opponent], seating, seeds, names, **self.settings).play().record(0)

    def _win_rate(self, agent: Agent, name: str, players: int, deals: int) -> Estimate:
        opponent, settings = self.opponents[name], {**self.settings, "players": players}
        with blaming(name):
            opponent.reseed(self.seed)
        try:  # a yardstick need not know the cards
            with warnings.catch_warnings(action="ignore", category=EditionWarning):
                return win_rate(agent, opponent, deals, self.seed, **settings)
        except AgentError as error:
            if error.agent == type(opponent).__name__:  # the only name that win_rate knows
                raise AgentError(name, error.reason, error.record) from error.__cause__
            raise

    def _columns_of(self, name: str) -> list[str]:
        means = (column_of(name, players, self.options) for players in table_sizes(self.options))
        return [column for mean in means for column in _with_interval(mean)]

    def _check_free(self, *columns: str) -> None:
        rates = (column for name in self.opponents for column in self._columns_of(name))
        for column in {*OWN_COLUMNS, *rates, *self.figures} & set(columns):
            raise SettingError(
                f"progress.csv would have two columns {shown(column)}: choose another name, "
                "as in --evaluate NAME=AGENT"
            )


def table_sizes(options: TrainOptions) -> list[int]:
    """The player counts that a run is rated at: all that it learns."""
    return list(SHARES) if options.mixed else [options.players]


def column_of(opponent: str, players: int, options: TrainOptions) -> str:
    return opponent if players == options.players else f"{opponent} at {players} players"


def _with_interval(column: str) -> tuple[str, str, str]:
    return column, f"{column}_low", f"{column}_high"
