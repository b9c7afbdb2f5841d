"""The spaces of `pandaspin_v0`, and its observations by named field."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.encoding.determinize import standing_bet
from ..engine.encoding.history import Event
from ..engine.encoding.move_fields import Context, MoveRow
from ..engine.encoding.observation import Observation, Position
from ..engine.jit.layout import Record
from ..engine.jit.primitives import blank
from ..engine.rules.actions import ACTIONS
from ..engine.rules.bets import BETS
from ..engine.rules.payment import needs_ability
from ..engine.rules.state import State
from ..errors import SettingError, listed
from ..typing import Array, Bytes

_LAYOUTS: dict[str, type[Record]] = {
    "an observation": Observation,
    "a state": Position,
    "an event": Event,
    "a move": MoveRow,
    "a context": Context,
}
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


class FloatBox(spaces.Box):
    """A box of float32 that equals any box with its bounds, whatever that one's type.

    So a model that learned on the int8 space loads on this one, and the other way round. Saved
    models name this class.
    """

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, spaces.Box)
            and np.array_equal(self.low, other.low)
            and np.array_equal(self.high, other.high)
        )


def as_floats(space: spaces.Dict) -> spaces.Dict:
    boxes: Mapping[str, Any] = space.spaces
    return spaces.Dict({key: FloatBox(box.low, box.high) for key, box in boxes.items()})


def action_space() -> "spaces.Discrete[Any]":
    return spaces.Discrete(ACTIONS)


def observation_space(history: int = 0) -> Any:
    parts = {"observation": _box(Observation), "action_mask": spaces.Box(0, 1, (ACTIONS,), np.int8)}
    return spaces.Dict(parts | ({"history": _box(Event, history)} if history else {}))


def state_space() -> spaces.Box:
    return _box(Position)


def decode(observation: Mapping[str, Array] | Array) -> dict[str, Any]:
    """One of the environment's arrays by named field.

    Args:
        observation: An observation, a `state()`, a history, or the `features` or `context` of
            whole moves. Its last axis tells which. A batch keeps its leading axes.

    Returns:
        A view of each field. A history also has `dropped`: whether earlier events of the round
        are missing from it. An observation's dict that holds a history has that under `history`.

    Raises:
        SettingError: No array of the environment's has that size.

    Example:
        >>> from pandaspin_env import Game
        >>> decode(Game(players=2, seed=0).observe(0))["hand_sizes"].tolist()
        [12, 12, 0, 0, 0]
    """
    if isinstance(observation, Mapping):
        history = {"history": decode(observation["history"])} if "history" in observation else {}
        return decode(observation["observation"]) | history
    vector = np.atleast_1d(observation)
    layout = next((each for each in _LAYOUTS.values() if each.nbytes == vector.shape[-1]), None)
    if layout is None:
        sizes = listed(f"{name} {each.nbytes}" for name, each in list(_LAYOUTS.items())[1:])
        raise SettingError(
            f"an observation has {Observation.nbytes} numbers, {sizes}; not {vector.shape[-1]}"
        )
    fields = {
        name: vector[..., layout.place(name)].reshape(vector.shape[:-1] + field.shape)
        for name, field in layout.fields.items()
    }
    if layout is Event and vector.ndim > 1:
        numbers = fields["number"]
        fields["dropped"] = numbers.any(axis=-1) & ~(numbers == 1).any(axis=-1)
    return fields


def _box(layout: type[Record], *rows: int) -> spaces.Box:
    low, high = (np.tile(bound, (*rows, 1)) for bound in layout.bounds())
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
