"""The critic that values a whole position seat by seat."""

from dataclasses import dataclass

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.typing import Array, Bytes

from ..compiled.seat_features import seat_rows
from .network import Layer, dense


@dataclass(frozen=True)
class SeatCritic:
    """`own` reads each seat's row. `joint` rates that beside the mean of all the seats'."""

    own: tuple[Layer, ...]
    joint: tuple[Layer, ...]

    def values(self, positions: Bytes, seats: Array, edition: Edition) -> Array:
        """The reward that a seat, counted from the one to move, can expect in each position."""
        rows, players = seat_rows(positions, edition.packed)
        starts = players.cumsum() - players
        own = np.maximum(dense(self.own, rows.astype(np.float32)), 0)
        mean = np.add.reduceat(own, starts) / players[:, None].astype(np.float32)
        merits = dense(self.joint, np.hstack([own, mean.repeat(players, axis=0)]))[:, 0]
        return merits[starts + seats] - np.add.reduceat(merits, starts) / players
