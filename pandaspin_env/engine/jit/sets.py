"""Sets of cards, one bit a card in two words.

A set in a record is an array and can be changed. A set worked out from others is a tuple.
"""

from typing import Any

import numpy as np

from pandaspin_env.typing import Array

from .compiler import kernel
from .primitives import WORD, each, ones

Cards = Array | tuple[int, int]
WORDS = 2
_WORD_SHIFT = WORD.bit_length() - 1


def set_of(cards: Any) -> tuple[int, int]:
    """A constant set, made in Python."""
    members = sum(1 << card for card in cards)
    low, high = np.frombuffer(members.to_bytes(16, "little"), "<i8").tolist()
    return low, high


@kernel
def has(cards: Cards, card: int) -> bool:
    return cards[card >> _WORD_SHIFT] >> (card & WORD - 1) & 1 != 0


@kernel
def count(cards: Cards) -> int:
    return ones(cards[0]) + ones(cards[1])


@kernel
def is_empty(cards: Cards) -> bool:
    return cards[0] | cards[1] == 0


@kernel
def overlaps(cards: Cards, others: Cards) -> bool:
    return cards[0] & others[0] | cards[1] & others[1] != 0


@kernel
def among(cards: Cards, others: Cards) -> tuple[int, int]:
    return cards[0] & others[0], cards[1] & others[1]


@kernel
def union(cards: Cards, others: Cards) -> tuple[int, int]:
    return cards[0] | others[0], cards[1] | others[1]


@kernel
def without(cards: Cards, others: Cards) -> tuple[int, int]:
    return cards[0] & ~others[0], cards[1] & ~others[1]


@kernel
def first(cards: Cards) -> int:
    """The lowest member, or -1 if there is none."""
    for card in each(cards):
        return card
    return -1


@kernel
def add(card: int, cards: Array) -> None:
    cards[card >> _WORD_SHIFT] |= np.int64(1) << (card & WORD - 1)


@kernel
def remove(card: int, cards: Array) -> None:
    cards[card >> _WORD_SHIFT] &= ~(np.int64(1) << (card & WORD - 1))


@kernel
def add_all(cards: Cards, target: Array) -> None:
    target[0] |= cards[0]
    target[1] |= cards[1]


@kernel
def remove_all(cards: Cards, target: Array) -> None:
    target[0] &= ~cards[0]
    target[1] &= ~cards[1]


@kernel
def clear(cards: Array) -> None:
    cards[0] = cards[1] = 0


@kernel
def move_all(source: Array, target: Array) -> None:
    add_all(source, target)
    clear(source)
