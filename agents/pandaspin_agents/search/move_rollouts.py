"""Rollouts by whole moves, which stop when the round ends."""

import numpy as np

from pandaspin_env import Edition, Moves, describe_moves
from pandaspin_env.constants import MAX_PLAYERS, OBSERVATION_SIZE, Position
from pandaspin_env.typing import Array, Bytes

from ..compiled.rollouts.redeals import play_moves, steps_to_observer
from ..neural.critic import HoldingCritic
from ..neural.move_network import MoveNetwork

_ROW = np.dtype((np.void, OBSERVATION_SIZE))


class MoveRollouts:
    """Each of some moves, made in each of some games, with the observer as seat 0."""

    def __init__(self, deals: Bytes, moves: Array, edition: Edition) -> None:
        self.edition, self.games = edition, np.tile(deals, (len(moves), 1))
        self.positions = Position.zeros(len(self.games))
        self.rewards = np.zeros((len(self.games), MAX_PLAYERS))
        self.going = np.ones(len(self.games), bool)
        self._play(moves.repeat(len(deals), axis=0))

    def follow(self, policy: MoveNetwork) -> None:
        """The policy's best move in each game that goes on.

        Seats that see the same make the same move, so it is worked out once.
        """
        seen = np.ascontiguousarray(self.positions[self.going, :OBSERVATION_SIZE])
        _, firsts, twins = np.unique(seen.view(_ROW)[:, 0], return_index=True, return_inverse=True)
        seen = seen[firsts]
        moves = describe_moves(seen, self.edition)
        self._play(moves.actions[best_rows(policy(moves), moves)[twins]])

    def values(self, critic: HoldingCritic) -> Array:
        """The observer's reward, or what it can expect. The next round's deal does not count."""
        seats = steps_to_observer(self.games)
        expected = critic.values(self.positions, seats, self.edition, undealt=~self.going)
        return np.where(self.rewards[:, 0], self.rewards[:, 0], expected)

    def _play(self, moves: Array) -> None:
        play_moves(self.games, self.edition.packed, moves, self.going, self.positions, self.rewards)


def best_rows(scores: Array, moves: Moves) -> Array:
    """The row of each game's first move with its highest score."""
    starts = moves.starts
    tops = np.flatnonzero(scores == np.maximum.reduceat(scores, starts).repeat(moves.counts))
    return tops[tops.searchsorted(starts)]
