"""Measuring an agent in training against fixed opponents, always on the same deals."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from pandaspin_agents import Agent, make
from pandaspin_env import SettingError
from pandaspin_env.errors import shown

from ..errors import AgentError, blaming
from ..exact import SmallGame
from ..tournaments.matches import Match, deal_seeds, win_rate
from .annealing import Annealing
from .options import TrainOptions

LAST_EVALUATION = 5  # times the usual deals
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
        self.opponents: dict[str, Agent] = {}
        self.measures: dict[str, Measure] = {}
        for name, agent in opponents:
            names = (name if number == 1 else f"{name} ({number})" for number in count(1))
            unique = next(each for each in names if each not in self.opponents)
            self._check_free(*_columns(unique))
            self.opponents[unique] = agent
        if options.exact:
            game = SmallGame(threads=options.threads, **settings)
            stochastic = options.algorithm.stochastic
            self.add_measure("exploitability", partial(_exploitability, game, stochastic))

    def add_measure(self, name: str, measure: Measure) -> None:
        self._check_free(name)
        self.measures[name] = measure

    def rate(self, agent: Agent, now: Annealing) -> Row:
        deals = self.options.eval_deals * (LAST_EVALUATION if now.progress == 1 else 1)
        games, seed = int(deals * self.options.players), self.options.seed
        row = {"samples": now.samples, "seconds": round(now.seconds, 2), "games": games}
        if not np.isnan(now.cpu_seconds):
            row["cpu_seconds"] = round(now.cpu_seconds, 2)
        for name, opponent in self.opponents.items():
            with blaming(name):
                opponent.reseed(seed)
            try:
                rate = win_rate(agent, opponent, deals, seed, **self.settings)
            except AgentError as error:
                if error.agent == type(opponent).__name__:  # the only name that win_rate knows
                    raise AgentError(name, error.reason, error.record) from error.__cause__
                raise
            figures = zip(_columns(name), rate, strict=True)
            row |= {column: round(float(value), 4) for column, value in figures}
        return row | {name: float(measure(agent)) for name, measure in self.measures.items()}

    def sample_game(self, agent: Agent, opponent: Agent, name: str) -> dict[str, Any]:
        seating = np.array([[0] + [1] * (self.options.players - 1)])
        seeds, names = deal_seeds(self.options.seed, 1), [self.options.algo_name, name]
        return Match([agent, opponent], seating, seeds, names, **self.settings).play().record(0)

    def _check_free(self, *columns: str) -> None:
        rates = (column for name in self.opponents for column in _columns(name))
        for column in {*OWN_COLUMNS, *rates, *self.measures} & set(columns):
            raise SettingError(
                f"progress.csv would have two columns {shown(column)}: choose another name, "
                "as in --evaluate NAME=AGENT"
            )


def _exploitability(game: SmallGame, stochastic: bool, agent: Agent) -> float:
    """Always taking the likeliest action would be exploitable even at an equilibrium."""
    learned = make(copy(agent), temperature=1.0) if stochastic else agent
    return game.exploitability(learned).mean


def _columns(name: str) -> tuple[str, str, str]:
    return name, f"{name}_low", f"{name}_high"
