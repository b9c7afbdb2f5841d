"""Checking the observations that an agent is given."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from pandaspin_env import IllegalMoveError, SettingError
from pandaspin_env.constants import ACTIONS, OBSERVATION_SIZE, Observation
from pandaspin_env.envs.spaces import observation_space
from pandaspin_env.errors import shown
from pandaspin_env.typing import Array, Bytes

_UNCHANGED = "pass the environment's arrays unchanged"


def as_rows(observation: Mapping[str, Any]) -> tuple[Bytes, Bytes]:
    """One observation or a batch, as two checked arrays with a row each."""
    try:
        vectors, masks = observation["observation"], observation["action_mask"]
    except (KeyError, TypeError, IndexError):
        raise SettingError(
            "an observation is a dict with 'observation' and 'action_mask'"
        ) from None
    vectors, masks = as_vectors(vectors), _as_bytes("action_mask", masks, 2)
    if masks.shape != (len(vectors), ACTIONS):
        raise SettingError(
            f"an observation has {OBSERVATION_SIZE} numbers and a mask of {ACTIONS}, "
            f"not shapes {vectors.shape} and {masks.shape}"
        )
    highest = masks.view(np.uint8).max(axis=1)
    if (highest != 1).any():
        if highest.max() > 1:
            raise SettingError(f"'action_mask' must hold only 0 and 1; {_UNCHANGED}")
        raise IllegalMoveError("the observation has no legal action: its seat is not to move")
    return vectors, masks


def as_vectors(vectors: Any) -> Bytes:
    """The numbers of one observation or of a batch, as rows within the observation space."""
    rows = _as_bytes("observation", vectors, 2)
    if rows.shape[1:] != (OBSERVATION_SIZE,):
        raise SettingError(
            f"an observation has {OBSERVATION_SIZE} numbers and a mask of {ACTIONS}, "
            f"not shape {rows.shape}"
        )
    low, span = _bounds()
    outside = (rows - low).view(np.uint8) > span  # a number below `low` wraps round
    if outside.any():
        row, index = np.argwhere(outside)[0]
        name = next(each for each in Observation.fields if index < Observation.place(each).stop)
        field = Observation.fields[name]
        raise SettingError(
            f"the observation's field {name!r} holds {rows[row, index]}, but its range is "
            f"{field.low} to {field.high}; {_UNCHANGED}"
        )
    return rows


def as_history(observation: Mapping[str, Any], rows: int, events: int, agent: Any) -> Bytes:
    """The last `events` of each row's history."""
    if observation.get("history") is not None:
        history = _as_bytes("history", observation["history"], 3)
        if history.ndim != 3 or len(history) != rows:
            raise SettingError(f"{rows} observations need {rows} histories, not {history.shape}")
        if history.shape[1] >= events:
            return np.ascontiguousarray(history[:, -events:])
    raise SettingError(
        f"{shown(agent)} needs the last {events} events in observation['history']: "
        f"make the environment with history={events}"
    )


def is_single(observation: Mapping[str, Any]) -> bool:
    return np.ndim(observation["action_mask"]) == 1


def _as_bytes(name: str, values: Any, dimensions: int) -> Bytes:
    """A new int8 array, if that loses nothing."""
    try:
        numbers = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise SettingError(f"{name!r} must be an array of numbers: {error}") from None
    if numbers.dtype.kind not in "biuf":
        raise SettingError(f"{name!r} must be an array of numbers, not of {numbers.dtype}")
    with np.errstate(invalid="ignore"):
        cast = np.array(numbers, np.int8, ndmin=dimensions, order="C")
    if numbers.dtype != np.int8 and (lost := cast != numbers).any():
        raise SettingError(
            f"{name!r} must hold whole numbers from -128 to 127, not "
            f"{numbers.ravel()[lost.argmax()]}; {_UNCHANGED}"
        )
    return cast


@cache
def _bounds() -> tuple[Bytes, Array]:
    box = observation_space()["observation"]
    return box.low, (box.high - box.low).view(np.uint8)
