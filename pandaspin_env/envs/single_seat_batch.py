"""A batch of games from one seat. The vector and SB3 environments are this, in their own terms."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..constants import SKIP
from ..errors import SettingError
from ..game.settings import EnvSettings
from ..typing import Array, Bytes
from .aec import option
from .batch import BatchEnv
from .seating.lineup import Lineup
from .seating.seats import LEARNER, Opponents, seated
from .seating.table import Table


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


class SingleSeatBatch(Table):
    """A table as the learner's seat observes it."""

    history = 0  # the learner's. The batch keeps more if an opponent asks for more.

    def __init__(
        self,
        games: int,
        players: int,
        opponents: Opponents,
        seed: int | None = None,
        threads: int | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        batch = BatchEnv(games, players, seed, threads, None, **settings)
        self.history, self.observation_space = batch.history, batch.single_observation_space
        super().__init__(batch, opponents)

    def __setstate__(self, state: dict[str, Any]) -> None:
        batch = state["batch"]
        if "_opponents" in state:  # as the first release stored it
            places = seated(state.pop("_opponents"), batch.games, batch.players, batch.edition)
            state["_lineup"] = Lineup(*places)
        if state["_carried"].ndim == 1:  # both releases stored the learner's alone
            state["_carried"] = state["_carried"][:, None] * (np.arange(batch.players) == LEARNER)
        vars(self).update(state)

    def observe(self) -> dict[str, Bytes]:
        step = self.turn
        seen = {"observation": step.observation.copy(), "action_mask": step.action_mask.copy()}
        if self.history and step.history is not None:
            seen["history"] = step.history[:, -self.history :].copy()
        return seen

    def action_masks(self) -> Array:
        return self.turn.action_mask.astype(bool)

    def take_turn(self, actions: ArrayLike, where: ArrayLike | None = None) -> Turn:
        """As `step`, with the learner's observations."""
        rewards, terminated, truncated, winner, _ = self._move(self.batch.step, actions, where)
        final = self.batch.observe(LEARNER, terminated | truncated, final=True)
        final["action_mask"][:, SKIP] = 1
        if "history" in final:
            history = final.pop("history")
            final |= {"history": history[:, -self.history :].copy()} if self.history else {}
        self._open()
        reward = rewards[:, LEARNER].copy()
        return Turn(self.observe(), reward, terminated, truncated, winner == LEARNER, final)
