"""Measuring an agent in training against fixed opponents, always on the same deals."""

from typing import Any

import numpy as np

from pandaspin_agents import Agent, make

from ..tournaments.matches import Match, deal_seeds, win_rate
from .options import TrainOptions
from .schedule import Schedule

LAST_EVALUATION = 5  # times the usual deals
Row = dict[str, float]
"""One evaluation: samples, seconds, games, and NAME, NAME_low and NAME_high for each opponent."""


class Evaluator:
    def __init__(self, options: TrainOptions) -> None:
        self.options, self.settings = options, options.game_settings()
        self.agents = {name: make(name, 0, self.settings["edition"]) for name in options.evaluate}

    def rate(self, agent: Agent, now: Schedule) -> Row:
        deals = self.options.eval_deals * (LAST_EVALUATION if now.progress == 1 else 1)
        games, seed = deals * self.options.players, self.options.seed
        row = {"samples": now.samples, "seconds": round(now.seconds, 2), "games": games}
        for name, judge in self.agents.items():
            judge.reseed(seed)
            rate = win_rate(agent, judge, deals, seed, **self.settings)
            columns = name, f"{name}_low", f"{name}_high"
            row |= {column: round(value, 4) for column, value in zip(columns, rate, strict=True)}
        return row

    def sample_game(self, agent: Agent, rival: Agent, rival_name: str) -> dict[str, Any]:
        seating = np.array([[0] + [1] * (self.options.players - 1)])
        seeds, names = deal_seeds(self.options.seed, 1), [self.options.algo, rival_name]
        return Match([agent, rival], seating, seeds, names, **self.settings).play().record(0)
