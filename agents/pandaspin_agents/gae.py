"""Generalised advantage estimates for self-play, which never credit a seat with another's value."""

import numpy as np
from numpy.typing import ArrayLike

from pandaspin_env import SettingError
from pandaspin_env.typing import Array


def advantages(
    rewards: ArrayLike, ended: ArrayLike, values: ArrayLike, gae_lambda: float, gamma: float = 1.0
) -> Array:
    """Every seat's advantage at every step, from a critic that values a position for each seat.

    Args:
        rewards: `[steps, games, seats]`: each step's `Step.rewards`.
        ended: `[steps, games]`: the step ended its game. A truncated game counts as ended.
        values: `[steps + 1, games, seats]`: before each step, and after the last.
        gae_lambda: From 0, which trusts the critic, to 1, which uses only the rewards.
        gamma: The discount for one step.

    Returns:
        `[steps, games, seats]`. Add `values[:-1]` to get the critic's targets.

    Raises:
        SettingError: The shapes do not fit together.
    """
    rewards, ended, values = _checked(rewards, ended, values, gae_lambda, gamma)
    _check_shape("values", values, (len(rewards) + 1, *rewards.shape[1:]))
    estimates, later = np.empty_like(rewards), np.zeros(rewards.shape[1:], rewards.dtype)
    for step in reversed(range(len(rewards))):
        ahead = gamma * (values[step + 1] + gae_lambda * later) * ~ended[step, :, None]
        estimates[step] = later = rewards[step] + ahead - values[step]
    return estimates


def mover_advantages(
    rewards: ArrayLike,
    ended: ArrayLike,
    values: ArrayLike,
    seats: ArrayLike,
    gae_lambda: float,
    gamma: float = 1.0,
) -> Array:
    """The mover's advantage at every step, from a critic that values only the seat to move.

    Each decision is followed by the same seat's next one, with all that the seat earned between
    them. If that decision and the game's end both lie beyond the last step, the advantage is 0.

    Args:
        rewards: `[steps, games, seats]`: each step's `Step.rewards`.
        ended: `[steps, games]`: the step ended its game. A truncated game counts as ended.
        values: `[steps + 1, games]`: for the seat to move before each step, and after the last.
        seats: `[steps + 1, games]`: that seat, from `Step.seat`.
        gae_lambda: From 0, which trusts the critic, to 1, which uses only the rewards.
        gamma: The discount from one of a seat's decisions to its next.

    Returns:
        `[steps, games]`. Add `values[:-1]` to get the critic's targets.

    Raises:
        SettingError: The shapes do not fit together.

    Example:
        Seat 0 moves, then seat 1 moves and wins.

        >>> rewards, ended = [[[0, 0]], [[-1, 1]]], [[False], [True]]
        >>> mover_advantages(rewards, ended, [[0.5], [0.25], [0]], [[0], [1], [0]], 0.95).tolist()
        [[-1.5], [0.75]]
    """
    rewards, ended, values = _checked(rewards, ended, values, gae_lambda, gamma)
    (steps, count, players), seats = rewards.shape, np.asarray(seats)
    _check_shape("values", values, (steps + 1, count))
    _check_shape("seats", seats, (steps + 1, count))
    if seats.dtype.kind not in "iu" or ((seats < 0) | (seats >= players)).any():
        raise SettingError(f"seats must be whole numbers from 0 to {players - 1}")
    games, estimates = np.arange(count), np.empty((steps, count), rewards.dtype)
    # By seat, the target of its latest decision so far; `known` is False where that is unknown.
    targets, known = np.zeros((count, players), rewards.dtype), np.zeros((count, players), bool)
    targets[games, seats[steps]], known[games, seats[steps]] = gamma * values[steps], True
    for step in reversed(range(steps)):
        targets[ended[step]], known[ended[step]] = 0, True
        targets += rewards[step]
        mover = games, seats[step]
        estimates[step] = (targets[mover] - values[step]) * known[mover]
        targets[mover], known[mover] = gamma * (values[step] + gae_lambda * estimates[step]), True
    return estimates


def _checked(
    rewards: ArrayLike, ended: ArrayLike, values: ArrayLike, gae_lambda: float, gamma: float
) -> tuple[Array, Array, Array]:
    if not (0 <= gae_lambda <= 1 and 0 <= gamma <= 1):
        raise SettingError(f"gae_lambda and gamma are from 0 to 1, not {gae_lambda} and {gamma}")
    rewards, ended = np.asarray(rewards, np.float32), np.asarray(ended, bool)
    if rewards.ndim != 3:
        raise SettingError(f"rewards must be [steps, games, seats], not of shape {rewards.shape}")
    _check_shape("ended", ended, rewards.shape[:2])
    return rewards, ended, np.asarray(values, np.float32)


def _check_shape(name: str, array: Array, shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        raise SettingError(f"with these rewards, {name} must have shape {shape}, not {array.shape}")
