"""An observation as the inputs of a network, each from 0 to 1."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from pandaspin_env.constants import Position, Summary
from pandaspin_env.typing import Array

from ..observations import as_vectors
from .network import Network, Ramps

# A count gets a ramp between each two of its edges, so that a pair or a last card stands out.
# Any other field gets one ramp over its whole range.
EDGES = {
    "values": (0, 1, 2, 3, 4, 7),
    "water": (0, 1, 2, 3, 6),
    "laid_values": (0, 3),
    "laid_water": (0, 1, 3),
    "heralds": (0, 1, 2, 5),
    "unseen": (0, 4),
    "public_values": (0, 3),
    "public_water": (0, 1, 4),
    "standing_length": (0, 1, 2, 3, 4, 6),
    "standing_width": (0, 1, 2, 3, 4, 8),
    "scores": (0, 4, 8, 11, 13, 14, 15, 20),
    "hand_sizes": (0, 1, 2, 3, 5, 7, 10, 16),
    "hidden_sizes": (0, 1, 4, 12),
    "laid_sizes": (0, 1, 3, 8),
    "declared_values": (0, 2),
    "due": (0, 1, 2, 6),
    "symbols": (0, 2),
    "pile": (0, 20),
    "hidden_values": (0, 2),
}


def ramps(secrets: bool = False) -> Ramps:
    """The inputs for an observation's summary. `secrets` appends the opponents' hidden cards."""
    names = [*Summary.fields, *(["hidden_values"] if secrets else [])]
    return ramps_of(Position, EDGES, names)


def ramps_of(layout: Any, edges: Mapping[str, Sequence[int]], names: Sequence[str] = ()) -> Ramps:
    """The inputs for some fields of a layout, or for all of them."""
    index, start, stop = np.array(
        [
            (index, start, stop)
            for name in names or layout.fields
            for index in range(layout.nbytes)[layout.place(name)]
            for start, stop in pairwise(edges.get(name, (0, layout.fields[name].high)))
        ]
    ).T
    return Ramps(index.copy(), start.astype(np.float32), (1 / (stop - start)).astype(np.float32))


def network_inputs(observation: Mapping[str, Any] | Array) -> Array:
    """Scale an observation for a network, as the built-in trainers do.

    Flags stay 0 or 1. A count becomes several inputs, so that a pair or a last card stands out.
    The fields that list the cards one by one, after the summary, are left out.

    Args:
        observation: An observation or its `"observation"` array, with any leading axes.

    Returns:
        float32 numbers from 0 to 1, with the same leading axes.

    Raises:
        SettingError: The numbers are not those of an observation.

    Example:
        >>> from pandaspin_env import Game
        >>> inputs = network_inputs(Game(seed=0).observe(0))
        >>> float(inputs.min()), float(inputs.max())
        (0.0, 1.0)
    """
    if isinstance(observation, Mapping):
        observation = observation["observation"]
    vectors = np.atleast_1d(observation)
    inputs = _scaler()(as_vectors(vectors.reshape(-1, vectors.shape[-1])))
    return inputs.reshape(*vectors.shape[:-1], inputs.shape[-1])


@cache
def _scaler() -> Network:
    return Network(ramps(), ())
