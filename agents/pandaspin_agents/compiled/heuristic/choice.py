"""The heuristic player's choice. It reads its own hand and what is public, and nothing else."""

from pandaspin_env.engine.jit.compiler import kernel
from pandaspin_env.engine.jit.primitives import WORD, bits, blank
from pandaspin_env.engine.jit.sets import clear, first, union, without
from pandaspin_env.engine.rules.actions import (
    ACTION_WORDS,
    ACTIVATE,
    FIRST_BET,
    FIRST_SYMBOL,
    FIRST_TARGET,
    OFFER,
    TAKE_HIDDEN,
)
from pandaspin_env.engine.rules.bets import TOP
from pandaspin_env.engine.rules.cards import CARDS, NONE, Ability, Symbol
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.state import Question, State, hand_size, heralds, pile_size
from pandaspin_env.engine.rules.turns import target_of
from pandaspin_env.typing import Array

from .abilities import ability_utility
from .payments import just
from .plans import Assessment, assess, hand_utility
from .turn_ratings import DRAWN_CARD, WORST, Ratings, rate_payments, rate_turn

TARGET_POINT = 0.18
TARGET_CARD = -0.17


@kernel
def rate(state: State, edition: PackedEdition, ratings: Ratings) -> int:
    """Rate every legal action, and return the best."""
    assessment = blank(Assessment)
    assess(state, edition, assessment)
    whole_move = state.question == Question.TURN or state.question == Question.PAY
    for word in range(ACTION_WORDS):
        for bit in bits(state.legal[word]):
            action = word * WORD + bit
            clear(ratings.cards[action])
            ratings.utility[action] = (
                WORST if whole_move else answer_utility(state, edition, assessment, action)
            )
    if state.question == Question.TURN:
        rate_turn(state, edition, assessment, ratings)
    elif state.question == Question.PAY:
        rate_payments(state, edition, assessment, ratings)
    return best_action(state.legal, ratings)


@kernel
def best_action(actions: Array, ratings: Ratings) -> int:
    best = NONE
    for word in range(ACTION_WORDS):
        for bit in bits(actions[word]):
            if best == NONE or ratings.utility[word * WORD + bit] > ratings.utility[best]:
                best = word * WORD + bit
    return best


@kernel
def answer_utility(
    state: State, edition: PackedEdition, assessment: Assessment, action: int
) -> float:
    """Of an answer to a question that the turn raised."""
    if action >= FIRST_BET:
        return float(-TOP[action - FIRST_BET] if state.inverted else TOP[action - FIRST_BET])
    if action >= FIRST_TARGET:
        return target_utility(state, target_of(state, action))
    if state.question == Question.ROLE:
        return 1.0 if action == FIRST_SYMBOL + Symbol.BAMBOO else 0.0

    hand, blue = state.hands[state.seat], (state.blue[0], state.blue[1])
    cards, extra = (hand[0], hand[1]), 0.0
    if action == ACTIVATE or action == OFFER:
        extra = ability_utility(state, state.standing, hand_size(state, state.seat))
    if action == OFFER:
        cards = without(hand, just(first(heralds(state, hand))))
    if action == TAKE_HIDDEN or (action == OFFER and pile_size(state) > 0):
        extra += DRAWN_CARD - assessment.empty_hand * (cards == (0, 0))
    if action < CARDS:
        question = state.question
        if question == Question.SPIN or question == Question.RECOVER:
            blue = union(blue, just(action))
        if question == Question.SPIN or question == Question.RECOVER or question == Question.TAKE:
            cards = union(hand, just(action))
        else:
            cards = without(hand, just(action))
    return hand_utility(edition, assessment, cards, blue) + extra


@kernel
def target_utility(state: State, opponent: int) -> float:
    """Aim at whoever is nearest to winning. A point is taken from the one with the most."""
    utility = TARGET_POINT * state.scores[opponent]
    if state.question == Question.STEAL:
        return utility
    cards = hand_size(state, opponent)
    return utility + TARGET_CARD * (-cards if state.ability == Ability.SCARE else cards)
