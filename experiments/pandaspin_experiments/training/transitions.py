"""Each decision paired with the same seat's next one, which is what Q-learning learns from."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from pandaspin_agents.nn import Choices
from pandaspin_env.constants import MAX_PLAYERS, NONE

from .rollouts import Turn
from .run import Run
from .samples import Samples

Horizon = Literal["round", "game"]


class Transitions:
    """Call it with each update's turns, and it gives the transitions that they complete.

    They are `Samples` with the columns `choices`, with only the one that was made; `rewards`, of
    its seat up to that seat's next decision; `following`, the choices there; and `ended`, where
    the episode was over first and `following` means nothing.

    Args:
        run: The run.
        horizon: Where an episode ends.
    """

    def __init__(self, run: Run, horizon: Horizon = "game") -> None:
        self._run, self._horizon = run, horizon
        self._waiting: list[Choices] = []  # each seat's last decision, if its episode goes on
        self._last = np.full((run.options.games, MAX_PLAYERS), NONE)
        self._earned = np.zeros(self._last.shape, np.float32)

    def __call__(self, turns: Iterable[Turn]) -> Samples:
        last, earned, games = self._last, self._earned, np.arange(len(self._last))
        made, offered, found = list(self._waiting), list(self._waiting), []
        for turn in turns:
            rows, movers = sum(map(len, made)) + games, (games, turn.seats)
            made.append(turn.choices.only(turn.chosen))
            offered.append(turn.choices)
            found.append((last[movers], earned[movers], rows))
            last[movers], earned[movers] = rows, 0
            earned += turn.rewards
            over = turn.round_over if self._horizon == "round" else turn.ended
            found.append((last[over].ravel(), earned[over].ravel(), last[over].ravel()))
            last[over] = NONE
        firsts, rewards, nexts = (np.concatenate(each) for each in zip(*found, strict=True))
        real, tensor, choices = firsts != NONE, self._run.tensor, Choices.joined(made)
        self._waiting = [choices[tensor(last[last != NONE])]]
        last[last != NONE] = np.arange(len(self._waiting[0]))
        return Samples(
            choices=choices[tensor(firsts[real])],
            rewards=tensor(rewards[real]),
            following=Choices.joined(offered)[tensor(nexts[real])],
            ended=tensor((firsts == nexts)[real]),
        )
