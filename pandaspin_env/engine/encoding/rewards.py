"""The rewards of the environments."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ...typing import Array
from ..jit.compiler import kernel
from ..jit.primitives import bits
from ..rules.cards import NONE


@kernel
def seats(players: int) -> int:
    """A bit each. LLVM turns a loop over a range into AVX-512, which slows some processors."""
    return (1 << players) - 1


@kernel
def reward_win(winner: int, players: int, rewards: Array) -> None:
    """The winner gets 1 and the others share -1."""
    for seat in bits(seats(players)):
        rewards[seat] = 0.0 if winner == NONE else -1 / (players - 1)
    if winner != NONE:
        rewards[winner] = 1.0


@kernel
def reward_points(scores: Array, before: Array, players: int, rewards: Array) -> None:
    """Each seat's change in score, less the mean change."""
    total = 0
    for seat in bits(seats(players)):
        total += scores[seat] - before[seat]
    for seat in bits(seats(players)):
        rewards[seat] = scores[seat] - before[seat] - total / players


@kernel
def reward_forfeit(offender: int, players: int, rewards: Array) -> None:
    """As in PettingZoo's classic games, an illegal action costs its seat 1 and pays nobody."""
    for seat in bits(seats(players)):
        rewards[seat] = -1.0 if seat == offender else 0.0


def win_rewards(winners: ArrayLike, players: int) -> Array:
    """The `win` reward of each seat.

    Args:
        winners: A winning seat, or an array of them; -1 where nobody has won.
        players: How many seats there are.

    Returns:
        An array with the shape of `winners`, and one more axis for the seats.
    """
    return _rewards_by_winner(players).take(np.asarray(winners), axis=0)


@cache
def _rewards_by_winner(players: int) -> Array:
    rewards = np.zeros((players + 1, players))  # the last row is NONE's
    for winner in range(players):
        reward_win(winner, players, rewards[winner])
    return rewards
