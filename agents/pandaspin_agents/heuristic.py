"""`heuristic`, which plans its hand, and `search`, which plays its best ideas out."""

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.engine.layout import Array, Bytes
from pandaspin_env.files import FilePath
from pandaspin_env.settings import SEEDS, whole

from .base import Agent, misfit
from .compiled.search import search_actions

MAX_SIMULATIONS = 10**7


class HeuristicAgent(Agent):
    """Counts cards, splits its hand into bets, and loses cheap cards on purpose to spin them."""

    simulations = 0

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        actions, seeds = np.empty(len(masks), np.int64), self.rng.integers(SEEDS, size=len(masks))
        search_actions(observations, masks, self.edition._table, seeds, self.simulations, actions)
        if actions.min() < 0:
            raise misfit(self.edition)
        return actions


class SearchAgent(HeuristicAgent):
    """Tries the heuristic's best actions on redeals of the unknown, in so many simulations."""

    def __init__(
        self,
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
        simulations: int = 200,
    ) -> None:
        super().__init__(seed, edition)
        self.simulations = whole("simulations", simulations, 1, MAX_SIMULATIONS)
