"""A hand's utility: it is split into the bets that shed it best.

Utilities are roughly in points. They were tuned by self-play.
"""

import numpy as np

from pandaspin_env.engine.jit.compiler import kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import blank, each
from pandaspin_env.engine.jit.sets import Cards, among, count, has, is_empty, without
from pandaspin_env.engine.rules.bets import BOMB_WIDTH, LOWEST, MAX_RUN
from pandaspin_env.engine.rules.cards import ELEMENTS, TWO, VALUES, Tile
from pandaspin_env.engine.rules.edition import BLUE, PackedEdition
from pandaspin_env.engine.rules.state import State, hand_size
from pandaspin_env.typing import Array

from .threats import Threats, add_threats, risk

# Holding.
CARD = -0.02
HURRY = -0.83  # more for each card, divided by the size of the shortest opponent's hand
ELEMENT = -0.56
WATER = 0.51
BAMBOO = 0.78
HUNGRY_PANDA = 1.02
SPINNING_PANDA = 0.42
FIRE = 0.48

# Each bet of the plan.
SAFE_BET = 0.01
BEATEN_WHITE = -1.88
BEATEN_BLUE = -0.47
BOMB = 1.07

SHOWING_OUT = 0.85
SHOWING_OUT_A_CARD = 0.24


class Assessment(Threats):
    """The threats to the tricks to come, and how the race stands."""

    card: float = array(dtype=np.float32)
    panda: float = array(dtype=np.float32)
    empty_hand: float = array(dtype=np.float32)


class Hand(Record):
    copies: Array = array(VALUES, dtype=np.int8)
    loose: Array = array(VALUES, dtype=np.int8)  # the cards that can give one copy to a run
    blue: int  # one bit for each value that has a blue card
    best: Array = array(VALUES + 1, dtype=np.float32)  # the best plan from each value up


@kernel
def assess(state: State, edition: PackedEdition, assessment: Assessment) -> None:
    """Fill in a blank assessment for the seat to move."""
    shortest, longest = edition.hand_size, 0
    for opponent in range(state.players):
        if opponent != state.seat and not state.shown_out[opponent]:
            add_threats(state, edition, opponent, False, assessment)
            cards = hand_size(state, opponent)
            shortest, longest = min(shortest, cards), max(longest, cards)
    assessment.card = CARD + HURRY / max(shortest, 1)
    assessment.panda = HUNGRY_PANDA if state.tile == Tile.HUNGRY else SPINNING_PANDA
    assessment.empty_hand = SHOWING_OUT + SHOWING_OUT_A_CARD * min(longest, edition.show_out_cap)


@kernel
def hand_utility(
    edition: PackedEdition, assessment: Assessment, cards: Cards, blue: Cards
) -> float:
    """The utility of holding these cards, if those in `blue` are blue."""
    if is_empty(cards):
        return assessment.empty_hand
    hand = blank(Hand)
    utility = assessment.card * count(cards) + ELEMENT * count(among(cards, ELEMENTS))
    for card in each(without(cards, ELEMENTS)):
        up = int(has(blue, card))
        value, copies = edition.value[up, card], edition.copies[up, card]
        hand.copies[value] += copies
        hand.loose[value] += copies == 1
        if up == BLUE:
            hand.blue |= int(copies > 0) << value
            utility += WATER * edition.water[up, card] + symbols_utility(edition, assessment, card)
    return utility + plan_utility(assessment, hand)


@kernel
def symbols_utility(edition: PackedEdition, assessment: Assessment, card: int) -> float:
    return (
        BAMBOO * edition.bamboo[card]
        + assessment.panda * edition.pandas[card]
        + FIRE * edition.fires[card]
    )


@kernel
def plan_utility(assessment: Assessment, hand: Hand) -> float:
    """From the top down: a value is played whole, or begins a run or a formation of pairs."""
    for low in range(VALUES - 1, -1, -1):
        best = hand.best[low + 1] + set_utility(assessment, hand, low, hand.copies[low])
        for width in range(1, 3):
            left_over, top = 0.0, low
            while top < min(TWO, low + MAX_RUN) and gives(hand, top, width):
                left_over += set_utility(assessment, hand, top, hand.copies[top] - width)
                if top > low:
                    stretch = bet_utility(assessment, hand, low, top - low + 1, width)
                    best = max(best, stretch + left_over + hand.best[top + 1])
                top += 1
        hand.best[low] = best
    return hand.best[0]


@kernel
def gives(hand: Hand, value: int, width: int) -> bool:
    return hand.loose[value] >= width or hand.copies[value] == width


@kernel
def set_utility(assessment: Assessment, hand: Hand, value: int, copies: int) -> float:
    if copies == 0:
        return 0.0
    return BOMB if copies >= BOMB_WIDTH else bet_utility(assessment, hand, value, 1, copies)


@kernel
def bet_utility(assessment: Assessment, hand: Hand, low: int, length: int, width: int) -> float:
    """A beaten bet is shed all the same if it holds a blue card."""
    beaten = BEATEN_BLUE if hand.blue >> low & (1 << length) - 1 else BEATEN_WHITE
    return SAFE_BET + beaten * risk(assessment, LOWEST[length, width] + low)
