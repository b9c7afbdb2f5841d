"""A batch of games from one seat, with the opponents' moves made in batches.

The vector and SB3 environments are both this, in their libraries' terms.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..errors import IllegalMoveError, SettingError, shown
from ..formats.editions import Edition
from ..game.settings import EnvSettings
from ..typing import Array, Bytes
from .aec import option
from .batch import BatchEnv, Step, as_flags

# The starter is drawn at random and observations are relative, so seat 0 is like any other.
LEARNER = 0


class Opponent(Protocol):
    """What plays the other seats.

    If it has `reseed(seed)`, a seeded reset calls that. If it has an `edition`, that is set.
    """

    def act(self, observation: Mapping[str, Bytes]) -> Any:
        """An action for an observation, or an array of them for a batch."""


Opponents = Opponent | Sequence[Opponent] | None


def by_seat(opponents: Opponents, players: int, edition: Edition) -> list[Opponent | None]:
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
    for opponent in seats:
        if isinstance(getattr(opponent, "edition", None), Edition) and opponent.edition != edition:
            opponent.edition = edition
    return seats


def reseed(opponents: Sequence[Opponent | None], seed: int) -> None:
    for seat, opponent in enumerate(opponents, 1):
        if opponent is not None and hasattr(opponent, "reseed"):
            opponent.reseed(int(np.random.SeedSequence([seed, seat]).generate_state(1)[0]))


def refuse_records(*options: Mapping[str, Any] | None) -> None:
    if any(option(each, "record") is not None for each in options):
        raise SettingError("a batch cannot start from a record; a single environment can")


class Turn(NamedTuple):
    """Every game at the learner's next decision, in new arrays. A finished game has restarted."""

    observation: dict[str, Bytes]
    reward: Array
    terminated: Array
    truncated: Array
    won: Array
    final: dict[str, Bytes]
    """The learner's last observation of each game that ended, in order."""

    def finals(self) -> list[dict[str, Bytes]]:
        """`final`, as one observation a game."""
        rows = zip(*self.final.values(), strict=True)
        return [dict(zip(self.final, row, strict=True)) for row in rows]


class SingleSeatBatch:
    def __init__(
        self,
        games: int,
        players: int,
        opponents: Opponents,
        seed: int | None = None,
        threads: int | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        self.batch = batch = BatchEnv(games, players, seed, threads, **settings)
        self._opponents = seats = by_seat(opponents, batch.players, batch.edition)
        # Each different opponent, with a flag for each seat that it plays.
        self._players = [
            (opponent, np.array([False, *(each is opponent for each in seats)]))
            for opponent in {id(each): each for each in seats}.values()
        ]
        self._carried = np.zeros(games, np.float32)  # earned before the learner's first decision

    def reset(
        self, seed: int | Sequence[int] | None = None, where: ArrayLike | None = None
    ) -> None:
        step = self.batch.reset(seed, where)
        if seed is not None:
            reseed(self._opponents, int(self.batch.seeds[0]))
        self._carried[as_flags("where", where, self.batch.games)] = 0
        self._open(step)

    def observe(self) -> dict[str, Bytes]:
        step = self._learners_turn()
        return {"observation": step.observation.copy(), "action_mask": step.action_mask.copy()}

    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> Turn:
        self._learners_turn()
        step, games = self.batch.step(actions, where), self.batch.games
        moved = as_flags("where", where, games)
        reward = np.where(moved, self._carried, np.float32(0))
        self._carried[moved] = 0
        terminated, truncated, won = np.zeros((3, games), bool)
        while True:
            reward += step.rewards[:, LEARNER]
            terminated |= step.terminated
            truncated |= step.truncated
            won |= step.winner == LEARNER
            ended = terminated | truncated
            waiting = (step.seat != LEARNER) & ~ended
            if not waiting.any():
                break
            step = self._answer(step, waiting)
        final = self.batch.observe(LEARNER, ended, final=True)
        self._open(step)
        return Turn(self.observe(), reward, terminated, truncated, won, final)

    def _learners_turn(self) -> Step:
        step = self.batch._latest()
        if step.seat.any():
            raise SettingError("an opponent did not finish its move; call reset()")
        return step

    def _open(self, step: Step) -> None:
        """Play new games up to the learner's first decision. One that has none is passed over."""
        while (waiting := step.seat != LEARNER).any():
            step = self._answer(step, waiting)
            self._carried += step.rewards[:, LEARNER]
            self._carried[step.terminated | step.truncated] = 0

    def _answer(self, step: Step, waiting: Array) -> Step:
        """One decision of the opponents in each waiting game, with one call for each opponent."""
        actions = np.zeros(self.batch.games, np.int64)
        for opponent, plays in self._players:
            rows = (waiting & plays[step.seat]).nonzero()[0]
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
