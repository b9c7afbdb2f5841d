"""The spaces of `pandaspin_v0`, and its observations by named field."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from .engine.actions import ACTIONS
from .engine.layout import Array, Record
from .engine.observation import Observation, Position
from .errors import SettingError


class Actions(spaces.Discrete):
    """`Discrete`, whose masked `sample` takes longer than two steps. This makes the same draws."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if probability is None and getattr(mask, "shape", None) == (ACTIONS,):
            (legal,) = mask.nonzero()
            if len(legal):
                return legal[self.np_random.integers(len(legal))]
        return super().sample(mask, probability)


def action_space() -> "spaces.Discrete[Any]":
    return spaces.Discrete(ACTIONS)


def observation_space() -> Any:
    mask = spaces.Box(0, 1, (ACTIONS,), np.int8)
    return spaces.Dict({"observation": _box(Observation), "action_mask": mask})


def state_space() -> spaces.Box:
    return _box(Position)


def decode(observation: Mapping[str, Array] | Array) -> dict[str, Array]:
    """An observation or a `state()` by named field. A batch keeps its leading axes."""
    vector = observation["observation"] if isinstance(observation, Mapping) else observation
    vector = np.atleast_1d(vector)
    layout = {each.nbytes: each for each in (Observation, Position)}.get(vector.shape[-1])
    if layout is None:
        raise SettingError(
            f"an observation has {Observation.nbytes} numbers and a state {Position.nbytes}, "
            f"not {vector.shape[-1]}"
        )
    return {
        name: vector[..., layout.place(name)].reshape(vector.shape[:-1] + field.shape)
        for name, field in layout.fields.items()
    }


def _box(layout: type[Record]) -> spaces.Box:
    low, high = layout.zeros(), layout.zeros()
    for name, field in layout.fields.items():
        low[layout.place(name)], high[layout.place(name)] = field.low, field.high
    return spaces.Box(low, high, dtype=np.int8)
