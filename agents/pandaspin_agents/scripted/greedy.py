"""`greedy`: sheds as many cards as it can, at once."""

import numpy as np

from pandaspin_env.typing import Array, Bytes

from ..base import Agent, wrong_edition
from ..compiled.heuristic.greedy import greedy_actions


class GreedyAgent(Agent):
    """Makes the bet of most cards, the lowest among those; else plays an element; else passes.

    It takes every free benefit, and never offers a herald.
    """

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        actions = np.empty(len(masks), np.int64)
        greedy_actions(observations, masks, self.edition.packed, actions)
        if actions.min() < 0:
            raise wrong_edition(self.edition)
        return actions
