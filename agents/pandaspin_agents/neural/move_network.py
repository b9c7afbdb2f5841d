"""The network that scores whole moves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from pandaspin_env import Edition, Moves, SettingError, describe_moves
from pandaspin_env.constants import ACTIONS, CONTEXT_SIZE, MOVE_SIZE, Holding
from pandaspin_env.typing import Array, Bytes

from ..base import wrong_edition
from ..compiled.features.move_ratings import UNIT, Rating, rate_moves
from ..compiled.features.tactics import Tactics, count_cards
from ..compiled.layers.sparse import Groups
from ..policy import tempered
from .architecture import Stored
from .network import Layer, Ramps, layer_tensors, read_layers, read_ramps
from .sparse_inputs import shared_inputs
from .sparse_network import SparseNetwork

ROW_SIZE = MOVE_SIZE + Rating.nbytes + Tactics.nbytes


def rows_of(moves: Moves, ratings: bool) -> Bytes:
    """Each move's features, and then the heuristic's rating of it and its tactics, or zeros."""
    rows = np.empty((len(moves.features), ROW_SIZE), np.int8)
    rows[:, :MOVE_SIZE], rows[:, MOVE_SIZE:] = moves.features, 0
    if not (ratings and len(rows)):
        return rows
    if moves.observations is None or moves.editions is None:
        raise SettingError("ratings need the observations and editions that came with the moves")
    starts, seen = moves.starts, np.ascontiguousarray(moves.observations)
    for games, edition in moves.editions:
        own = slice(starts[games.start], None)
        for fill in (rate_moves, count_cards):
            fill(seen[games], moves.counts[games], moves.actions[own], edition.packed, rows[own])
    return rows


def action_logits(
    moves: Moves, scores: Array, masks: Bytes, edition: Edition, temperature: float
) -> Array:
    """Each action's log-probability, up to a constant; at temperature 0, its best move's score."""
    scores, places = scores.astype(float), moves.games * ACTIONS + moves.actions[:, 0]
    best = np.full(masks.size, -np.inf)
    np.maximum.at(best, places, scores)
    logits = best.reshape(masks.shape)
    if (np.isinf(logits) & (masks != 0)).any():
        raise wrong_edition(edition)
    logits = np.where(masks, logits, -np.inf)
    if temperature == 0:
        return logits
    legal, actions = np.unique(places, return_inverse=True)
    shares = np.bincount(actions, np.exp((scores - best[places]) / temperature))
    logits = tempered(logits, temperature)
    logits.flat[legal] += np.log(shares)
    return logits


@dataclass(frozen=True)
class MoveNetwork:
    """The architecture `move-scorer`: one score for each whole move, from its row and its context.

    `context` turns the context into a vector. `move` adds the row's first layer to that, and goes
    on to the score. There is a ReLU between each two layers.
    """

    context_ramps: Ramps
    context: tuple[Layer, ...]
    move_ramps: Ramps
    move: tuple[Layer, ...]
    prior: float | None
    """How much of the heuristic's rating is added to the score. None if it reads no ratings."""

    @property
    def hidden(self) -> tuple[int, ...]:
        """The widths of a move's hidden layers."""
        return tuple(len(layer.bias) for layer in self.move[:-1])

    def __call__(self, moves: Moves) -> Array:
        """A score for each move. A softmax over a game's is the policy."""
        context, move = self._parts
        rows = rows_of(moves, self.prior is not None)
        hands = moves.context[:, : Holding.nbytes]
        scores = move(rows, Groups(moves.counts, hands, context(moves.context)))[:, 0]
        return scores + np.float32((self.prior or 0) / UNIT) * rows[:, MOVE_SIZE]

    def scores(self, observations: Bytes, masks: Bytes, edition: Edition) -> Array:
        return self.logits(observations, masks, edition, 1)

    def logits(
        self, observations: Bytes, masks: Bytes, edition: Edition, temperature: float
    ) -> Array:
        """See `action_logits`."""
        moves = describe_moves(observations, edition)
        return action_logits(moves, self(moves), masks, edition, temperature)

    def to_stored(self) -> tuple[dict[str, Array], dict[str, Any]]:
        tensors: dict[str, Array] = {}
        parts = {
            "context": (self.context_ramps, self.context),
            "move": (self.move_ramps, self.move),
        }
        for name, (ramps, layers) in parts.items():
            tensors |= {f"{name}.{key}": values for key, values in ramps._asdict().items()}
            tensors |= layer_tensors(f"{name}.", layers)
        if self.prior is not None:
            tensors["prior"] = np.array([self.prior], np.float32)
        return tensors, {}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        context_ramps, move_ramps = (read_ramps(stored, name) for name in ("context.", "move."))
        move = read_layers(stored, "move.", len(move_ramps.index), {1})
        context = read_layers(stored, "context.", len(context_ramps.index), {len(move[0].bias)})
        prior = stored.array("prior", 1).item() if "prior" in stored.tensors else None
        network = cls(context_ramps, context, move_ramps, move, prior)
        network._parts  # noqa: B018  It checks the ramps.
        return network

    @cached_property
    def _parts(self) -> tuple[SparseNetwork, SparseNetwork]:
        return (
            SparseNetwork(shared_inputs(self.context_ramps, CONTEXT_SIZE), self.context),
            SparseNetwork(shared_inputs(self.move_ramps, ROW_SIZE), self.move),
        )
