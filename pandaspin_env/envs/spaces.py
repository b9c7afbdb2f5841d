"""The spaces of `pandaspin_v0`, and its observations by named field."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.encoding.determinize import standing_bet
from ..engine.encoding.observation import Observation, Position
from ..engine.jit.layout import Record
from ..engine.jit.primitives import blank
from ..engine.rules.actions import ACTIONS
from ..engine.rules.bets import BETS
from ..engine.rules.payment import needs_ability
from ..engine.rules.state import State
from ..errors import SettingError
from ..typing import Array, Bytes

_STANDING = slice(
    Observation.place("standing_kind").start, Observation.place("standing_width").stop
)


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


def bets_needing_ability(observations: Bytes) -> Array:
    """[rows, bets]: which could answer each row's standing bet only by `match` or `extend`."""
    return np.array([_needing_ability(row.tobytes()) for row in observations[:, _STANDING]])


@cache
def _needing_ability(standing_fields: bytes) -> list[bool]:
    observation, state = blank(Observation), blank(State)
    observation.data[_STANDING] = np.frombuffer(standing_fields, np.int8)
    state.standing = standing_bet(observation)
    return [bool(needs_ability(state, bet)) for bet in range(BETS)]
