"""The flat action space, and the set of actions that are legal now."""

import numpy as np

from pandaspin_env.typing import Array

from ..jit.compiler import kernel
from ..jit.layout import Record, array
from ..jit.primitives import WORD, bits, mark, ones, opened
from ..jit.sets import Cards, add_all, has
from .bets import BETS, TOP
from .cards import CARDS, NONE, SYMBOLS, VALUES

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


class Mask(Record):
    flags: Array = array(ACTIONS, dtype=np.int8)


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
    # The index is often random, so a branch on it would be mispredicted. There is none.
    word = below = total = 0
    for each_word in range(ACTION_WORDS - 1):
        total += ones(legal[each_word])
        word += total <= index
        below = total if total <= index else below
    bit = 0
    for half in (32, 16, 8, 4, 2, 1):
        lower = ones(legal[word] >> bit & (1 << half) - 1)
        beyond = int(below + lower <= index)
        below += beyond * lower
        bit += beyond * half
    return word * WORD + bit


@kernel
def first_action(legal: Array) -> int:
    for word in range(ACTION_WORDS):
        for bit in bits(legal[word]):
            return word * WORD + bit
    return NONE


@kernel
def mark_actions(legal: Array, mask: Array) -> None:
    mark(legal, opened(mask, Mask).flags)
