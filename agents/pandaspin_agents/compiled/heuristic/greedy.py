"""The greedy player's choice."""

from pandaspin_env.engine.encoding.reading import read_with_mask
from pandaspin_env.engine.jit.compiler import entry, kernel
from pandaspin_env.engine.jit.primitives import WORD, bits, blank, each, opened
from pandaspin_env.engine.jit.sets import count, first, has, is_empty, without
from pandaspin_env.engine.rules.actions import (
    ACTION_WORDS,
    ACTIVATE,
    FIRST_BET,
    PASS,
    SKIP,
    TAKE_HIDDEN,
    first_action,
)
from pandaspin_env.engine.rules.bets import SIZE, TOP
from pandaspin_env.engine.rules.cards import ELEMENTS, NONE, VALUES
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.payment import needs_ability
from pandaspin_env.engine.rules.state import Question, State, heralds, side
from pandaspin_env.typing import Array, Bytes

from .payments import best_target, legal_cards, next_payment


@entry
def greedy_actions(observations: Bytes, masks: Bytes, packed: Bytes, actions: Array) -> None:
    """Fill in an action for each row, or NONE where the row is of no position."""
    edition, state = opened(packed, PackedEdition), blank(State)
    for row in range(len(actions)):
        known = read_with_mask(observations[row], masks[row], edition, state)
        actions[row] = greedy_action(state, edition) if known else NONE


@kernel
def greedy_action(state: State, edition: PackedEdition) -> int:
    question = state.question
    if question == Question.TURN:
        return greedy_turn(state, edition)
    if question == Question.PAY:
        return longest_payment(state, edition)[1]
    if question == Question.MANDATE:
        if has(state.legal, ACTIVATE):
            return ACTIVATE
        return SKIP if has(state.legal, SKIP) else first_action(state.legal)
    if question == Question.TARGET or question == Question.STEAL:
        return best_target(state, state.scores)
    if question == Question.TAKE and has(state.legal, TAKE_HIDDEN):
        return TAKE_HIDDEN
    if is_empty(legal_cards(state)):
        return first_action(state.legal)
    gaining = question == Question.TAKE or question == Question.RECOVER
    return extreme_card(state, edition, 1 if gaining else -1)


@kernel
def greedy_turn(state: State, edition: PackedEdition) -> int:
    """The bet of most cards, the lowest among those; else an element card; else pass."""
    best, most = NONE, 0
    for word in range(ACTION_WORDS):
        for bit in bits(state.legal[word]):
            bet = word * WORD + bit - FIRST_BET
            # A bet takes at most a card for each value, so most need not be tried.
            if bet >= 0 and (SIZE[bet] > most or (SIZE[bet] == most and TOP[bet] < TOP[best])):
                state.declared = bet
                cards = longest_payment(state, edition)[0]
                if cards > most or (cards == most > 0 and TOP[bet] < TOP[best]):
                    best, most = bet, cards
    if best != NONE:
        return FIRST_BET + best
    return PASS if is_empty(legal_cards(state)) else first(legal_cards(state))


@kernel
def longest_payment(state: State, edition: PackedEdition) -> tuple[int, int]:
    """The most cards that can pay the declared bet, and the next card to pick for that."""
    kept = (state.picked[0], state.picked[1])
    most, card = 0, NONE
    while next_payment(state, edition, kept):
        if count(state.picked) > most and not forces_offer(state):
            most, card = count(state.picked), first(without(state.picked, kept))
    return most, first(legal_cards(state)) if card == NONE else card


@kernel
def forces_offer(state: State) -> bool:
    """Whether the bet needs the ability, and holds no herald to activate it with."""
    return needs_ability(state, state.declared) and is_empty(heralds(state, state.picked))


@kernel
def extreme_card(state: State, edition: PackedEdition, direction: int) -> int:
    """The highest legal card, or with direction -1 the lowest. An element card ranks highest."""
    best, most = NONE, -VALUES - 1
    for card in each(legal_cards(state)):
        up = side(state, card)
        plain = not has(ELEMENTS, card) and edition.copies[up, card] > 0
        rank = direction * (edition.value[up, card] if plain else VALUES)
        if rank > most:
            best, most = card, rank
    return best
