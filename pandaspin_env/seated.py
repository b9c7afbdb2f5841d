"""A batch of games from one seat, with the opponents' moves made in batches.

The vector and SB3 environments are both this, in their libraries' terms.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .batch import BatchEnv, Step
from .engine.cards import NONE
from .engine.layout import Array, Bytes
from .errors import IllegalMoveError, SettingError, shown
from .settings import EnvSettings

# The starter is drawn at random and observations are relative, so seat 0 is like any other.
LEARNER = 0


class Opponent(Protocol):
    """What plays the other seats. If it has `reseed(seed)`, a seeded reset calls that."""

    def act(self, observation: Mapping[str, Bytes]) -> Any:
        """An action for an observation, or an array of them for a batch."""


Opponents = Opponent | Sequence[Opponent] | None


def by_seat(opponents: Opponents, players: int) -> list[Opponent | None]:
    """The opponent of each seat after the learner's. None plays at random."""
    several = isinstance(opponents, Sequence) and not isinstance(opponents, str)
    seats: list[Any] = list(opponents) if several else [opponents] * (players - 1)  # type: ignore[arg-type]
    if len(seats) != players - 1:
        raise SettingError(f"{players} players need {players - 1} opponents, not {len(seats)}")
    for opponent in seats:
        if opponent is not None and not callable(getattr(opponent, "act", None)):
            raise SettingError(
                f"an opponent needs an act() method, which {shown(opponent)} lacks; "
                "pandaspin_agents.make(name) returns one"
            )
    return seats


def reseed(opponents: Sequence[Opponent | None], seed: int) -> None:
    for seat, opponent in enumerate(opponents, 1):
        if opponent is not None and hasattr(opponent, "reseed"):
            opponent.reseed(int(np.random.SeedSequence([seed, seat]).generate_state(1)[0]))


class Turn(NamedTuple):
    """Every game at the learner's next decision, in new arrays. A finished game has restarted."""

    observation: dict[str, Bytes]
    reward: Array
    terminated: Array
    truncated: Array
    won: Array
    final: dict[str, Bytes]
    """The learner's last observation of each game that ended, in order."""


class SeatedBatch:
    def __init__(
        self,
        games: int,
        players: int,
        opponents: Opponents,
        seed: int | None = None,
        threads: int | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        self.batch = BatchEnv(games, players, seed, threads, **settings)
        self.opponents = by_seat(opponents, self.batch.players)
        self._carried = np.zeros(games, np.float32)  # earned before the learner's first decision

    def reset(
        self, seed: int | Sequence[int] | None = None, where: ArrayLike | None = None
    ) -> dict[str, Bytes]:
        step = self.batch.reset(seed, where)
        if seed is not None:
            reseed(self.opponents, int(self.batch.seeds[0]))
        self._carried[slice(None) if where is None else np.asarray(where)] = 0
        return _observation(self._open(step))

    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> Turn:
        step, games = self.batch.step(actions, where), self.batch.games
        moved = np.ones(games, bool) if where is None else np.asarray(where)
        reward = np.where(moved, self._carried, np.float32(0))
        self._carried[moved] = 0
        terminated, truncated, won = np.zeros((3, games), bool)
        while True:
            reward += step.rewards[:, LEARNER]
            terminated |= step.terminated
            truncated |= step.truncated
            won |= (step.winner == LEARNER) & step.terminated
            ended = terminated | truncated
            waiting = (step.seat != LEARNER) & ~ended
            if not waiting.any():
                break
            step = self._answer(step, waiting)
        final = self.batch.observe(LEARNER, ended, final=True)
        return Turn(_observation(self._open(step)), reward, terminated, truncated, won, final)

    def _open(self, step: Step) -> Step:
        """Play new games up to the learner's first decision. One that has none is passed over."""
        while (waiting := step.seat != LEARNER).any():
            step = self._answer(step, waiting)
            self._carried += step.rewards[:, LEARNER]
            self._carried[step.terminated | step.truncated] = 0
        return step

    def _answer(self, step: Step, waiting: Array) -> Step:
        """One decision of the opponents in each waiting game, with one call for each opponent."""
        actions = np.full(self.batch.games, NONE)
        for opponent in {id(each): each for each in self.opponents}.values():
            plays = np.array([False, *(each is opponent for each in self.opponents)])
            rows = np.flatnonzero(waiting & plays[step.seat])
            if opponent is None:
                actions[rows] = self.batch.sample()[rows]
            elif len(rows):
                seen = {
                    "observation": step.observation[rows],
                    "action_mask": step.action_mask[rows],
                }
                actions[rows] = checked_actions(opponent, opponent.act(seen), seen["action_mask"])
        return self.batch.step(actions, waiting)


def checked_actions(opponent: Opponent, answer: Any, masks: Bytes) -> Array:
    """An opponent's actions. Its mistake is a bug, whatever `on_illegal` says of the learner's."""
    actions = np.asarray(answer)
    if not (
        actions.dtype.kind in "iu"
        and actions.shape == masks.shape[:-1]
        and 0 <= actions.min() <= actions.max() < masks.shape[-1]
        and np.take_along_axis(masks, actions[..., None], -1).all()
    ):
        raise IllegalMoveError(f"the opponent {shown(opponent)} played illegally: {shown(answer)}")
    return actions


def _observation(step: Step) -> dict[str, Bytes]:
    return {"observation": step.observation.copy(), "action_mask": step.action_mask.copy()}
