"""Going through the ways to pay for a bet, and other small questions about the legal actions."""

import numpy as np

from pandaspin_env.engine.jit.compiler import kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import blank, each_downward
from pandaspin_env.engine.jit.sets import (
    WORDS,
    Cards,
    add,
    among,
    first,
    has,
    remove,
    set_of,
    without,
)
from pandaspin_env.engine.rules.actions import FIRST_TARGET
from pandaspin_env.engine.rules.cards import AFTER, CARDS, NONE
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.payment import add_next_cards
from pandaspin_env.engine.rules.state import State, clockwise
from pandaspin_env.typing import Array

ALL_CARDS = set_of(range(CARDS))
JUST = np.array([set_of([card]) for card in range(CARDS)])


class CardSet(Record):
    cards: Array = array(WORDS)


@kernel
def next_payment(state: State, edition: PackedEdition, kept: Cards) -> bool:
    """Change the picked cards to the next full payment of the declared bet, if there is one.

    Begin with just the cards `kept` picked; those are picked again when the payments run out.
    """
    tried = unpick(state, kept)
    while True:
        options = blank(CardSet)
        add_next_cards(state, edition, options.cards)
        card = first(among(options.cards, ALL_CARDS if tried == NONE else after(tried)))
        if card != NONE:
            add(card, state.picked)
            tried = NONE
        elif tried == NONE:
            return True  # the engine offers no dead end, so nothing is left to pay
        else:
            tried = unpick(state, kept)
            if tried == NONE:
                return False


@kernel
def after(card: int) -> tuple[int, int]:
    return AFTER[card, 0], AFTER[card, 1]


@kernel
def unpick(state: State, kept: Cards) -> int:
    for card in each_downward(without(state.picked, kept)):
        remove(card, state.picked)
        return card
    return NONE


@kernel
def legal_cards(state: State) -> tuple[int, int]:
    return among(state.legal, ALL_CARDS)


@kernel
def best_target(state: State, utility: Array) -> int:
    """The legal `target` action whose seat has the most of `utility`; the nearest on a tie."""
    best, most = NONE, 0
    for steps in range(1, state.players):
        amount = utility[clockwise(state, state.seat, steps)]
        if has(state.legal, FIRST_TARGET + steps - 1) and (best == NONE or amount > most):
            best, most = FIRST_TARGET + steps - 1, amount
    return best


@kernel
def just(card: int) -> tuple[int, int]:
    """The set of one card."""
    return JUST[card, 0], JUST[card, 1]
