"""The critic that values a whole position seat by seat."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.typing import Array, Bytes

from ..compiled.seat_features import SeatRow, seat_rows
from .architecture import Stored
from .network import Layer, dense, layer_tensors, read_layers


@dataclass(frozen=True)
class SeatCritic:
    """The architecture `seat-critic`: the same layers for every seat.

    `own` reads each seat's row. `joint` rates its output beside the mean of all the seats'.
    """

    own: tuple[Layer, ...]
    joint: tuple[Layer, ...]

    def values(self, positions: Bytes, seats: Array, edition: Edition) -> Array:
        """The reward that a seat, counted from the one to move, can expect in each position."""
        rows, players = seat_rows(positions, edition.packed)
        starts = players.cumsum() - players
        own = np.maximum(dense(self.own, rows.astype(np.float32)), 0)
        mean = np.add.reduceat(own, starts) / players[:, None].astype(np.float32)
        values = dense(self.joint, np.hstack([own, mean.repeat(players, axis=0)]))[:, 0]
        return values[starts + seats] - np.add.reduceat(values, starts) / players

    def to_stored(self) -> tuple[dict[str, Array], dict[str, Any]]:
        return layer_tensors("own.", self.own) | layer_tensors("joint.", self.joint), {}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        own = read_layers(stored, "own.", SeatRow.nbytes)
        return cls(own, read_layers(stored, "joint.", 2 * len(own[-1].bias), {1}))
