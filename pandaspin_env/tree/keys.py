"""A 64-bit key for what a seat is shown. Stored policies hold these, so it never changes."""

import numpy as np

from ..engine.encoding.observation import Observation
from ..engine.jit.chance import scramble
from ..engine.jit.compiler import entry
from ..engine.jit.primitives import unsigned
from ..typing import Array, Bytes

# In a single round these tell nothing more. Without them a policy also fits a game's later rounds.
LEFT_OUT = ("scores", "mandates_seen", "last_round")


def keys_of(observations: Bytes, masks: Bytes, histories: Bytes | None = None) -> Array:
    """A key for each row of a batch. Histories of different lengths give different keys."""
    parts = [observations, masks]
    if histories is not None:
        parts.append(histories.reshape(len(masks), histories.shape[1] * histories.shape[2]))
    padding = np.zeros((len(masks), -sum(part.shape[1] for part in parts) % 8), np.int8)
    rows, keys = np.hstack([*parts, padding], dtype=np.int8), np.empty(len(masks), np.uint64)
    for name in LEFT_OUT:
        rows[:, Observation.place(name)] = 0
    _hash_rows(rows.view("<u8"), keys)
    return keys


@entry
def _hash_rows(words: Array, keys: Array) -> None:
    for row in range(len(words)):
        key = unsigned(0)
        for place in range(words.shape[1]):
            if words[row, place]:
                key ^= scramble(words[row, place] ^ scramble(place))
        keys[row] = key
