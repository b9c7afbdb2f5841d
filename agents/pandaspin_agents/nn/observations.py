"""Any adapter's observations, as whole moves."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from torch import Tensor

from pandaspin_env import Edition, Moves, SettingError
from pandaspin_env.constants import CONTEXT_SIZE, OBSERVATION_SIZE, SKIP, Context, Observation
from pandaspin_env.envs.editions import Blocks
from pandaspin_env.envs.moves import moves_seen_as
from pandaspin_env.errors import shown
from pandaspin_env.typing import Array

from ..observations import as_vectors

# The fields that a context has in common with an observation.
SHARED = [
    (Context.place(name), Observation.place(name))
    for name, field in Context.fields.items()
    if name in Observation.fields and Observation.fields[name].shape == field.shape
]


def numbers_of(observation: Any) -> Any:
    """Those in a dict, a TensorDict, Tianshou's batch or a `Step`; or the numbers as they came."""
    if not hasattr(observation, "keys"):
        return getattr(observation, "observation", observation)
    keys = [key for key in ("observation", "obs") if key in observation.keys()]  # noqa: SIM118
    return numbers_of(observation[keys[0]]) if keys else observation


def vectors_of(numbers: Any) -> Array:
    if isinstance(numbers, Tensor):
        numbers = (numbers.float() if numbers.is_floating_point() else numbers).numpy(force=True)
    if isinstance(numbers, Mapping) or np.shape(numbers)[-1:] != (OBSERVATION_SIZE,):
        found = shown(list(numbers)) if isinstance(numbers, Mapping) else np.shape(numbers)
        raise SettingError(
            f"an observation is a dict with 'observation', or its {OBSERVATION_SIZE} numbers, "
            f"not {found}: give it as the environment gave it, neither flattened nor stacked"
        )
    return np.asarray(numbers)


def moves_of(vectors: Array, editions: Edition | Blocks) -> Moves:
    """The moves of observations with any leading axes, in which a seat that waits can only skip.

    The engine has no context for such a seat, so it gets the fields that its observation has too.
    """
    seen = as_vectors(vectors.reshape(math.prod(vectors.shape[:-1]), OBSERVATION_SIZE))
    if not seen[:, Observation.place("seated")][:, :2].all():
        raise SettingError("an observation has no seats: give it unscaled, as it was given")
    moves = moves_seen_as(seen, editions)
    waiting = np.flatnonzero(moves.counts == 0)
    if not len(waiting):
        return moves
    context = np.zeros((len(waiting), CONTEXT_SIZE), np.int8)
    for own, source in SHARED:
        context[:, own] = seen[waiting, source]
    moves.context[waiting], firsts = context, moves.starts[waiting]
    return replace(
        moves,
        counts=moves.counts.clip(1),
        features=np.insert(moves.features, firsts, 0, axis=0),
        actions=np.insert(moves.actions, firsts, SKIP, axis=0),
    )
