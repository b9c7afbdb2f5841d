"""Probabilities kept by the key of what a seat is shown, as a `TabularAgent` keeps them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pandaspin_env.tree.keys import keys_of
from pandaspin_env.tree.trees import Tree
from pandaspin_env.typing import Array

from .threads import Check

BATCH = 1024
PolicyArrays = tuple[Array, Array, Array]
"""Keys, where the probabilities of each start, and the probabilities."""


def batches(count: int) -> Iterator[slice]:
    return (slice(start, start + BATCH) for start in range(0, count, BATCH))


def spans(starts: Array, stops: Array) -> tuple[Array, Array]:
    """All the numbers in several ranges, and for each number the range that it is from."""
    counts = stops - starts
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owners)) + (stops - counts.cumsum())[owners], owners


def state_keys(
    tree: Tree, seat: int, history: int, check: Check, states: Array | None = None
) -> Array:
    """The key of what an agent with this much history is shown, at these states or at all."""
    states = np.arange(len(tree.sides[seat].parents)) if states is None else states
    keys = np.empty(len(states), np.uint64)
    for batch in batches(len(states)):
        check()
        keys[batch] = keys_of(*tree.look(seat, states[batch], history).values())
    return keys


def joined(parts: Sequence[PolicyArrays]) -> PolicyArrays:
    keys, starts, shares = zip(*parts, strict=True)
    offsets = np.cumsum([0, *map(len, shares)]).tolist()
    moved = [each + offset for each, offset in zip(starts, offsets, strict=False)]
    return np.concatenate(keys), np.concatenate(moved), np.concatenate(shares)


class Answers:
    """What an agent that sees only the observation has said. Many states look the same to it."""

    def __init__(self, tree: Tree, seat: int) -> None:
        self._tree, self._seat = tree, seat
        self._table = np.zeros(0, np.uint64), np.zeros(0, int), np.zeros(0)

    def at(self, states: Array, ask: Callable[[Array], Array]) -> Array:
        """The probability of each action of each state. The agent is asked only what is new."""
        firsts = self._tree.sides[self._seat].firsts
        counts = firsts[states + 1] - firsts[states]
        wanted = state_keys(self._tree, self._seat, 0, lambda: None, states)
        different, examples = np.unique(wanted, return_index=True)
        new = np.sort(examples[~np.isin(different, self._table[0], assume_unique=True)])
        if len(new):
            added = wanted[new], counts[new].cumsum() - counts[new], ask(states[new])
            keys, starts, shares = joined([self._table, added])
            order = keys.argsort()
            self._table = keys[order], starts[order], shares
        keys, starts, shares = self._table
        starts = starts[keys.searchsorted(wanted)]
        return shares[spans(starts, starts + counts)[0]]
