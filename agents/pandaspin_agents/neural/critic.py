"""The critics that are not plain perceptrons."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from pandaspin_env import Edition, describe_moves
from pandaspin_env.constants import CONTEXT_SIZE, OBSERVATION_SIZE, Position
from pandaspin_env.typing import Array, Bytes

from ..compiled.features.seat_features import SeatRow, seat_rows
from ..compiled.features.seat_holdings import SEAT_SIZE, before_the_deal, seat_holdings
from .architecture import Stored
from .network import Layer, Ramps, dense, layer_tensors, read_layers, read_ramps
from .sparse_inputs import shared_inputs
from .sparse_network import SparseNetwork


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
        return _jointly(self.joint, dense(self.own, rows.astype(np.float32)), players, seats)

    def to_stored(self) -> tuple[dict[str, Array], dict[str, Any]]:
        return layer_tensors("own.", self.own) | layer_tensors("joint.", self.joint), {}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        own = read_layers(stored, "own.", SeatRow.nbytes)
        return cls(own, read_layers(stored, "joint.", 2 * len(own[-1].bias), {1}))


@dataclass(frozen=True)
class HoldingCritic:
    """The architecture `holding-critic`: as `seat-critic`, but it reads any edition's cards.

    Its rows hold values and symbols, not card ids, and `own` reads ramps over them.
    """

    ramps: Ramps
    own: tuple[Layer, ...]
    joint: tuple[Layer, ...]

    def values(
        self, positions: Bytes, seats: Array, edition: Edition, undealt: Array | None = None
    ) -> Array:
        """The reward that a seat, counted from the one to move, can expect in each position.

        Where `undealt` flags a round's first position, it is valued as it was before the deal.
        """
        rows, players = seat_holdings(positions, edition)
        if undealt is not None:
            rows[undealt.repeat(players)] *= before_the_deal()
        return _jointly(self.joint, self._own(rows), players, seats)

    def to_stored(self) -> tuple[dict[str, Array], dict[str, Any]]:
        layers = layer_tensors("own.", self.own) | layer_tensors("joint.", self.joint)
        return self.ramps._asdict() | layers, {}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        ramps = read_ramps(stored, "")
        own = read_layers(stored, "own.", len(ramps.index))
        critic = cls(ramps, own, read_layers(stored, "joint.", 2 * len(own[-1].bias), {1}))
        critic._own  # noqa: B018  It checks the ramps.
        return critic

    @cached_property
    def _own(self) -> SparseNetwork:
        return SparseNetwork(shared_inputs(self.ramps, SEAT_SIZE), self.own)


@dataclass(frozen=True)
class ContextCritic:
    """The architecture `context-critic`: the mover's value, from the context of its decision."""

    ramps: Ramps
    layers: tuple[Layer, ...]

    def values(self, positions: Bytes, seats: Array, edition: Edition) -> Array:
        """The other seats share the opposite of the mover's value."""
        context = describe_moves(positions[:, :OBSERVATION_SIZE], edition).context
        others = positions[:, Position.place("seated")].sum(axis=1) - 1
        return self._network(context)[:, 0] / np.where(seats, -others, 1)

    def to_stored(self) -> tuple[dict[str, Array], dict[str, Any]]:
        return self.ramps._asdict() | layer_tensors("", self.layers), {}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        ramps = read_ramps(stored, "")
        critic = cls(ramps, read_layers(stored, "", len(ramps.index), {1}))
        critic._network  # noqa: B018  It checks the ramps.
        return critic

    @cached_property
    def _network(self) -> SparseNetwork:
        return SparseNetwork(shared_inputs(self.ramps, CONTEXT_SIZE), self.layers)


def _jointly(joint: tuple[Layer, ...], own: Array, players: Array, seats: Array) -> Array:
    starts, own = players.cumsum() - players, np.maximum(own, 0)
    mean = np.add.reduceat(own, starts) / players[:, None].astype(np.float32)
    values = dense(joint, np.hstack([own, mean.repeat(players, axis=0)]))[:, 0]
    return values[starts + seats] - np.add.reduceat(values, starts) / players
