"""The loop that plays the other seats of a batch until it is the learner's turn."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...constants import NONE
from ...errors import SettingError
from ...typing import Array
from ..batch import BatchEnv, Step, as_flags
from .lineup import Lineup
from .seats import LEARNER, Opponents, reseed, seated


class Outcome(NamedTuple):
    """What happened from the learner's move to its next decision, or to the end of the game."""

    rewards: Array
    """[games, players], in the batch's own reward."""
    terminated: Array
    truncated: Array
    winner: Array
    """The seat that has won, or -1."""
    round_over: Array


class Table:
    """A batch of games with opponents in them. Between calls, the learner is to move in all.

    Args:
        batch: The games, not yet reset. It is made to keep the history that the opponents need.
        opponents: One agent, or a list with one for each seat after seat 0, which is the learner's.
        selfplay: The learner also plays the seats whose opponent is None. Otherwise those play
            at random.
    """

    selfplay = False

    def __init__(self, batch: BatchEnv, opponents: Opponents, selfplay: bool = False) -> None:
        self.batch, self.selfplay = batch, selfplay
        self._lineup = Lineup(*seated(opponents, batch.games, batch.players, batch.editions[0][1]))
        batch.keep_history(self._lineup.history)
        # Earned before the learner's first decision, and paid with its first move.
        self._carried = np.zeros((batch.games, batch.players), np.float32)

    @property
    def lineup(self) -> Lineup:
        return self._lineup

    @property
    def turn(self) -> Step:
        """The batch's latest step, which shows the learner's decision in each game."""
        step = self.batch._latest()
        if np.count_nonzero(self._others(step)):
            raise SettingError("an opponent did not finish its move; call reset()")
        return step

    def reset(
        self, seed: int | Sequence[int] | None = None, where: ArrayLike | None = None
    ) -> None:
        """As `BatchEnv.reset`. A seed also seeds the opponents."""
        self.batch.reset(seed, where)
        self._lineup.renew(where)
        if seed is not None:
            reseed(self._lineup, int(self.batch.seeds[0]))
        self._begin(where)

    def set_opponents(self, opponents: Opponents, where: ArrayLike | None = None) -> None:
        """Seat new opponents from each game's next start, everywhere or where flagged."""
        batch, begun = self.batch, self.batch._step is not None
        chosen, seed = as_flags("where", where, batch.games), int(batch.seeds[0]) if begun else None
        places = seated(opponents, batch.games, batch.players, batch.editions[0][1], seed)
        self._lineup.replace(*places, chosen)
        batch.keep_history(self._lineup.history)
        if not begun:
            self._lineup.renew()

    def step(self, actions: ArrayLike) -> Outcome:
        """Take an action in each game, and play on. A finished game restarts."""
        outcome = self._move(self.batch.step, actions)
        self._open()
        return outcome

    def play(self, indices: ArrayLike) -> Outcome:
        """As `step`, with a whole move for each game, as for `BatchEnv.play`."""
        outcome = self._move(self.batch.play, indices)
        self._open()
        return outcome

    def deal_again(self, where: Array) -> None:
        """Begin the flagged games again from the same deals, with the newest opponents."""
        self.batch.reset(self.batch.seeds.tolist(), where)
        self._lineup.renew(where)
        self._begin(where)

    def _move(
        self, move: Callable[..., Step], choices: ArrayLike, where: ArrayLike | None = None
    ) -> Outcome:
        """The learner's move and the answers to it. A game that ends is left at its restart."""
        self.turn  # noqa: B018  It checks that the learner is to move.
        step, carried = move(choices, where), self._carried
        if where is None:
            rewards, self._carried = carried, np.zeros_like(carried)
        else:
            rewards = carried * as_flags("where", where, len(carried))[:, None]
            carried -= rewards
        rewards += step.rewards
        total = Outcome(rewards, *(getattr(step, name).copy() for name in Outcome._fields[1:]))
        if np.count_nonzero(ended := total.terminated | total.truncated):
            self._lineup.renew(ended)
        for step, over in self._answers(~ended):
            rewards += step.rewards
            total.round_over[:] |= step.round_over
            if len(over):
                total.winner[over] = step.winner[over]
                total.terminated[over] = step.terminated[over]
                total.truncated[over] = step.truncated[over]
        return total

    def _begin(self, where: ArrayLike | None) -> None:
        self._carried[as_flags("where", where, self.batch.games)] = 0
        self._open()

    def _open(self) -> None:
        """Play new games up to the learner's first decision. One that has none is passed over."""
        for step, over in self._answers(None):
            self._carried += step.rewards
            if len(over):
                self._carried[over] = 0

    def _answers(self, games: Array | None) -> Iterator[tuple[Step, Array]]:
        """Each step of the opponents, with the games that it ended.

        They play in the flagged games until those end, or with None in every game.
        """
        step = self.batch._latest()
        while True:
            waiting = self._others(step) if games is None else self._others(step) & games
            if not np.count_nonzero(waiting):
                return
            step = self.batch.step(self._actions(step, waiting), waiting)
            (over,) = (ended := step.terminated | step.truncated).nonzero()
            if len(over):
                self._lineup.renew(ended)
                games = None if games is None else games & ~ended
            yield step, over

    def _others(self, step: Step) -> Array:
        """The games in which it is not the learner's turn."""
        if not self.selfplay:
            return step.seat != LEARNER
        return self._lineup._movers(step, np.arange(self.batch.games)) != NONE

    def _actions(self, step: Step, waiting: Array) -> Array:
        """The opponents' actions in the waiting games, with one call for each opponent."""
        lineup = self._lineup
        if not lineup.agents:
            return self.batch.sample()
        actions = lineup.act(step, waiting)
        if self.selfplay or np.count_nonzero(lineup.seating == NONE) == self.batch.games:
            return actions
        return np.where(actions == NONE, self.batch.sample(), actions)
