"""`champion`: the network's best actions, each played some way on over the same redeals."""

import copy
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from pandaspin_env import Edition
from pandaspin_env.formats.arguments import SEEDS, whole
from pandaspin_env.typing import Array, Bytes, FilePath

from ..base import Assessment, one_hot
from ..neural.rollouts import Rollouts
from ..neural.trained import TrainedAgent
from ..observations import as_rows

CANDIDATES = 5
MARGIN = 12.0  # an action whose log-probability is this far below the best is not tried
PRIOR_WEIGHT = 0.003  # the reward that a unit of log-probability stands for
DEPTH = 16  # decisions, by anyone, after the action. Depth gains more than redeals do.
MAX_SIMULATIONS = 100_000

thread_pools = cache(ThreadpoolController)


class ChampionAgent(TrainedAgent):
    """`ppo` plays every seat of each simulation, and its critic values where that ends.

    Args:
        seed: Seeds the redeals.
        edition: The edition that it will play.
        simulations: The rollouts for one decision, shared among the actions that it tries.
    """

    takes_temperature = False

    def __init__(
        self,
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
        simulations: int = 96,
    ) -> None:
        super().__init__(seed, edition)
        self.simulations = whole("simulations", simulations, 1, MAX_SIMULATIONS)

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        return self._search_all(observations, masks, self.rng)[0]

    def assess(self, observation: Mapping[str, Any], memory: Any = None) -> Assessment:
        """The action that `act` would take now, and the mean value of its rollouts."""
        observations, masks = as_rows(observation)
        actions, values = self._search_all(observations, masks, copy.deepcopy(self.rng))
        sure = np.isnan(values)
        values[sure] = self._values(observations[sure], masks[sure])
        return Assessment(one_hot(actions), values).like(observation)

    def _search_all(
        self, observations: Bytes, masks: Bytes, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Each row's action and value. The value is NaN where one action was the clear choice."""
        scores = self.checkpoint.policy.scores(observations, masks, self.edition)
        actions, values = scores.argmax(axis=1), np.full(len(masks), np.nan)
        # These products are small. On a busy machine, BLAS threads make them many times slower.
        with thread_pools().limit(limits=1, user_api="blas"):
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
