"""The cards and their words.

A card is a number, in the order that moves list them: by suit, then by white value, element last.
A value is a number too, from 0 for the 3 to 12 for the 2.
"""

from enum import IntEnum

import numpy as np

from ..jit.sets import set_of


class Suit(IntEnum):
    FIRE = 0
    EARTH = 1
    WOOD = 2
    WATER = 3
    METAL = 4


class Symbol(IntEnum):
    BAMBOO = 0
    PANDA = 1
    FIRE = 2
    WATER = 3


class Tile(IntEnum):
    """The faces of the panda tile."""

    HUNGRY = 0
    SPINNING = 1


class Ability(IntEnum):
    DISCARD = 0
    MATCH = 1
    SCARE = 2
    BURDEN = 3
    FORBID = 4
    EXTEND = 5
    RECOVER = 6
    GRAZE = 7
    SWAP = 8
    REVEAL = 9
    BURY = 10
    INVERT = 11


VALUE_NAMES = ("3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A", "2")
ANIMAL_NAMES = (
    *("rat", "ox", "tiger", "rabbit", "dragon", "snake"),
    *("horse", "goat", "monkey", "rooster", "dog", "pig"),
)

SUITS = len(Suit)
SYMBOLS = len(Symbol)
VALUES = len(VALUE_NAMES)
MANDATES = len(ANIMAL_NAMES)
TWO = VALUES - 1
SUIT_SIZE = VALUES + 1
CARDS = SUITS * SUIT_SIZE
NONE = -1  # no card, value, bet, seat or mandate

SUIT_OF = np.arange(CARDS) // SUIT_SIZE
RANK_OF = np.arange(CARDS) % SUIT_SIZE  # the white value, or VALUES for an element card

ELEMENTS = set_of(range(VALUES, CARDS, SUIT_SIZE))
OF_SUIT = np.array([set_of(np.flatnonzero(suit == SUIT_OF).tolist()) for suit in Suit])
OF_RANK = np.array([set_of(range(rank, CARDS, SUIT_SIZE)) for rank in range(SUIT_SIZE)])
AFTER = np.array([set_of(range(card + 1, CARDS)) for card in range(CARDS)])
