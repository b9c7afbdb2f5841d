"""Whole moves as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..engine.encoding.move_fields import CONTEXT_SIZE, MOVE_SIZE
from ..engine.encoding.moves import LONGEST_MOVE
from ..engine.rules.actions import ACTIONS
from ..engine.whole_moves import describe_games
from ..errors import SettingError
from ..formats.arguments import as_edition
from ..formats.editions import Edition
from ..game.spelling import games_of_rows, observation_rows
from ..typing import Array, Bytes, FilePath
from .editions import Blocks, as_blocks, by_edition
from .threads import spread

MAX_MOVES = 2**22
"""At one decision. Only a large hand of water, in an edition made for it, has more."""
USUAL_MOVES = 16


@dataclass(frozen=True, eq=False)
class Moves:
    """Every legal move of some games: the first game's rows, then the second's, and so on.

    A game's rows are in the order of `Game.legal_moves`. `decode` names the fields.
    """

    counts: Array
    """[games]: how many moves each game has."""
    features: Bytes
    """[all moves, fields]: what each move is, and what it leaves behind."""
    context: Bytes
    """[games, fields]: the rest of what the seat to move knows."""
    actions: Array
    """[all moves, 13]: the ids that make each move from here, then -1."""
    observations: Bytes | None = None
    """[games, observation size]: what the seat to move sees."""
    editions: Blocks | None = None
    """For each edition, the slice of the games that play it, and the edition."""

    @property
    def starts(self) -> Array:
        """[games]: each game's first row."""
        return self.counts.cumsum() - self.counts

    @property
    def games(self) -> Array:
        """[all moves]: each row's game."""
        return np.arange(len(self.counts)).repeat(self.counts)

    def action_probabilities(self, probabilities: ArrayLike) -> Array:
        """A policy over whole moves as a policy over actions.

        Drawing each action from this makes each whole move exactly as likely, if the policy is a
        softmax of scores that depend on the move's row and the context.

        Args:
            probabilities: [all moves], adding up to 1 in each game.

        Returns:
            [games, actions]: each action's share of the moves that begin with it.

        Raises:
            SettingError: There is not one number for each move.
        """
        if np.shape(probabilities) != (len(self.features),):
            raise SettingError(
                f"expected a probability for each of {len(self.features)} moves, "
                f"not shape {np.shape(probabilities)}"
            )
        places, size = self.games * ACTIONS + self.actions[:, 0], len(self.counts) * ACTIONS
        return np.bincount(places, np.asarray(probabilities), size).reshape(-1, ACTIONS)


def describe_moves(
    observation: Mapping[str, Any] | ArrayLike, edition: Edition | FilePath | None = None
) -> Moves:
    """Every legal whole move, described by what it leaves behind.

    In the middle of a move, the rows are those that complete it, as they were before it began.

    Args:
        observation: One observation or a batch, from any adapter: the dict, or its vector.
        edition: The edition being played. None is the house edition.

    Returns:
        The moves. One observation is a batch of one. A seat that is not to move has none.

    Raises:
        SettingError: The numbers are no observation of this edition.

    Example:
        >>> from pandaspin_env import Game
        >>> game = Game(players=2, seed=0)
        >>> moves = describe_moves(game.observe(game.to_move))
        >>> len(moves.features) == len(game.legal_moves())
        True
    """
    return moves_seen_as(observation_rows(observation), as_edition(edition))


def moves_seen_as(observations: Bytes, editions: Edition | Blocks) -> Moves:
    """As `describe_moves`, for checked int8 rows of one edition or several."""
    blocks = as_blocks(editions, len(observations))
    games = [games_of_rows(observations[rows], edition) for rows, edition in blocks]
    return moves_of(np.concatenate(games), observations, blocks, 1)


def moves_of(games: Bytes, observations: Bytes, editions: Edition | Blocks, threads: int) -> Moves:
    """The moves of the engine's games. Nobody knows how many, so they are written in parts."""
    counts, context = np.empty(len(games), np.int64), np.empty((len(games), CONTEXT_SIZE), np.int8)
    parts = {0: _room(0)}

    def describe(start: int, stop: int, packed: Bytes) -> None:
        extra = 4 * USUAL_MOVES
        while start < stop:
            rows, actions = _room(USUAL_MOVES * (stop - start) + extra)
            end = describe_games(start, stop, games, packed, counts, context, rows, actions)
            if end == start and extra >= MAX_MOVES:
                raise SettingError(f"game {start} has over {MAX_MOVES:,} legal moves, the limit")
            used = counts[start:end].sum()
            parts[start] = rows[:used], actions[:used]
            start, extra = end, min(4 * extra, MAX_MOVES)

    blocks = as_blocks(editions, len(games))
    spread(by_edition(describe, blocks), len(games), threads)
    if len(parts) == 1:
        features, actions = parts[0]
    else:
        features, actions = map(np.concatenate, zip(*map(parts.get, sorted(parts)), strict=True))
    return Moves(counts, features, context, actions, observations, blocks)


def _room(moves: int) -> tuple[Bytes, Array]:
    return np.empty((moves, MOVE_SIZE), np.int8), np.empty((moves, LONGEST_MOVE), np.int16)
