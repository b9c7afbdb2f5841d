"""A batch of games from one seat, with the opponents' moves made in batches.

The vector and SB3 environments are both this, in their libraries' terms.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..constants import NONE, SKIP
from ..errors import SettingError
from ..formats.arguments import whole
from ..game.settings import EnvSettings, check_env
from ..typing import Array, Bytes
from . import spaces
from .aec import option
from .batch import BatchEnv, Step, as_flags
from .opponents import Lineup
from .opponents import Opponent as Opponent  # where release 0.1.0 had it
from .seating import LEARNER as LEARNER
from .seating import Opponents, reseed, seated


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
    """The learner's seat of each game. Between calls, the learner is to move in all of them."""

    history = 0  # the learner's. The batch keeps more if an opponent asks for more.
    _outgrown = False  # new opponents needed more history, so the games were given up

    def __init__(
        self,
        games: int,
        players: int,
        opponents: Opponents,
        seed: int | None = None,
        threads: int | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        episodes, games = check_env(players, settings), whole("games", games, 1)
        self.history = episodes.history
        self.observation_space = spaces.observation_space(self.history)
        self._lineup = Lineup(*seated(opponents, games, players, episodes.setup.edition))
        settings["history"] = max(self.history, self._lineup.history)
        self.batch = BatchEnv(games, players, seed, threads, **settings)
        self._carried = np.zeros(games, np.float32)  # earned before the learner's first decision

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_opponents" in state:  # as release 0.1.0 stored it
            batch, _ = state["batch"], state.pop("_players")
            places = seated(state.pop("_opponents"), batch.games, batch.players, batch.edition)
            state["_lineup"] = Lineup(*places)
        vars(self).update(state)

    def reset(
        self, seed: int | Sequence[int] | None = None, where: ArrayLike | None = None
    ) -> None:
        step = self.batch.reset(seed, where)
        self._lineup.renew(where)
        if seed is not None:
            reseed(self._lineup, int(self.batch.seeds[0]))
        self._begin(step, where)

    def set_opponents(self, opponents: Opponents, where: ArrayLike | None, unseen: Array) -> bool:
        """Seat new opponents in each next game, and in the games that the learner has not seen.

        Returns whether the games in play go on. They cannot if more history is now needed.
        """
        batch, begun = self.batch, self.batch._step is not None
        chosen, seed = as_flags("where", where, batch.games), int(batch.seeds[0]) if begun else None
        places = seated(opponents, batch.games, batch.players, batch.edition, seed)
        self._lineup.replace(*places, chosen)
        if self._lineup.history > batch.history:
            if begun:
                batch.reset()  # on to the next seeds
            batch.history, batch._step = self._lineup.history, None
            batch._make_histories()
            self._outgrown |= begun
        if batch._step is None:
            self._lineup.renew()
            self._carried[:] = 0
        elif (again := chosen & unseen).any():
            self._lineup.renew(again)
            self._begin(batch.reset(batch.seeds.tolist(), again), again)
        return batch._step is not None

    def observe(self) -> dict[str, Bytes]:
        step = self._learners_turn()
        seen = {"observation": step.observation.copy(), "action_mask": step.action_mask.copy()}
        if self.history and step.history is not None:
            seen["history"] = step.history[:, -self.history :].copy()
        return seen

    def action_masks(self) -> Array:
        return self._learners_turn().action_mask.astype(bool)

    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> Turn:
        self._learners_turn()
        step, games = self._lineup.step(self.batch, actions, where), self.batch.games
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
            if not np.count_nonzero(waiting):
                break
            step = self._answer(step, waiting)
        final = self.batch.observe(LEARNER, ended, final=True)
        final["action_mask"][:, SKIP] = 1
        if "history" in final:
            history = final.pop("history")
            final |= {"history": history[:, -self.history :].copy()} if self.history else {}
        self._open(step)
        return Turn(self.observe(), reward, terminated, truncated, won, final)

    def _learners_turn(self) -> Step:
        if self._outgrown:
            raise SettingError("the new opponents need more history than was kept; call reset()")
        step = self.batch._latest()
        if step.seat.any():
            raise SettingError("an opponent did not finish its move; call reset()")
        return step

    def _begin(self, step: Step, where: ArrayLike | None) -> None:
        self._carried[as_flags("where", where, self.batch.games)], self._outgrown = 0, False
        self._open(step)

    def _open(self, step: Step) -> None:
        """Play new games up to the learner's first decision. One that has none is passed over."""
        while np.count_nonzero(waiting := step.seat != LEARNER):
            step = self._answer(step, waiting)
            self._carried += step.rewards[:, LEARNER]
            self._carried[step.terminated | step.truncated] = 0

    def _answer(self, step: Step, waiting: Array) -> Step:
        """One decision of the opponents in each waiting game, with one call for each opponent."""
        lineup = self._lineup
        if not lineup.agents:
            actions = self.batch.sample()
        elif np.count_nonzero(lineup.seating == NONE) == self.batch.games:  # only the learner's
            actions = lineup.act(step, waiting)
        else:
            actions = lineup.act(step, waiting)
            actions = np.where(actions == NONE, self.batch.sample(), actions)
        return lineup.step(self.batch, actions, waiting)
