"""`easy`, `medium` and `hard`: opponents for people."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pandaspin_env import Edition
from pandaspin_env.typing import Array, Bytes, FilePath

from .base import Agent, Assessment, drawn, one_hot
from .neural.trained import MasterAgent
from .scripted.greedy import GreedyAgent


class Level(NamedTuple):
    greedy_share: float
    """How often it takes the obvious action, which is `greedy`'s, without looking ahead."""
    temperature: float
    """Of `master`'s policy, from which it draws the other actions."""


SETTINGS = {"easy": Level(0.72, 1.0), "medium": Level(0.27, 1.0), "hard": Level(0.04, 0.6)}


class LevelAgent(Agent):
    """Each mistake is a beginner's move or one that `master` considers, and never a random one.

    Args:
        level: One of `SETTINGS`.
        seed: Seeds its draws.
        edition: The edition that it will play.
    """

    def __init__(
        self, level: Level, seed: int | None = None, edition: Edition | FilePath | None = None
    ) -> None:
        super().__init__(seed, edition)
        self.level, self._master, self._greedy = level, MasterAgent(0), GreedyAgent(0)
        self._master.temperature = level.temperature

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        return drawn(self._probabilities(observations, masks), self.rng)

    def assess(self, observation: Mapping[str, Any], memory: Any = None) -> Assessment:
        """The distribution that it draws from, and `master`'s value."""
        self._master.edition = self.edition
        return Assessment(self.probabilities(observation), self._master.assess(observation).value)

    def _probabilities(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        self._master.edition = self._greedy.edition = self.edition
        policy = self._master.probabilities({"observation": observations, "action_mask": masks})
        greedy = one_hot(self._greedy.decide(observations, masks))
        return policy + self.level.greedy_share * (greedy - policy)
