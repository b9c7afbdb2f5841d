"""A seat's observation or information state, as OpenSpiel asks for them."""

import numpy as np

from ...constants import EVENT_SIZE, OBSERVATION_SIZE, Observation
from .state import BaseState

_LABELS = [
    name + "".join(f"[{index}]" for index in place)
    for name, field in Observation.fields.items()
    for place in np.ndindex(field.shape)
]


class Observer:
    """Gives the observation; or, given a number of events, the information state."""

    def __init__(self, history: int | None) -> None:
        self._history = history
        self.tensor = np.zeros(OBSERVATION_SIZE + (history or 0) * EVENT_SIZE, np.float32)
        self.dict = {"observation": self.tensor[:OBSERVATION_SIZE]}
        if history:
            self.dict["history"] = self.tensor[OBSERVATION_SIZE:].reshape(history, EVENT_SIZE)

    def set_from(self, state: BaseState, player: int) -> None:
        seen = state.observe(player, self._history or 0)
        for name, part in self.dict.items():
            part[:] = 0 if seen is None else seen[name]

    def string_from(self, state: BaseState, player: int) -> str:
        if self._history is not None:
            return state.memory(player)
        if (seen := state.observe(player)) is None:
            return f"seat {player}"
        numbers = seen["observation"]
        return " ".join(f"{_LABELS[place]}={numbers[place]}" for place in numbers.nonzero()[0])
