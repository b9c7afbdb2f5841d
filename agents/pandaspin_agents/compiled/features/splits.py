"""A hand split into the fewest and safest bets, and counts of those bets, as a network's inputs.

A bet's *tally* is one integer with a digit for each count. Its cost is the highest digit, so
tallies are added and compared whole.
"""

import numpy as np

from pandaspin_env.engine.encoding.move_fields import Holding
from pandaspin_env.engine.jit.compiler import kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import blank, unsigned
from pandaspin_env.engine.rules.bets import BETS, BOMB_WIDTH, LENGTH, LOWEST, MAX_RUN
from pandaspin_env.engine.rules.cards import TWO, VALUES
from pandaspin_env.typing import Array

LONGEST = np.array([0, MAX_RUN, 3, 1])  # by width, in a split
SHAPES = np.array([LOWEST[n + 1, width] for width, most in enumerate(LONGEST) for n in range(most)])
"""The lowest bet of each shape that a split uses."""

COUNTS = 4
BETS_MADE, WEAK, SAFE, COST = range(COUNTS)
DIGIT = 7
BET_COST, TOPPED_COST = 2, 6
BOMB = 1 << DIGIT * SAFE  # it needs no lead, so it costs nothing


class Tallies(Record):
    of: Array = array(BETS, dtype=np.int32)


class Split(Record):
    copies: Array = array(VALUES, dtype=np.int8)
    best: Array = array(VALUES + 1, dtype=np.int32)  # from each value up


@kernel
def tops_of(like: int) -> int:
    """How many bets have this one's shape."""
    return VALUES if LENGTH[like] == 1 else TWO - LENGTH[like] + 1


@kernel
def tally(topped: float) -> int:
    """Of a bet that has this chance of being topped."""
    cost = BET_COST + int(TOPPED_COST * topped + 0.5)
    weak, safe = int(topped > 0.6), int(topped < 0.2)
    return (
        1 << DIGIT * BETS_MADE | weak << DIGIT * WEAK | safe << DIGIT * SAFE | cost << DIGIT * COST
    )


@kernel
def split_twice(holding: Holding, tallies: Tallies, kept: Array, spun: Array) -> None:
    """Write the counts for the hand, and for the hand with its laid cards back."""
    split, returning = blank(Split), 0
    for value in range(VALUES):
        split.copies[value] = holding.values[value]
    whole = best_split(split, holding.bound, tallies)
    write_counts(whole, kept)
    for value in range(VALUES):
        split.copies[value] += holding.laid_values[value]
        returning |= holding.laid_values[value]
    write_counts(best_split(split, holding.bound, tallies) if returning else whole, spun)


@kernel
def write_counts(whole: int, counts: Array) -> None:
    for digit in range(COUNTS):
        counts[digit] = whole >> DIGIT * digit & (1 << DIGIT) - 1


@kernel
def best_split(split: Split, bound: Array, tallies: Tallies) -> int:
    """From the top down: a value is played whole, or begins a run or a formation of pairs."""
    for low in range(VALUES - 1, -1, -1):
        best = split.best[low + 1] + set_tally(tallies, low, split.copies[low])
        for width in range(1, 3):
            left_over = 0
            for top in range(low, min(TWO, low + LONGEST[width])):
                copies = split.copies[unsigned(top)]
                if copies - bound[unsigned(top)] < width and copies != width:
                    break
                left_over += set_tally(tallies, top, copies - width)
                stretch = tallies.of[unsigned(LOWEST[unsigned(top - low + 1), width] + low)]
                best = min(best, stretch + left_over + split.best[unsigned(top + 1)])
        split.best[low] = best
    return split.best[0]


@kernel
def set_tally(tallies: Tallies, value: int, copies: int) -> int:
    width = max(1, min(copies, BOMB_WIDTH - 1))
    whole = tallies.of[unsigned(LOWEST[1, unsigned(width)] + value)]
    return BOMB if copies >= BOMB_WIDTH else whole * (copies > 0)
