"""A turn as a chain of questions: which actions answer each, and what an answer does."""

from ..jit.compiler import kernel
from ..jit.sets import add, without
from .actions import (
    ACTION_WORDS,
    ACTIVATE,
    FIRST_BET,
    FIRST_TARGET,
    HERALDS,
    OFFER,
    PASS,
    SKIP,
    TAKE_HIDDEN,
    allow_cards,
    count_actions,
    first_action,
)
from .bets import KIND, SIZE, Kind
from .betting import allow_turns
from .cards import ELEMENTS, NONE
from .edition import PackedEdition
from .mandates import (
    activate,
    aim,
    allow_activations,
    allow_takes,
    allow_targets,
    blind_card,
    offer,
    recover,
    swap,
)
from .payment import add_next_cards, extends, needs_ability
from .rounds import deal, end_trick, shuffle_round
from .state import Question, State, clockwise, discard, heralds, side, white_animals
from .symbols import allow_optional, allow_steals, gather_symbols, next_symbol, spin, steal
from .tricks import begin_turn, lay_bet, next_in_trick, pass_turn, play_element
from .variant import (
    allow_heralds,
    allow_roles,
    allow_water_bets,
    begin_heralds,
    choose_role,
    declare_water,
)


@kernel
def take_action(state: State, edition: PackedEdition, action: int) -> None:
    """Take a legal action, or NONE after a deal, and go on to a question that has an answer."""
    if action != NONE:
        state.actions += 1
        answer(state, edition, action)
    while True:
        if state.question == Question.NOTHING and not next_symbol(state):
            end_turn(state, edition)
        list_answers(state, edition)
        if state.choices > 0 or state.question >= Question.DEAL:
            return
        state.question = Question.NOTHING


@kernel
def decide(state: State, edition: PackedEdition, action: int, forced_too: bool) -> None:
    """As `take_action`, then take the forced ones, up to a decision or the round's end."""
    while True:
        take_action(state, edition, action)
        if state.choices != 1 or not forced_too:
            return
        action = first_action(state.legal)


@kernel
def play_on(state: State, edition: PackedEdition, action: int) -> None:
    """As `decide`, dealing rounds as needed, up to a decision or the game's end."""
    while True:
        decide(state, edition, action, True)
        if state.question != Question.DEAL:
            return
        shuffle_round(state, edition)
        deal(state, edition)
        action = NONE


@kernel
def list_answers(state: State, edition: PackedEdition) -> None:
    """Fill in the legal actions. A question whose only answer would be `skip` gets none."""
    question, hand, legal = state.question, state.hands[state.seat], state.legal
    for word in range(ACTION_WORDS):
        legal[word] = 0
    if question == Question.TURN:
        allow_turns(state, edition)
        allow_heralds(state)
    elif question == Question.PAY:
        add_next_cards(state, edition, legal)
    elif question == Question.MANDATE:
        allow_activations(state)
    elif question == Question.ROLE:
        allow_roles(state)
    elif question == Question.DECLARE:
        allow_water_bets(state)
    elif question == Question.OFFER:
        allow_cards(heralds(state, hand), legal)
    elif question == Question.DISCARD or question == Question.GIVE:
        allow_cards(hand, legal)
    elif question == Question.TARGET:
        allow_targets(state)
    elif question == Question.TAKE:
        allow_takes(state)
    elif question == Question.RECOVER:
        allow_cards(without(state.discards, ELEMENTS), legal)
    elif question == Question.STEAL:
        allow_steals(state)
    elif question == Question.SPIN:
        allow_optional(state, white_animals(state, state.seat))
    elif question == Question.FIRE:
        allow_optional(state, hand)
    state.choices = count_actions(legal)


@kernel
def answer(state: State, edition: PackedEdition, action: int) -> None:
    """Carry out an action. It may raise a further question."""
    question = state.question
    state.question = Question.NOTHING
    if question == Question.TURN:
        open_turn(state, edition, action)
    elif question == Question.PAY:
        pay(state, edition, action)
    elif question == Question.ROLE:
        choose_role(state, action)
    elif question == Question.DECLARE:
        declare_water(state, action - FIRST_BET)
    elif action == SKIP:
        pass
    elif action == ACTIVATE:
        activate(state)
    elif action == OFFER:
        offer(state)
    elif question == Question.OFFER:
        discard(state, action)
        activate(state)
    elif question == Question.DISCARD or question == Question.FIRE:
        discard(state, action)
    elif question == Question.TARGET:
        aim(state, target_of(state, action))
    elif question == Question.TAKE:
        card = blind_card(state) if action == TAKE_HIDDEN else action
        swap(state, card, state.target, state.seat)
        state.question = Question.GIVE
    elif question == Question.GIVE:
        swap(state, action, state.seat, state.target)
    elif question == Question.RECOVER:
        recover(state, action)
    elif question == Question.STEAL:
        steal(state, target_of(state, action))
    elif question == Question.SPIN:
        spin(state, action)


@kernel
def target_of(state: State, action: int) -> int:
    return clockwise(state, state.seat, action - FIRST_TARGET + 1)


@kernel
def open_turn(state: State, edition: PackedEdition, action: int) -> None:
    if action >= FIRST_BET:
        bet = state.declared = action - FIRST_BET
        state.needs_ability = needs_ability(state, bet)
        state.due = SIZE[bet] - SIZE[state.standing] if extends(state, bet) else SIZE[bet]
        state.question = Question.PAY
    elif action == PASS:
        pass_turn(state, state.seat)
    elif action == HERALDS:
        begin_heralds(state)
    else:
        play_element(state, edition, action)


@kernel
def pay(state: State, edition: PackedEdition, card: int) -> None:
    add(card, state.picked)
    up = side(state, card)
    state.due -= edition.copies[up, card] + edition.water[up, card]
    if state.due > 0:
        state.question = Question.PAY
        return
    lay_bet(state)
    if KIND[state.standing] != Kind.BOMB:
        gather_symbols(state, edition)
        if state.ability != NONE:
            state.question = Question.MANDATE


@kernel
def end_turn(state: State, edition: PackedEdition) -> None:
    if state.passing:
        pass_turn(state, state.seat)
    seat = next_in_trick(state)
    if seat == NONE:
        end_trick(state, edition)
    else:
        begin_turn(state, seat)
