"""From a caller's observation to a position. Kernels check no bounds, so this trusts no number."""

import numpy as np

from ...typing import Bytes
from ..jit.compiler import kernel
from ..jit.layout import Record, array
from ..jit.primitives import blank, ones, opened
from ..jit.sets import has, is_empty, union, without
from ..rules.actions import ACTIONS, mark_actions
from ..rules.bets import BETS, MAX_LENGTH
from ..rules.cards import NONE, VALUES
from ..rules.edition import PackedEdition
from ..rules.mandates import has_target
from ..rules.payment import Due, work_out_due
from ..rules.state import MIN_PLAYERS, MIN_SUITS, Question, State, heralds, in_play
from ..rules.turns import list_answers
from .determinize import declared_bet, reconstruct, standing_bet, which
from .observation import OBSERVATION_SIZE, Observation
from .observe import observe
from .verbs import is_mid_move

LOWS, HIGHS = Observation.bounds()


class Scratch(Record):
    observation: Bytes = array(OBSERVATION_SIZE, dtype=np.int8)
    mask: Bytes = array(ACTIONS, dtype=np.int8)


@kernel
def read(observation: Bytes, edition: PackedEdition, state: State) -> bool:
    """Fill in a position in which seat 0 is to move and sees this. False if there is none."""
    view, outside = opened(observation, Observation), False
    for index in range(OBSERVATION_SIZE):
        outside |= (observation[index] < LOWS[index]) | (observation[index] > HIGHS[index])
    if outside or not bets_in_range(view):
        return False
    reconstruct(view, edition, state)
    if not (is_dealt(state, edition) and is_trick(state) and is_turn(state, edition)):
        return False
    again = blank(Scratch).observation
    observe(state, edition, state.seat, opened(again, Observation))
    if differs(observation, again):
        return False
    list_answers(state, edition)
    return state.choices > 0


@kernel
def read_with_mask(observation: Bytes, mask: Bytes, edition: PackedEdition, state: State) -> bool:
    """As `read`, and False unless the mask has that position's legal actions."""
    if not read(observation, edition, state):
        return False
    legal = blank(Scratch).mask
    mark_actions(state.legal, legal)
    return not differs(mask, legal)


@kernel
def differs(one: Bytes, other: Bytes) -> bool:
    different = False
    for index in range(len(other)):
        different |= one[index] != other[index]
    return different


@kernel
def bets_in_range(view: Observation) -> bool:
    """Whether the standing and the declared bet are each none, or one that exists."""
    length = 0
    for value in range(VALUES):
        length += view.declared_values[value] > 0
    if length > MAX_LENGTH:
        return False
    standing, declared = standing_bet(view), declared_bet(view)
    if not (NONE <= standing < BETS and NONE <= declared < BETS):
        return False
    paying = which(view.question) == Question.PAY
    return paying == (declared != NONE)


@kernel
def is_dealt(state: State, edition: PackedEdition) -> bool:
    """Whether the seats, the suits and the cards are those of some game."""
    if state.players < MIN_PLAYERS or not 0 <= state.starter < state.players:
        return False
    if edition.deck_suits:
        fine = state.suits == edition.deck_suits
    else:
        fine = ones(state.suits) == max(state.players, MIN_SUITS)
    placed = union(state.discards, union(state.public, state.hands[state.seat]))
    return (
        fine
        and is_empty(without(placed, in_play(state, edition)))
        and (state.mandate != NONE or not (state.abilities or state.variant))
    )


@kernel
def is_trick(state: State) -> bool:
    fine = state.in_trick[state.seat] != 0
    for seat in range(state.players):
        if state.shown_out[seat]:
            fine &= is_empty(state.hands[seat]) and not state.in_trick[seat]
        fine &= state.in_trick[seat] != 0 or is_empty(state.laid[seat])
    if state.standing == NONE:
        return fine and state.maker == NONE and NONE < state.question <= Question.PAY
    return fine and 0 <= state.maker < state.players and state.in_trick[state.maker] != 0


@kernel
def is_turn(state: State, edition: PackedEdition) -> bool:
    """Whether the question is one that the rules could ask here."""
    question, hand = state.question, state.hands[state.seat]
    if question == NONE or state.target >= state.players:
        return False
    held = union(hand, hand)
    if not is_mid_move(question):
        held = union(state.laid[state.seat], state.discards)
    if not is_empty(without(state.picked, held)):
        return False
    if question == Question.PAY:
        return is_payment(state, edition)
    if question == Question.ROLE:
        return state.herald != NONE and has(heralds(state, hand), state.herald)
    if question == Question.TARGET:
        return has_target(state.ability)
    if question == Question.TAKE or question == Question.GIVE:
        return state.target != NONE
    return state.ability != NONE or not Question.MANDATE <= question <= Question.RECOVER


@kernel
def is_payment(state: State, edition: PackedEdition) -> bool:
    due = blank(Due)
    work_out_due(due, state, edition, state.declared)
    fine = due.size == state.due > 0
    for value in range(VALUES):
        fine &= due.room[value] >= 0
    return fine
