"""`champion`: the network's best actions, each played some way on over the same redeals."""

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.formats.arguments import SEEDS, whole
from pandaspin_env.typing import Array, Bytes, FilePath

from ..neural.rollouts import Rollouts
from .network_search import MAX_SIMULATIONS, NetworkSearch

CANDIDATES = 5
MARGIN = 12.0  # an action whose log-probability is this far below the best is not tried
PRIOR_WEIGHT = 0.003  # the reward that a unit of log-probability stands for
DEPTH = 16  # decisions, by anyone, after the action. Depth gains more than redeals do.


class ChampionAgent(NetworkSearch):
    """`ppo` plays every seat of each simulation, and its critic values where that ends.

    Args:
        seed: Seeds the redeals.
        edition: The edition that it will play.
        simulations: The rollouts for one decision, shared among the actions that it tries.
    """

    def __init__(
        self,
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
        simulations: int = 96,
    ) -> None:
        super().__init__(seed, edition)
        self.simulations = whole("simulations", simulations, 1, MAX_SIMULATIONS)

    def _search_all(
        self, observations: Bytes, masks: Bytes, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        scores = self.checkpoint.policy.scores(observations, masks, self.edition)
        actions, values = scores.argmax(axis=1), np.full(len(masks), np.nan)
        for row, own in enumerate(scores):
            tried = np.argsort(-own, kind="stable")[:CANDIDATES]
            tried = tried[own[tried] >= own.max() - MARGIN]
            if len(tried) > 1:
                means = self._roll_out(observations[row], masks[row], tried, rng)
                best = (means + PRIOR_WEIGHT * own[tried]).argmax()
                actions[row], values[row] = tried[best], means[best]
        return actions, values

    def _roll_out(
        self, observation: Bytes, mask: Bytes, actions: Array, rng: np.random.Generator
    ) -> Array:
        """Each action's mean value, over the same redeals."""
        seeds = rng.integers(SEEDS, size=-(-self.simulations // len(actions)))
        rollouts = Rollouts(observation, mask, np.tile(seeds, len(actions)), self.edition)
        rollouts.play(actions.repeat(len(seeds)))
        for _ in range(DEPTH):
            rollouts.follow(self.checkpoint.policy)
        assert self.checkpoint.critic
        return rollouts.values(self.checkpoint.critic).reshape(len(actions), -1).mean(axis=1)
