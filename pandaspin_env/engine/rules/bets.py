"""The 325 bets, numbered.

A bet has `length` consecutive values up to `top`, each `width` times. Bets that differ only in
their top have one *shape* and consecutive numbers, so a group is a shape and a mask of tops.
"""

from enum import IntEnum

import numpy as np

from .cards import NONE, TWO, VALUES


class Kind(IntEnum):
    SINGLE = 0
    SET = 1
    RUN = 2
    FORMATION = 3
    BOMB = 4


MAX_WIDTH = 8
MAX_SIZE = 12
MAX_RUN = 5
BOMB_WIDTH = 4
MAX_LENGTH = MAX_SIZE // 2
ALL_TOPS = (1 << VALUES) - 1
BELOW_TWO = (1 << TWO) - 1

_SHAPES = [
    (Kind.SINGLE, 1, 1),
    *((Kind.SET, 1, width) for width in range(2, MAX_WIDTH + 1)),
    *((Kind.RUN, length, 1) for length in range(2, MAX_RUN + 1)),
    *(
        (Kind.FORMATION, length, width)
        for width in range(2, MAX_SIZE // 2 + 1)
        for length in range(2, MAX_SIZE // width + 1)
    ),
    *((Kind.BOMB, 1, width) for width in range(BOMB_WIDTH, MAX_WIDTH + 1)),
]
_BETS = [
    (kind, length, width, top)
    for kind, length, width in _SHAPES
    for top in (range(VALUES) if length == 1 else range(length - 1, TWO))
]

BETS = len(_BETS)
KIND, LENGTH, WIDTH, TOP = np.array(_BETS).T.copy()
LOW = TOP - LENGTH + 1
SIZE = LENGTH * WIDTH  # how many values

# Of each value, how many may come from real copies. A set as wide as a bomb must hold water.
ROOM = WIDTH - ((KIND == Kind.SET) & (WIDTH >= BOMB_WIDTH))

# The lowest bet of each shape: LOWEST[length, width], or LOWEST_BOMB[width].
LOWEST = np.full((MAX_LENGTH + 2, MAX_WIDTH + 1), NONE)
LOWEST_BOMB = np.full(MAX_WIDTH + 1, NONE)
for _bet in np.flatnonzero(LOW == 0):
    if KIND[_bet] == Kind.BOMB:
        LOWEST_BOMB[WIDTH[_bet]] = _bet
    else:
        LOWEST[LENGTH[_bet], WIDTH[_bet]] = _bet
