"""Setting up, dealing, showing out and winning."""

from ..jit.chance import below, random_bit, scramble, shuffle
from ..jit.compiler import kernel
from ..jit.primitives import blank, copy_record, ones
from ..jit.sets import clear, is_empty, move_all
from .cards import MANDATES, NONE, SUITS
from .edition import PackedEdition
from .state import (
    MIN_SUITS,
    Question,
    Settings,
    State,
    clockwise,
    draw,
    hand_size,
    in_play,
    set_mandate,
    stack,
)
from .tricks import begin_trick

ALL_SUITS = (1 << SUITS) - 1
ALL_MANDATES = (1 << MANDATES) - 1


@kernel
def set_up(state: State, edition: PackedEdition, settings: Settings, seed: int) -> None:
    """Begin a game, up to its first deal."""
    copy_record(blank(State), state)
    copy_record(settings, state)
    state.stream[0] = scramble(seed)
    if edition.deck_suits:
        state.suits = edition.deck_suits
    while not edition.deck_suits and ones(state.suits) < max(state.players, MIN_SUITS):
        state.suits |= 1 << random_bit(state.stream, ALL_SUITS & ~state.suits)
    if state.tile == NONE:
        state.tile = below(state.stream, 2)
    if state.abilities == NONE:
        state.abilities = below(state.stream, 2)
    if state.variant == NONE:
        state.variant = below(state.stream, 2)
    state.starter = below(state.stream, state.players)
    for seat in range(state.players):
        state.scores[seat] = edition.start_score
    state.winner = NONE
    state.question = Question.DEAL


@kernel
def mandates_to_come(state: State) -> int:
    """One bit each. Drawing one of these is the same as keeping a shuffled deck of them."""
    return state.mandates & ~state.mandates_seen or state.mandates


@kernel
def shuffle_round(state: State, edition: PackedEdition) -> None:
    """Turn the next mandate card and shuffle the deck."""
    state.mandate = NONE
    if state.abilities or state.variant:
        state.mandate = random_bit(state.stream, mandates_to_come(state))
    state.deck_size = 0
    stack(state, in_play(state, edition))
    shuffle(state.stream, state.deck, 0, state.deck_size)


@kernel
def deal(state: State, edition: PackedEdition) -> None:
    """Begin a round with the mandate and the deck as they are."""
    set_mandate(state, edition, state.mandate)
    if state.mandate != NONE:
        if state.mandates_seen >> state.mandate & 1:
            state.mandates_seen = 0
        state.mandates_seen |= 1 << state.mandate
    if state.rounds > 0:
        state.starter = clockwise(state, state.starter, 1)
    state.rounds += 1
    state.drawn = 0
    clear(state.discards)
    clear(state.blue)
    clear(state.public)
    for seat in range(state.players):
        state.scores_before[seat] = state.scores[seat]
        state.shown_out[seat] = 0
        clear(state.hands[seat])
        draw(state, seat, edition.hand_size)
    begin_trick(state, state.starter)


@kernel
def end_trick(state: State, edition: PackedEdition) -> None:
    winner = state.maker
    move_all(state.laid[winner], state.discards)
    fullest, holders = winner, 0
    for steps in range(state.players):
        seat = clockwise(state, winner, steps)
        holders += hand_size(state, seat) > 0
        if hand_size(state, seat) > hand_size(state, fullest):
            fullest = seat
    for steps in range(state.players):
        seat = clockwise(state, winner, steps)
        if is_empty(state.hands[seat]) and not state.shown_out[seat]:
            show_out(state, seat, min(hand_size(state, fullest), edition.show_out_cap))
    begin_trick(state, fullest if state.shown_out[winner] else winner)
    if holders <= 1:
        end_round(state, edition)


@kernel
def show_out(state: State, seat: int, points: int) -> None:
    place = 1
    for other in range(state.players):
        place += state.shown_out[other] > 0
    state.shown_out[seat] = place
    state.scores[seat] += points


@kernel
def end_round(state: State, edition: PackedEdition) -> None:
    best = 0
    for seat in range(1, state.players):
        if merit(state, seat) > merit(state, best):
            best = seat
    if state.last_round == state.rounds or state.scores[best] >= edition.target_score:
        state.winner = best
        state.question = Question.OVER
    else:
        state.question = Question.DEAL


@kernel
def merit(state: State, seat: int) -> tuple[int, int]:
    """What ranks the seats at a round's end: points, then who showed out earlier."""
    points = state.scores[seat]
    if state.last_round == state.rounds:
        points -= state.scores_before[seat]
    place = int(state.shown_out[seat])
    return points, -place if place else -state.players
