"""`greedy`: sheds as many cards as it can, at once."""

import numpy as np

from pandaspin_env.engine.layout import Array, Bytes

from .base import Agent
from .compiled.greedy import greedy_actions


class GreedyAgent(Agent):
    """Makes the bet of most cards, the lowest among those; else plays an element; else passes.

    It takes every free benefit, and never offers a herald.
    """

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        actions = np.empty(len(masks), np.int64)
        greedy_actions(observations, self.edition._table, actions)
        return actions
