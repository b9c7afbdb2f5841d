"""`heuristic`, which plans its hand."""

import numpy as np

from pandaspin_env.formats.arguments import SEEDS
from pandaspin_env.typing import Array, Bytes

from ..base import Agent, misfit
from ..compiled.search import search_actions


class HeuristicAgent(Agent):
    """Counts cards, splits its hand into bets, and loses cheap cards on purpose to spin them."""

    simulations = 0

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        actions, seeds = np.empty(len(masks), np.int64), self.rng.integers(SEEDS, size=len(masks))
        search_actions(observations, masks, self.edition.packed, seeds, self.simulations, actions)
        if actions.min() < 0:
            raise misfit(self.edition)
        return actions
