"""Counting cards into values and symbols."""

from ...typing import Array
from ..jit.compiler import kernel
from ..jit.primitives import each
from ..jit.sets import Cards, among, count, overlaps
from ..rules.cards import RANK_OF, SUIT_OF, VALUES, Symbol
from ..rules.edition import BLUE, PackedEdition
from ..rules.state import State, heralds
from .move_fields import Holding
from .observation import MOST

ELEMENT_KINDS = 4  # no element beats a bomb


@kernel
def count_blue_side(
    edition: PackedEdition, card: int, sign: int, values: Array, symbols: Array
) -> None:
    values[edition.value[BLUE, card]] += sign * edition.copies[BLUE, card]
    symbols[Symbol.BAMBOO.value] += sign * edition.bamboo[card]
    symbols[Symbol.PANDA.value] += sign * edition.pandas[card]
    symbols[Symbol.FIRE.value] += sign * edition.fires[card]
    symbols[Symbol.WATER.value] += sign * edition.water[BLUE, card]


@kernel
def count_white(edition: PackedEdition, cards: Cards, sign: int, holding: Holding) -> None:
    """Add white and element cards to the hand, or with a sign of -1 take them away."""
    for card in each(cards):
        value, suit = RANK_OF[card], SUIT_OF[card]
        if value < VALUES:
            holding.values[value] += sign
            holding.white[value] += sign
            count_blue_side(edition, card, sign, holding.spun_values, holding.spun_symbols)
        else:
            holding.elements += sign
            holding.element_values += sign * (edition.element_min_values[suit] - 1)
            holding.element_tops += sign * edition.element_min_top[suit]
            for kind in range(ELEMENT_KINDS):
                holding.element_kinds[kind] += sign * (edition.element_kinds[suit] >> kind & 1)


@kernel
def count_blue(edition: PackedEdition, cards: Cards, sign: int, holding: Holding) -> None:
    for card in each(cards):
        value, copies = edition.value[BLUE, card], edition.copies[BLUE, card]
        count_blue_side(edition, card, sign, holding.blue, holding.symbols)
        holding.values[value] += sign * copies
        holding.bound[value] += sign * copies * (copies + edition.water[BLUE, card] > 1)


@kernel
def count_returning(
    state: State, edition: PackedEdition, seat: int, values: Array, symbols: Array
) -> None:
    """What a pass would give back to the seat."""
    if not overlaps(state.laid[seat], state.blue):
        for card in each(state.laid[seat]):
            count_blue_side(edition, card, 1, values, symbols)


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
