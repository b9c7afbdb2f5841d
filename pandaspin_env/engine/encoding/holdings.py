"""Counting cards into values and symbols."""

import numpy as np

from ...typing import Array, Bytes
from ..jit.compiler import kernel
from ..jit.layout import Record, array
from ..jit.primitives import each, opened, unsigned
from ..jit.sets import Cards, among, count, has, overlaps
from ..rules.cards import CARDS, RANK_OF, SUIT_OF, VALUES, Symbol
from ..rules.edition import BLUE, WHITE, PackedEdition
from ..rules.state import State, heralds
from .move_fields import Holding
from .observation import MOST

ELEMENT_KINDS = 4  # no element beats a bomb
ABSENT = 2  # beside WHITE and BLUE
TALLY_SIZE = 128  # a holding, padded to whole vector instructions


class Tallies(Record):
    """What each card adds to a holding, by side. Adding such a row takes no branch."""

    rows: Array = array(3, CARDS, TALLY_SIZE, dtype=np.int8)


@kernel
def tally_cards(edition: PackedEdition, tallies: Tallies) -> None:
    """Fill in blank tallies."""
    for card in range(CARDS):
        white = opened(tallies.rows[WHITE, card], Holding)
        blue = opened(tallies.rows[BLUE, card], Holding)
        value, suit = RANK_OF[card], SUIT_OF[card]
        if value < VALUES:
            white.values[value] = white.white[value] = 1
            add_blue_side(edition, card, white.spun_values, white.spun_symbols)
            add_blue_side(edition, card, blue.blue, blue.symbols)
            value, copies = edition.value[BLUE, card], edition.copies[BLUE, card]
            blue.values[value] = copies
            blue.bound[value] = copies * (copies + edition.water[BLUE, card] > 1)
        else:
            white.elements = 1
            white.element_values = edition.element_min_values[suit] - 1
            white.element_tops = edition.element_min_top[suit]
            for kind in range(ELEMENT_KINDS):
                white.element_kinds[kind] = edition.element_kinds[suit] >> kind & 1


@kernel
def retally(tallies: Tallies, card: int, old: int, new: int, holding: Bytes) -> None:
    """Change a holding for a card that goes from one of WHITE, BLUE and ABSENT to another."""
    added, removed = tallies.rows[unsigned(new), card], tallies.rows[unsigned(old), card]
    for index in range(TALLY_SIZE):
        holding[index] += added[index] - removed[index]


@kernel
def place(card: int, hand: Cards, blue: Cards) -> int:
    """WHITE, BLUE or ABSENT."""
    held = int(has(hand, card))
    return held * int(has(blue, card)) + (1 - held) * ABSENT


@kernel
def add_blue_side(edition: PackedEdition, card: int, values: Array, symbols: Array) -> None:
    values[edition.value[BLUE, card]] += edition.copies[BLUE, card]
    symbols[Symbol.BAMBOO.value] += edition.bamboo[card]
    symbols[Symbol.PANDA.value] += edition.pandas[card]
    symbols[Symbol.FIRE.value] += edition.fires[card]
    symbols[Symbol.WATER.value] += edition.water[BLUE, card]


@kernel
def count_returning(
    state: State, edition: PackedEdition, seat: int, values: Array, symbols: Array
) -> None:
    """What a pass would give back to the seat."""
    if not overlaps(state.laid[seat], state.blue):
        for card in each(state.laid[seat]):
            add_blue_side(edition, card, values, symbols)


@kernel
def count_rest(state: State, edition: PackedEdition, hand: Cards, holding: Holding) -> None:
    """Fill in the sizes of the mover's hand, and its laid cards."""
    laid = state.laid[state.seat]
    holding.hand_size = count(hand)
    holding.blue_size = count(among(hand, state.blue))
    holding.public_size = count(among(hand, state.public))
    holding.heralds = count(heralds(state, hand))
    holding.laid_size = count(laid)
    holding.laid_blue = overlaps(laid, state.blue)
    count_returning(state, edition, state.seat, holding.laid_values, holding.laid_symbols)


@kernel
def clipped(number: int) -> int:
    return max(-MOST, min(number, MOST))
