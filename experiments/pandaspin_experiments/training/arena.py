"""The games that a trainer learns from, always at a decision of the learner's."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from pandaspin_env import BatchEnv, IllegalMoveError
from pandaspin_env.constants import MAX_PLAYERS, NONE
from pandaspin_env.envs.batch import Step
from pandaspin_env.envs.editions import blocks_of, each_games
from pandaspin_env.envs.moves import Moves
from pandaspin_env.envs.opponents import Lineup, Opponent
from pandaspin_env.envs.seating.seats import LEARNER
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
        selfplay: [games]: whether the learner has every seat.
        editions: Each slice of the games that has one edition, and that edition.

    Example:
        >>> arena = Arena(TrainOptions(games=8), [None], seed=0)
        >>> rewards, ended = arena.play(arena.look().masks.argmax(axis=1), points=0.1)
        >>> rewards.shape
        (8, 5)
    """

    def __init__(
        self, options: TrainOptions, opponents: Sequence[Opponent | None], seed: int
    ) -> None:
        kinds = [(share, kind, each) for share, kind in _settings(options) for each in opponents]
        shares = np.cumsum([0] + [share for share, _, _ in kinds])
        edges = np.round(shares / shares[-1] * options.games).astype(int).tolist()
        seeds = np.random.SeedSequence(seed).generate_state(len(kinds)).tolist()
        self.games = options.games
        self._groups = [
            _Group(slice(start, stop), opponent, own_seed, options.editions, **kind)
            for (_, kind, opponent), own_seed, start, stop in zip(
                kinds, seeds, edges, edges[1:], strict=False
            )
            if stop > start
        ]
        self.players = _joined(np.full(g.batch.games, g.batch.players) for g in self._groups)
        self.selfplay = _joined(np.full(g.batch.games, g.lineup is None) for g in self._groups)
        self.editions = blocks_of(
            edition for group in self._groups for edition in each_games(group.batch.editions)
        )
        if not np.diff(edges).reshape(-1, len(opponents)).any(axis=0).all():
            warnings.warn(
                f"with only {self.games} games, some opponents get none: raise games", stacklevel=2
            )

    def look(self) -> Decisions:
        """Each game's whole position, mask and seat to move, in new arrays."""
        return Decisions(
            _joined(group.batch.state() for group in self._groups),
            _joined(group.step.action_mask for group in self._groups),
            _joined(group.step.seat for group in self._groups),
        )

    def observe(self) -> dict[str, Bytes]:
        """Only what the seat to move may know, in new arrays."""
        return {
            "observation": _joined(group.step.observation for group in self._groups),
            "action_mask": _joined(group.step.action_mask for group in self._groups),
        }

    def moves(self) -> Moves:
        """Each game's legal whole moves, as `BatchEnv.moves` gives them."""
        parts = [group.batch.moves() for group in self._groups]
        if len(parts) == 1:
            return parts[0]
        return Moves(*(_joined(getattr(part, f.name) for part in parts) for f in fields(Moves)))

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
        return self._play(BatchEnv.step, actions, points)

    def play_moves(self, indices: Array, points: float) -> tuple[Array, Array]:
        """As `play`, with a whole move for each game: its place among that game's `moves`."""
        return self._play(BatchEnv.play, indices, points)

    def _play(
        self, how: Callable[[BatchEnv, Array], Step], choices: Array, points: float
    ) -> tuple[Array, Array]:
        if np.shape(choices) != (self.games,):
            raise IllegalMoveError(
                f"expected a choice for each of {self.games} games, not shape {np.shape(choices)}"
            )
        rewards = np.zeros((self.games, MAX_PLAYERS), np.float32)
        ended = np.zeros(self.games, bool)
        for group in self._groups:
            rows = group.rows
            how(group.batch, choices[rows])
            group.settle(points, rewards[rows, : group.batch.players], ended[rows])
        return rewards, ended


class _Group:
    """The games that have the same settings and the same opponent."""

    def __init__(
        self, rows: slice, opponent: Opponent | None, seed: int, mix: Sequence[str], **settings: Any
    ) -> None:
        games, self.rows, self.lineup = rows.stop - rows.start, rows, None
        if mix:
            settings |= {"edition": None, "editions": drawn_editions(mix, games, seed)}
        if opponent is not None:
            seating = np.zeros((games, settings["players"]), int)
            seating[:, LEARNER] = NONE
            self.lineup = Lineup([opponent], seating)
        history = self.lineup.history if self.lineup else 0
        self.batch = BatchEnv(
            games, seed=seed, threads=1, reward="points", history=history, **settings
        )
        self.step = self.batch.reset()  # every later step overwrites these arrays
        while self._opponents_move():
            pass

    def settle(self, points: float, rewards: Array, ended: Array) -> None:
        """Add what each seat earns, from the learner's move to its next or to the game's end."""
        step = self.step
        while True:
            earned, over = points * step.rewards, step.terminated | step.truncated
            if over.any():
                earned += step.win_rewards
                if self.lineup:
                    self.lineup.renew(over)
            rewards += earned * ~ended[:, None]
            ended |= over
            if not self._opponents_move():
                return

    def _opponents_move(self) -> bool:
        waiting = self.step.seat != LEARNER
        if self.lineup is None or not waiting.any():
            return False
        self.lineup.step(self.batch, self.lineup.act(self.step), waiting)
        return True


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
