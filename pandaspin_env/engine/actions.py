"""The flat action space, and the set of actions that are legal now."""

import numpy as np

from .bets import BETS, TOP
from .cards import CARDS, SYMBOLS, VALUES
from .compiler import kernel
from .layout import Array
from .primitives import WORD, bits, ones
from .sets import Cards, add_all, has, mark

MAX_PLAYERS = 5

# Action c, below CARDS, is card c. What it does depends on the question.
PASS = CARDS
SKIP = PASS + 1
ACTIVATE = SKIP + 1
OFFER = ACTIVATE + 1
TAKE_HIDDEN = OFFER + 1
HERALDS = TAKE_HIDDEN + 1  # begins a turn by the variant
FIRST_SYMBOL = HERALDS + 1  # plus a Symbol: use this herald as that
FIRST_TARGET = FIRST_SYMBOL + SYMBOLS  # the next seat clockwise, and so on
FIRST_BET = FIRST_TARGET + MAX_PLAYERS - 1  # plus a bet: declare it
ACTIONS = FIRST_BET + BETS

ACTION_WORDS = -(-ACTIONS // WORD)


@kernel
def allow_cards(cards: Cards, legal: Array) -> None:
    add_all(cards, legal)


@kernel
def allow_bets(like: int, tops: int, legal: Array) -> None:
    """Allow the bets shaped as the bet `like` whose top is in the mask `tops`."""
    word, bit = divmod(FIRST_BET + like - TOP[like], WORD)
    legal[word] |= np.int64(tops) << bit
    if bit + VALUES > WORD:
        legal[word + 1] |= tops >> WORD - bit


@kernel
def is_legal(action: int, legal: Array) -> bool:
    return 0 <= action < ACTIONS and has(legal, action)


@kernel
def count_actions(legal: Array) -> int:
    total = 0
    for word in range(ACTION_WORDS):
        total += ones(legal[word])
    return total


@kernel
def nth_action(legal: Array, index: int) -> int:
    """The legal action with this many others below it."""
    word = 0
    while index >= ones(legal[word]):
        index -= ones(legal[word])
        word += 1
    for bit in bits(legal[word]):
        if index == 0:
            return word * WORD + bit
        index -= 1
    return -1


@kernel
def mark_actions(legal: Array, mask: Array) -> None:
    mark(legal, mask, ACTIONS)
