"""Redeals that are drawn by what the others' play implies."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.formats.arguments import SEEDS
from pandaspin_env.typing import Bytes

from ..neural.architecture import Critic
from ..neural.checkpoints import BELIEFS, load_critic
from ..neural.rollouts import Rollouts

LOG_ODDS = 4.0  # for a unit of the network's value
POOL = 16  # uniform redeals for each one that is kept


@dataclass(frozen=True)
class Beliefs:
    """`network` values a position by the odds that it is the true deal, not a uniform redeal."""

    network: Critic

    def deals(
        self,
        observation: Bytes,
        mask: Bytes,
        count: int,
        edition: Edition,
        rng: np.random.Generator,
    ) -> Bytes:
        """Games from a pool of uniform redeals: each is drawn by its odds, and none twice."""
        size = POOL * count
        pool = uniform_redeals(observation, mask, size, edition, rng)
        odds = LOG_ODDS * self.network.values(pool.positions, np.zeros(size, int), edition)
        return pool.games[np.argsort(-odds - rng.gumbel(size=size))[:count]]


def uniform_redeals(
    observation: Bytes, mask: Bytes, count: int, edition: Edition, rng: np.random.Generator
) -> Rollouts:
    """With their positions filled in."""
    redeals = Rollouts(observation, mask, rng.integers(SEEDS, size=count), edition)
    redeals.show()
    return redeals


@cache
def shipped_beliefs() -> Beliefs:
    return Beliefs(load_critic(BELIEFS))
