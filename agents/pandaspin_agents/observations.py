"""Checking the observations that an agent is given."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from pandaspin_env import IllegalMoveError, SettingError
from pandaspin_env.constants import ACTIONS, EVENT_SIZE, OBSERVATION_SIZE, Observation
from pandaspin_env.envs.spaces import observation_space
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import as_int8_rows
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
    vectors, masks = as_vectors(vectors), as_int8_rows("an action mask", masks, ACTIONS)
    if len(masks) != len(vectors):
        raise SettingError(f"{len(vectors)} observations cannot have {len(masks)} masks")
    highest = masks.view(np.uint8).max(axis=1)
    if np.count_nonzero(highest != 1):
        if highest.max() > 1:
            raise SettingError(f"'action_mask' must hold only 0 and 1; {_UNCHANGED}")
        raise IllegalMoveError("the observation has no legal action: its seat is not to move")
    return vectors, masks


def as_vectors(vectors: Any) -> Bytes:
    """The numbers of one observation or of a batch, as rows within the observation space."""
    rows = as_int8_rows("an observation", vectors, OBSERVATION_SIZE)
    low, span = _bounds()
    outside = (rows - low).view(np.uint8) > span  # a number below `low` wraps round
    if np.count_nonzero(outside):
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
        history = np.array(observation["history"], ndmin=3, copy=None)
        if history.ndim != 3 or len(history) != rows:
            raise SettingError(f"{rows} observations need {rows} histories, not {history.shape}")
        if history.shape[1] >= events:
            last = history[:, -events:].reshape(rows * events, history.shape[2])
            return as_int8_rows("an event", last, EVENT_SIZE).reshape(rows, events, EVENT_SIZE)
    raise SettingError(
        f"{shown(agent)} needs the last {events} events in observation['history']: "
        f"make the environment with history={events}"
    )


def is_single(observation: Mapping[str, Any]) -> bool:
    return np.ndim(observation["action_mask"]) == 1


@cache
def _bounds() -> tuple[Bytes, Array]:
    box = observation_space()["observation"]
    return box.low, (box.high - box.low).view(np.uint8)
