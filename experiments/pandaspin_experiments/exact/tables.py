"""Policies in a tree, as the tables that a `TabularAgent` plays from."""

from collections.abc import Sequence

import numpy as np

from pandaspin_env.tree.keys import keys_of
from pandaspin_env.tree.trees import Tree
from pandaspin_env.typing import Array

from .asking import in_batches
from .threads import Check


def state_keys(tree: Tree, seat: int, history: int, check: Check) -> Array:
    """For each information state, the key of what an agent with this much history is shown."""
    keys = np.empty(len(tree.sides[seat].parents), np.uint64)
    for states in in_batches(tree.sides[seat]):
        check()
        keys[states] = keys_of(*tree.look(seat, states, history).values())
    return keys


def joined(parts: Sequence[tuple[Array, Array, Array]]) -> tuple[Array, Array, Array]:
    """One table from several, each of keys, where their probabilities start, and probabilities."""
    keys, starts, shares = zip(*parts, strict=True)
    offsets = np.cumsum([0, *map(len, shares)]).tolist()
    moved = [each + offset for each, offset in zip(starts, offsets, strict=False)]
    return np.concatenate(keys), np.concatenate(moved), np.concatenate(shares, dtype=np.float32)
