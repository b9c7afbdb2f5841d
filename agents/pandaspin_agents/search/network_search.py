"""What `champion` and `grandmaster` share."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from pandaspin_env.typing import Array, Bytes

from ..base import Assessment, one_hot
from ..neural.trained import TrainedAgent
from ..observations import as_rows

MAX_SIMULATIONS = 100_000


class NetworkSearch(TrainedAgent):
    """An agent that improves on its network's choice by rollouts."""

    takes_temperature = False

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
        raise NotImplementedError
