"""`random`: uniform over the legal actions."""

from pandaspin_env.typing import Array, Bytes

from ..base import Agent


class RandomAgent(Agent):
    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        counts = (masks != 0).sum(axis=1)
        _, actions = masks.nonzero()
        return actions[counts.cumsum() - counts + self.rng.integers(counts)]
