"""The games that selfplay-ppo and dmc learn from, always at a decision of the learner's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pandaspin_agents import Agent
from pandaspin_env import BatchEnv
from pandaspin_env.constants import MAX_PLAYERS
from pandaspin_env.envs.single_seat_batch import LEARNER, checked_actions
from pandaspin_env.typing import Array, Bytes

from .options import TrainOptions

# With `mixed`: each player count's share of the games, and the share with the switches at random.
SHARES = {2: 0.4, 3: 0.2, 4: 0.25, 5: 0.15}
SWITCHED = 0.2


class Decisions(NamedTuple):
    positions: Bytes
    """As `state()`. A position begins with the observation of the seat to move."""
    masks: Bytes
    seats: Array


class Table:
    """A batch of games with one setting. With no opponent, the learner has every seat."""

    def __init__(self, games: int, opponent: Agent | None, seed: int, **settings: Any) -> None:
        self.batch = BatchEnv(games, seed=seed, threads=1, reward="points", **settings)
        self.opponent, self.step = opponent, self.batch.reset()
        while self._opponents_move() is not None:
            pass

    def play(self, actions: Array, points: float, rewards: Array, ended: Array) -> None:
        """Add what each seat earns up to the learner's next decision, or the game's end."""
        players = self.batch.players
        self.step = step = self.batch.step(actions)
        while step is not None:
            rewards[:, :players] += points * step.rewards * ~ended[:, None]
            won = np.flatnonzero(step.terminated & ~ended)
            rewards[won, :players] -= 1 / (players - 1)
            rewards[won, step.winner[won]] += 1 + 1 / (players - 1)
            ended |= step.terminated | step.truncated
            step = self._opponents_move()

    def _opponents_move(self) -> Any:
        waiting = self.step.seat != LEARNER
        if self.opponent is None or not waiting.any():
            return None
        masks, actions = self.step.action_mask[waiting], np.zeros(len(waiting), int)
        seen = {"observation": self.step.observation[waiting], "action_mask": masks}
        actions[waiting] = checked_actions(self.opponent, self.opponent.act(seen), masks)
        self.step = self.batch.step(actions, waiting)
        return self.step


class Arena:
    """A table for each opponent and setting, played as one batch."""

    def __init__(self, options: TrainOptions, opponents: Sequence[Agent | None], seed: int) -> None:
        kinds = [(share, kind, each) for share, kind in _settings(options) for each in opponents]
        shares = np.cumsum([0] + [share for share, _, _ in kinds])
        edges = np.round(shares / shares[-1] * options.games).astype(int).tolist()
        seeds = np.random.SeedSequence(seed).generate_state(len(kinds)).tolist()
        self.games = options.games
        self.tables = [
            (slice(start, stop), Table(stop - start, opponent, own_seed, **kind))
            for (_, kind, opponent), own_seed, start, stop in zip(
                kinds, seeds, edges, edges[1:], strict=False
            )
            if stop > start
        ]
        self.players = self._joined(np.full(t.batch.games, t.batch.players) for _, t in self.tables)

    def look(self) -> Decisions:
        tables = [table for _, table in self.tables]
        return Decisions(
            self._joined(table.batch.state() for table in tables),
            self._joined(table.step.action_mask for table in tables),
            self._joined(table.step.seat for table in tables),
        )

    def play(self, actions: Array, points: float) -> tuple[Array, Array]:
        """Rewards by seat, for the win and for points at this worth; and which games ended."""
        rewards = np.zeros((self.games, MAX_PLAYERS), np.float32)
        ended = np.zeros(self.games, bool)
        for rows, table in self.tables:
            table.play(actions[rows], points, rewards[rows], ended[rows])
        return rewards, ended

    @staticmethod
    def _joined(parts: Any) -> Array:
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
