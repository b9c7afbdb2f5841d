"""`heuristic`, which plans its hand."""

from typing import Any

import numpy as np

from pandaspin_env.formats.arguments import SEEDS
from pandaspin_env.typing import Array, Bytes

from ..base import Agent, one_hot, wrong_edition
from ..compiled.rollouts.search import search_actions


class HeuristicAgent(Agent):
    """Counts cards, splits its hand into bets, and loses cheap cards on purpose to spin them."""

    simulations = 0

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        return self._search(observations, masks, self.rng.integers(SEEDS, size=len(masks)))

    def _probabilities(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        if self.simulations:
            return super()._probabilities(observations, masks, **extras)
        return one_hot(self._search(observations, masks, np.zeros(len(masks), np.int64)))

    def _search(self, observations: Bytes, masks: Bytes, seeds: Array) -> Array:
        actions = np.empty(len(masks), np.int64)
        search_actions(observations, masks, self.edition.packed, seeds, self.simulations, actions)
        if actions.min() < 0:
            raise wrong_edition(self.edition)
        return actions
