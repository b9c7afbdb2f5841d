"""What every agent shares."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pandaspin_env import Edition, Game, IllegalMoveError, Move, SettingError
from pandaspin_env.constants import ACTIONS, OBSERVATION_SIZE
from pandaspin_env.formats.arguments import as_edition, as_seed
from pandaspin_env.typing import Array, Bytes, FilePath


class Assessment(NamedTuple):
    """What an agent makes of one observation."""

    probabilities: Array
    """By action. An agent with no network puts them all on the action that it takes."""
    value: float | None
    """The reward that it expects from here, if it has an estimate: above 0 it is ahead."""


class Agent(ABC):
    """A player. It is handed observations and nothing else, so it cannot see a hidden card.

    A subclass writes `decide`, and takes any randomness from `self.rng`.
    """

    def __init__(self, seed: int | None = None, edition: Edition | FilePath | None = None) -> None:
        self.edition = as_edition(edition)
        self.reseed(seed)

    @abstractmethod
    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        """A legal action for each row. Each has at least two to choose from."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def reseed(self, seed: int | None) -> None:
        self.rng = np.random.default_rng(as_seed(seed))

    def act(self, observation: Mapping[str, Any]) -> Any:
        """An action for an observation, or an array of them for a batch of observations."""
        observations, masks = as_rows(observation)
        actions, open_rows = masks.argmax(axis=1), np.count_nonzero(masks, axis=1) > 1
        if open_rows.all():
            actions = self.decide(observations, masks)
        elif open_rows.any():
            actions[open_rows] = self.decide(observations[open_rows], masks[open_rows])
        return int(actions[0]) if np.ndim(observation["action_mask"]) == 1 else actions

    def assess(self, observation: Mapping[str, Any]) -> Assessment:
        """How it rates the actions of one observation, and the position."""
        probabilities = np.zeros(ACTIONS)
        probabilities[self.act(observation)] = 1
        return Assessment(probabilities, None)

    def choose(self, game: Game) -> Move:
        """A whole move for the seat to move, from what that seat may know."""
        if game.to_move is None:
            raise IllegalMoveError("the game is over, so there is no move to choose")
        self.edition = game.edition
        return game._move_by(self.act)


def misfit(edition: Edition) -> SettingError:
    return SettingError(
        f"the observation and its mask are of no position in the edition {edition.name!r}: "
        "make the agent with the environment's edition"
    )


def as_rows(observation: Mapping[str, Any]) -> tuple[Bytes, Bytes]:
    """One observation or a batch, as two checked tables with a row each."""
    try:
        vectors, masks = observation["observation"], observation["action_mask"]
    except (KeyError, TypeError, IndexError):
        raise SettingError(
            "an observation is a dict with 'observation' and 'action_mask'"
        ) from None
    vectors, masks = (np.array(rows, np.int8, ndmin=2, order="C") for rows in (vectors, masks))
    if vectors.shape != (len(masks), OBSERVATION_SIZE) or masks.shape[1:] != (ACTIONS,):
        raise SettingError(
            f"an observation has {OBSERVATION_SIZE} numbers and a mask of {ACTIONS}, "
            f"not shapes {vectors.shape} and {masks.shape}"
        )
    if not masks.any(axis=1).all():
        raise IllegalMoveError("the observation has no legal action: its seat is not to move")
    return vectors, masks
