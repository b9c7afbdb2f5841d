"""`champion`: the network's best actions, each played some way on over the same redeals."""

from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from pandaspin_env import Edition
from pandaspin_env.formats.arguments import SEEDS, whole
from pandaspin_env.typing import Array, Bytes, FilePath

from ..neural.network import legal_scores
from ..neural.rollouts import Rollouts
from ..neural.trained import TrainedAgent

CANDIDATES = 5
MARGIN = 12.0  # an action whose log-probability is this far below the best is not tried
TRUST = 0.003  # the reward that a unit of log-probability stands for
DEPTH = 16  # decisions, by anyone, after the action. Depth gains more than redeals do.
MAX_SIMULATIONS = 100_000

_thread_pools = cache(ThreadpoolController)


class ChampionAgent(TrainedAgent):
    """`ppo` plays every seat of each simulation, and its critic values where that ends."""

    def __init__(
        self,
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
        simulations: int = 96,
    ) -> None:
        super().__init__(seed, edition)
        self.simulations = whole("simulations", simulations, 1, MAX_SIMULATIONS)

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        scores = legal_scores(self.checkpoint.policy, observations, masks)
        rows = zip(observations, masks, scores, strict=True)
        # These products are small. On a busy machine, BLAS threads make them many times slower.
        with _thread_pools().limit(limits=1, user_api="blas"):
            return np.array([self._search(*row) for row in rows])

    def _search(self, observation: Bytes, mask: Bytes, scores: Array) -> int:
        actions = np.argsort(-scores, kind="stable")[:CANDIDATES]
        actions = actions[scores[actions] >= scores.max() - MARGIN]
        if len(actions) == 1:
            return int(actions[0])
        seeds = self.rng.integers(SEEDS, size=-(-self.simulations // len(actions)))
        rollouts = Rollouts(observation, mask, np.tile(seeds, len(actions)), self.edition)
        rollouts.play(actions.repeat(len(seeds)))
        for _ in range(DEPTH):
            rollouts.follow(self.checkpoint.policy)
        assert self.checkpoint.critic
        means = rollouts.values(self.checkpoint.critic).reshape(len(actions), -1).mean(axis=1)
        return int(actions[(means + TRUST * scores[actions]).argmax()])
