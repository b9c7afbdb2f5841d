"""An edition as the engine reads it: a read-only record, so new cards need no compiling."""

import numpy as np

from pandaspin_env.typing import Array

from ..jit.layout import Record, array
from ..jit.sets import WORDS
from .cards import CARDS, MANDATES, SUITS, VALUES

WHITE, BLUE = 0, 1
MAX_SIDE = 3  # values on a side, and symbols of one kind
MAX_POINTS = 100  # so that scores fit an observation's int8


class PackedEdition(Record):
    hand_size: int
    start_score: int
    target_score: int
    show_out_cap: int
    element_draw: int
    bombs_may_lead: int
    deck: Array = array(WORDS)  # the cards that it lists, or else all
    deck_suits: int  # one bit for each suit among those listed; 0 if it lists none

    # By mandate.
    herald_value: Array = array(MANDATES)
    ability: Array = array(MANDATES)

    # By suit: what its element card asks of the standing bet.
    element_kinds: Array = array(SUITS)  # one bit a kind
    element_min_values: Array = array(SUITS)
    element_min_top: Array = array(SUITS)

    # By side and card. A side with no copies has value 0.
    value: Array = array(2, CARDS)
    copies: Array = array(2, CARDS)
    water: Array = array(2, CARDS)

    # By card, of its blue side.
    bamboo: Array = array(CARDS, dtype=np.int8)
    pandas: Array = array(CARDS, dtype=np.int8)
    fires: Array = array(CARDS, dtype=np.int8)

    # Sets of cards, by their blue side.
    blue_of_value: Array = array(VALUES, WORDS)
    watery: Array = array(WORDS)
    all_water: Array = array(WORDS)
