"""A game as one record of plain numbers, and the small facts that the rules read from it."""

from enum import IntEnum

import numpy as np

from pandaspin_env.typing import Array

from ..jit.compiler import kernel
from ..jit.layout import Record, array
from ..jit.primitives import bits, each
from ..jit.sets import WORDS, Cards, add, among, count, has, remove, union, without
from .actions import ACTION_WORDS, MAX_PLAYERS
from .cards import CARDS, ELEMENTS, NONE, OF_RANK, OF_SUIT, SUITS
from .edition import PackedEdition

MIN_PLAYERS = 2
MIN_SUITS = 3


class Question(IntEnum):
    """What the seat to move is asked."""

    TURN = 0  # declare a bet, pass, play an element card, or begin a turn by the variant
    PAY = 1  # the next card of the declared bet
    ROLE = 2  # variant: the symbol that the next herald is, or skip to keep it
    DECLARE = 3  # variant: the bet that the water makes
    MANDATE = 4
    OFFER = 5  # which herald
    DISCARD = 6  # the ability
    TARGET = 7  # of scare, burden, reveal or swap
    TAKE = 8  # swap
    GIVE = 9  # swap
    RECOVER = 10
    STEAL = 11  # a hungry panda
    SPIN = 12  # a spinning panda
    FIRE = 13
    # These three are asked of nobody.
    NOTHING = 14  # the turn goes on to its next symbol, or ends
    DEAL = 15  # a round is to begin
    OVER = 16


class Settings(Record):
    """What is chosen before a game. The set-up draws those that are NONE, and missing suits."""

    players: int
    abilities: int
    variant: int
    last_round: int  # if not 0, the game ends with this round, and its largest gain wins
    mandates: int  # one bit for each card of the mandate deck
    suits: int  # one bit a suit
    tile: int


class State(Settings):
    # The game.
    stream: Array = array(1, dtype=np.uint64)
    actions: int  # how many have been taken, forced ones too
    rounds: int  # how many have been dealt
    mandates_seen: int  # one bit each, since the mandate deck was last shuffled
    winner: int
    scores: Array = array(MAX_PLAYERS)

    # The round.
    starter: int
    mandate: int
    ability: int  # NONE if abilities are off
    scores_before: Array = array(MAX_PLAYERS)
    shown_out: Array = array(MAX_PLAYERS, dtype=np.int8)  # 1 for the first to do so; 0 if not yet
    deck: Array = array(CARDS, dtype=np.int8)
    deck_size: int
    drawn: int  # the pile is the deck from here on
    hands: Array = array(MAX_PLAYERS, WORDS)
    laid: Array = array(MAX_PLAYERS, WORDS)
    discards: Array = array(WORDS)
    herald_cards: Array = array(WORDS)  # the mandate's animal, on either side
    blue: Array = array(WORDS)
    public: Array = array(WORDS)

    # The trick.
    standing: int
    maker: int
    forbidden: int
    inverted: int
    in_trick: Array = array(MAX_PLAYERS, dtype=np.int8)
    has_bet: Array = array(MAX_PLAYERS, dtype=np.int8)

    # The turn.
    seat: int
    question: int
    legal: Array = array(ACTION_WORDS)
    choices: int  # how many actions are legal
    declared: int
    due: int  # how many values of it are still to pay
    picked: Array = array(WORDS)  # the cards of this turn's move
    roles: Array = array(SUITS, dtype=np.int8)  # variant, by suit: 1 + the herald's Symbol, or 0
    herald: int  # variant: the one being asked about
    needs_ability: int  # the bet is legal only by match or extend
    passing: int  # variant: the turn counts as a pass, after its symbols
    target: int
    bamboo: int  # symbols still to resolve
    pandas: int
    fires: int


@kernel
def clockwise(state: State, seat: int, steps: int) -> int:
    seat += steps
    return seat - state.players if seat >= state.players else seat


@kernel
def side(state: State, card: int) -> int:
    """WHITE or BLUE."""
    return int(has(state.blue, card))


@kernel
def heralds(state: State, cards: Cards) -> tuple[int, int]:
    return without(among(cards, state.herald_cards), state.blue)


@kernel
def hidden(state: State, seat: int) -> tuple[int, int]:
    return without(state.hands[seat], state.public)


@kernel
def white_animals(state: State, seat: int) -> tuple[int, int]:
    return without(without(state.hands[seat], state.blue), ELEMENTS)


@kernel
def hand_size(state: State, seat: int) -> int:
    return count(state.hands[seat])


@kernel
def pile_size(state: State) -> int:
    return state.deck_size - state.drawn


@kernel
def in_play(state: State, edition: PackedEdition) -> tuple[int, int]:
    """The cards that the game is played with."""
    cards = (0, 0)
    for suit in bits(state.suits):
        cards = union(cards, OF_SUIT[suit])
    return among(cards, edition.deck)


@kernel
def stack(state: State, cards: Cards) -> None:
    """Put these cards under the deck, in order."""
    for card in each(cards):
        state.deck[state.deck_size] = card
        state.deck_size += 1


@kernel
def draw(state: State, seat: int, cards: int) -> None:
    for _ in range(min(cards, pile_size(state))):
        add(int(state.deck[state.drawn]), state.hands[seat])
        state.drawn += 1


@kernel
def discard(state: State, card: int) -> None:
    """Discard from the hand of the seat to move."""
    remove(card, state.hands[state.seat])
    add(card, state.discards)


@kernel
def set_mandate(state: State, edition: PackedEdition, mandate: int) -> None:
    state.mandate = mandate
    state.ability = edition.ability[mandate] if mandate != NONE and state.abilities else NONE
    for word in range(WORDS):
        state.herald_cards[word] = (
            0 if mandate == NONE else OF_RANK[edition.herald_value[mandate], word]
        )
