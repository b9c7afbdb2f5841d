"""The games that a trainer learns from, always at a decision of the learner's."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from pandaspin_env import BatchEnv, IllegalMoveError, SettingError
from pandaspin_env.constants import MAX_PLAYERS, NONE, win_rewards
from pandaspin_env.envs.editions import blocks_of, each_games
from pandaspin_env.envs.moves import Moves
from pandaspin_env.envs.opponents import Opponent
from pandaspin_env.envs.seating.table import Outcome, Table
from pandaspin_env.errors import shown
from pandaspin_env.typing import Array, Bytes

from .editions import drawn_editions
from .options import TrainOptions

# With `mixed`: each player count's share of the games, and the share with the switches at random.
SHARES = {2: 0.4, 3: 0.2, 4: 0.25, 5: 0.15}
SWITCHED = 0.2


class Decisions(NamedTuple):
    """The learner's next decision in each game."""

    positions: Bytes
    """As `state()`. A position begins with the observation of the seat to move."""
    masks: Bytes
    seats: Array


class Arena:
    """A run's games, shared equally among its opponents, and played as one batch.

    Against an agent, the learner has seat 0, and the agent has the others, with history and memory
    if it asks for them. Against None, the learner has every seat. A finished game restarts.

    Args:
        options: The run's options. Its `games`, `mixed`, `editions` and game settings are used.
        opponents: Such as `run.opponents`.
        seed: Decides the deals.

    Attributes:
        games: How many games there are.
        players: [games]: each game's number of seats.
        editions: Each slice of the games that has one edition, and that edition.
        round_over: [games]: whether a round, or the game, ended in the last `play`.

    Example:
        >>> arena = Arena(TrainOptions(games=8), [None], seed=0)
        >>> rewards, ended = arena.play(arena.look().masks.argmax(axis=1), points=0.1)
        >>> rewards.shape
        (8, 5)
    """

    def __init__(
        self, options: TrainOptions, opponents: Sequence[Opponent | None], seed: int
    ) -> None:
        self.games: int = options.games or options.filled().games
        kinds = _settings(options)
        shares = np.cumsum([0] + [share for share, _ in kinds])
        edges = np.round(shares / shares[-1] * self.games).astype(int).tolist()
        seeds = np.random.SeedSequence(seed).generate_state(len(kinds)).tolist()
        self._tables = [
            (slice(start, stop), _table(stop - start, own_seed, options.editions, kind))
            for (_, kind), own_seed, start, stop in zip(
                kinds, seeds, edges, edges[1:], strict=False
            )
            if stop > start
        ]
        batches = [table.batch for _, table in self._tables]
        self.players = _joined(np.full(batch.games, batch.players) for batch in batches)
        self.editions = blocks_of(each for batch in batches for each in each_games(batch.editions))
        self.round_over = np.zeros(self.games, bool)
        self.set_opponents(opponents)
        for _, table in self._tables:
            table.reset()

    @property
    def selfplay(self) -> Array:
        """[games]: whether the learner has every seat."""
        return _joined((table.lineup.seating == NONE).all(axis=1) for _, table in self._tables)

    @property
    def seats(self) -> Array:
        """[games]: the seat to move."""
        return _joined(table.turn.seat for _, table in self._tables)

    def set_opponents(self, opponents: Sequence[Opponent | None]) -> None:
        """Share the games among other opponents. Each game in play keeps its own until it ends."""
        if isinstance(opponents, str) or not (isinstance(opponents, Sequence) and opponents):
            raise SettingError(
                f"opponents must be a list of agents or None, not {shown(opponents)}"
            )
        if len(opponents) > self.games:
            warnings.warn(
                f"with only {self.games} games, some opponents get none: raise games", stacklevel=2
            )
        places = np.arange(self.games) % len(opponents)
        for rows, table in self._tables:
            for place in np.unique(places[rows]):
                table.set_opponents(opponents[place], places[rows] == place)

    def look(self) -> Decisions:
        """Each game's whole position, mask and seat to move, in new arrays."""
        return Decisions(
            _joined(table.batch.state() for _, table in self._tables),
            _joined(table.turn.action_mask for _, table in self._tables),
            self.seats,
        )

    def observe(self) -> dict[str, Bytes]:
        """Only what the seat to move may know, in new arrays."""
        return {
            "observation": _joined(table.turn.observation for _, table in self._tables),
            "action_mask": _joined(table.turn.action_mask for _, table in self._tables),
        }

    def moves(self) -> Moves:
        """Each game's legal whole moves, as `BatchEnv.moves` gives them."""
        parts = [table.batch.moves() for _, table in self._tables]
        if len(parts) == 1:
            return parts[0]
        names = [each.name for each in fields(Moves) if each.name != "editions"]
        arrays = {name: _joined(getattr(part, name) for part in parts) for name in names}
        return Moves(**arrays, editions=self.editions)

    def play(self, actions: Array, points: float) -> tuple[Array, Array]:
        """Take one action in each game, and let the opponents play up to the learner's next.

        Args:
            actions: An action for each game.
            points: The shaping reward for a point, such as `run.now.points`.

        Returns:
            The rewards by seat, [games, 5], for the win and for points; and which games ended.
            A truncated game is nobody's win.

        Raises:
            IllegalMoveError: An action is illegal. Some of the other games may have moved.
        """
        return self._play(Table.step, actions, points)

    def play_moves(self, indices: Array, points: float) -> tuple[Array, Array]:
        """As `play`, with a whole move for each game: its place among that game's `moves`."""
        return self._play(Table.play, indices, points)

    def _play(
        self, how: Callable[[Table, Array], Outcome], choices: Array, points: float
    ) -> tuple[Array, Array]:
        if np.shape(choices) != (self.games,):
            raise IllegalMoveError(
                f"expected a choice for each of {self.games} games, not shape {np.shape(choices)}"
            )
        rewards = np.zeros((self.games, MAX_PLAYERS), np.float32)
        ended, self.round_over = np.zeros((2, self.games), bool)
        for rows, table in self._tables:
            outcome, players = how(table, choices[rows]), table.batch.players
            rewards[rows, :players] = (
                win_rewards(outcome.winner, players) + points * outcome.rewards
            )
            ended[rows] = outcome.terminated | outcome.truncated
            self.round_over[rows] = outcome.round_over | ended[rows]
        return rewards, ended


def _table(games: int, seed: int, mix: Sequence[str], settings: dict[str, Any]) -> Table:
    if mix:
        settings = settings | {"edition": None, "editions": drawn_editions(mix, games, seed)}
    batch = BatchEnv(games, seed=seed, threads=1, reward="points", **settings)
    return Table(batch, None, selfplay=True)


def _joined(parts: Iterable[Array]) -> Array:
    return np.concatenate(list(parts))


def _settings(options: TrainOptions) -> list[tuple[float, dict[str, Any]]]:
    settings = options.game_settings()
    if not options.mixed:
        return [(1, settings)]
    switches = [(1 - SWITCHED, {}), (SWITCHED, {"abilities": None, "variant": None})]
    return [
        (share * part, settings | switch | {"players": players})
        for players, share in SHARES.items()
        for part, switch in switches
    ]
