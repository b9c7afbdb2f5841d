"""`random`: uniform over the legal actions."""

from typing import Any

from pandaspin_env.typing import Array, Bytes

from ..base import Agent


class RandomAgent(Agent):
    """Plays each legal action with the same probability."""

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        counts = (masks != 0).sum(axis=1)
        _, actions = masks.nonzero()
        return actions[counts.cumsum() - counts + self.rng.integers(counts)]

    def _probabilities(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        return masks / masks.sum(axis=1, keepdims=True)
