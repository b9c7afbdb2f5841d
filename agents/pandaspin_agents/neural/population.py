"""A mixture of networks, as a checkpoint's policy."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.typing import Array, Bytes

from .architecture import CheckpointError, Stored
from .move_network import MoveNetwork
from .network import Network


@dataclass(frozen=True)
class Population:
    """The architecture `population`: networks, each with its probability and its temperature."""

    members: tuple[MoveNetwork | Network, ...]
    weights: Array
    temperatures: Array

    def scores(self, observations: Bytes, masks: Bytes, edition: Edition) -> Array:
        raise CheckpointError("a population has no scores: play it with pandaspin_agents.make")

    def to_stored(self) -> tuple[dict[str, Array], dict[str, Any]]:
        tensors = {"weights": self.weights, "temperatures": self.temperatures}
        for place, member in enumerate(self.members):
            tensors |= {f"{place}.{name}": each for name, each in member.to_stored()[0].items()}
        return tensors, {"over_moves": [isinstance(each, MoveNetwork) for each in self.members]}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        members = tuple(
            (MoveNetwork if over_moves else Network).from_stored(stored.part(f"{place}."))
            for place, over_moves in enumerate(stored.settings["over_moves"])
        )
        weights, temperatures = (
            stored.array(name, len(members)).astype(float) for name in ("weights", "temperatures")
        )
        if not (weights.sum() > 0 and np.minimum(weights, temperatures).min() >= 0):
            raise ValueError("the population's weights or temperatures are not allowed")
        return cls(members, weights / weights.sum(), temperatures)
