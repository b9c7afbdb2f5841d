"""The heuristic player's rating of each way to take its turn."""

import numpy as np

from pandaspin_env.engine.jit.compiler import kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import WORD, bits, blank, each
from pandaspin_env.engine.jit.sets import (
    WORDS,
    Cards,
    among,
    count,
    first,
    is_empty,
    overlaps,
    union,
    without,
)
from pandaspin_env.engine.rules.actions import ACTION_WORDS, ACTIONS, FIRST_BET, HERALDS, PASS
from pandaspin_env.engine.rules.bets import KIND, Kind
from pandaspin_env.engine.rules.cards import CARDS, Ability
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.payment import needs_ability
from pandaspin_env.engine.rules.state import State, heralds, pile_size
from pandaspin_env.typing import Array

from .abilities import ability_utility
from .payments import just, next_payment
from .plans import Assessment, hand_utility, symbols_utility
from .threats import Threats, add_threats, risk

LEAD = 0.93
LATE_LEAD = 0.92  # more, divided by the cards left
STAYING_IN = 0.21  # a beaten bet leaves another turn in the trick
CASHING = 1.32  # a symbol played, as a multiple of one held
DRAWN_CARD = -0.17
FORCED_OFFER = -0.3
HERALD_AS_BAMBOO = 1.28
WORST = -1e9


class Ratings(Record):
    """For each legal action, its utility and the cards that its bet goes on to pick."""

    utility: Array = array(ACTIONS, dtype=np.float32)
    cards: Array = array(ACTIONS, WORDS)


@kernel
def rate_turn(
    state: State, edition: PackedEdition, assessment: Assessment, ratings: Ratings
) -> None:
    hand, threats, declared = state.hands[state.seat], blank(Threats), state.declared
    in_this_trick(state, edition, assessment, threats)
    for word in range(ACTION_WORDS):
        for bit in bits(state.legal[word]):
            action = word * WORD + bit
            if action >= FIRST_BET:
                state.declared = action - FIRST_BET
                while next_payment(state, edition, (0, 0)):
                    utility = payment_utility(state, edition, assessment, threats)
                    keep_best(ratings, action, utility, among(state.picked, hand))
            elif action == PASS:
                ratings.utility[action] = losing_utility(state, edition, assessment, (0, 0))
            elif action == HERALDS:
                spent = heralds(state, hand)
                utility = hand_utility(edition, assessment, without(hand, spent), state.blue)
                ratings.utility[action] = utility + HERALD_AS_BAMBOO * count(spent)
            elif action < CARDS:
                ratings.utility[action] = element_utility(state, edition, assessment, action)
    state.declared = declared


@kernel
def rate_payments(
    state: State, edition: PackedEdition, assessment: Assessment, ratings: Ratings
) -> None:
    """Rate each next card by the best payment that it leads to."""
    threats, kept = blank(Threats), (state.picked[0], state.picked[1])
    in_this_trick(state, edition, assessment, threats)
    while next_payment(state, edition, kept):
        card = first(without(state.picked, kept))
        rest = without(without(state.picked, kept), just(card))
        keep_best(ratings, card, payment_utility(state, edition, assessment, threats), rest)


@kernel
def keep_best(ratings: Ratings, action: int, utility: float, cards: Cards) -> None:
    if utility > ratings.utility[action]:
        ratings.utility[action] = utility
        ratings.cards[action, 0], ratings.cards[action, 1] = cards[0], cards[1]


@kernel
def in_this_trick(
    state: State, edition: PackedEdition, assessment: Assessment, threats: Threats
) -> None:
    """The threats from those who have not passed."""
    usual = not state.inverted
    for seat in range(state.players):
        usual &= state.in_trick[seat] != 0 or state.shown_out[seat] != 0
    if usual:
        for bet in range(len(threats.ways)):
            threats.ways[bet] = assessment.ways[bet]
        return
    for opponent in range(state.players):
        if opponent != state.seat and state.in_trick[opponent]:
            add_threats(state, edition, opponent, state.inverted != 0, threats)


@kernel
def payment_utility(
    state: State, edition: PackedEdition, assessment: Assessment, threats: Threats
) -> float:
    """The declared bet, paid with the picked cards: it wins the trick, or it is beaten."""
    left = without(state.hands[state.seat], state.picked)
    shed = hand_utility(edition, assessment, left, state.blue)
    return shedding_utility(state, edition, assessment, threats, shed)


@kernel
def shedding_utility(
    state: State, edition: PackedEdition, assessment: Assessment, threats: Threats, shed: float
) -> float:
    """As `payment_utility`, given the utility of the hand that the bet leaves."""
    bet, picked = state.declared, (state.picked[0], state.picked[1])
    left = without(state.hands[state.seat], picked)
    won = shed + lead_utility(count(left))
    if KIND[bet] == Kind.BOMB:
        return won
    returning = not overlaps(union(picked, state.laid[state.seat]), state.blue)
    lost = STAYING_IN + (losing_utility(state, edition, assessment, picked) if returning else shed)
    chance = risk(threats, bet)
    utility = chance * lost + (1 - chance) * won
    for card in each(among(picked, state.blue)):
        utility += CASHING * symbols_utility(edition, assessment, card)
    if is_empty(heralds(state, state.picked)):
        return utility + FORCED_OFFER * needs_ability(state, bet)
    if state.ability == Ability.SCARE or state.ability == Ability.BURY:
        sure = won if state.ability == Ability.SCARE else shed + STAYING_IN
        return utility + chance * max(sure - lost, 0.0) / (state.players - 1)
    return utility + max(ability_utility(state, bet, count(left)), 0.0)


@kernel
def losing_utility(
    state: State, edition: PackedEdition, assessment: Assessment, picked: Cards
) -> float:
    """The hand after laying these white cards and passing. Cheap ones come back better."""
    hand, laid = state.hands[state.seat], state.laid[state.seat]
    if overlaps(laid, state.blue):
        return hand_utility(edition, assessment, without(hand, picked), state.blue)
    return hand_utility(
        edition, assessment, union(hand, laid), union(union(picked, laid), state.blue)
    )


@kernel
def element_utility(
    state: State, edition: PackedEdition, assessment: Assessment, card: int
) -> float:
    left, drawn = (
        without(state.hands[state.seat], just(card)),
        min(edition.element_draw, pile_size(state)),
    )
    if is_empty(left) and drawn > 0:
        return DRAWN_CARD * drawn + lead_utility(drawn)
    utility = hand_utility(edition, assessment, left, state.blue)
    return utility + DRAWN_CARD * drawn + lead_utility(count(left) + drawn)


@kernel
def lead_utility(cards: int) -> float:
    return LEAD + LATE_LEAD / max(cards, 1)
