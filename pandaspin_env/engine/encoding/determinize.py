"""From what a seat knows back to a whole position."""

from pandaspin_env.typing import Array

from ..jit.chance import scramble, shuffle
from ..jit.compiler import kernel
from ..jit.primitives import blank, copy_record
from ..jit.sets import add, count, remove_all, union, without
from ..rules.actions import MAX_PLAYERS
from ..rules.bets import LOWEST, LOWEST_BOMB, Kind
from ..rules.cards import CARDS, MANDATES, NONE, SUIT_SIZE, SUITS, VALUES
from ..rules.edition import PackedEdition
from ..rules.rounds import ALL_MANDATES
from ..rules.state import Question, State, draw, hidden, in_play, set_mandate, stack
from ..rules.tricks import begin_turn
from ..rules.turns import list_answers
from .observation import Observation
from .observe import unseen


@kernel
def redeal(state: State, edition: PackedEdition, seat: int, seed: int) -> None:
    """Shuffle all that the seat does not know. The result depends on nothing hidden from it."""
    state.stream[0] = scramble(seed)
    if seat != state.seat and state.question <= Question.DECLARE:
        begin_turn(state, state.seat)  # another's half-made move is unknown too
    unknown, own = unseen(state, edition, seat), hidden(state, seat)

    # The deck's order also settles which card a blind swap takes, so the seat's own are shuffled.
    state.deck_size = 0
    stack(state, without(in_play(state, edition), union(unknown, own)))
    stack(state, own)
    shuffle(state.stream, state.deck, state.deck_size - count(own), state.deck_size)
    start = state.deck_size
    stack(state, unknown)

    # Another's open question may need a certain card in their hand. The true deal has one.
    while True:
        shuffle(state.stream, state.deck, start, state.deck_size)
        state.drawn = start
        for opponent in range(state.players):
            if opponent != seat:
                replace_hidden(state, opponent)
        if seat == state.seat or state.question == Question.OVER:
            return
        list_answers(state, edition)
        if state.choices > 0:
            return


@kernel
def replace_hidden(state: State, seat: int) -> None:
    cards = hidden(state, seat)
    remove_all(cards, state.hands[seat])
    draw(state, seat, count(cards))


@kernel
def reconstruct(view: Observation, edition: PackedEdition, state: State) -> None:
    """Fill in a position for an observation, with its seat as seat 0 and the unseen cards in order.

    The legal actions are left to list. See `reading` for an observation that is not trusted.
    """
    copy_record(blank(State), state)
    read_game(view, edition, state)
    read_seats(view, state)
    read_cards(view, state)
    read_turn(view, edition, state)
    stack(state, unseen(state, edition, state.seat))
    for opponent in range(1, state.players):
        draw(state, opponent, int(view.hidden_sizes[opponent]))


@kernel
def which(flags: Array) -> int:
    """The place of the first flag that is set, or NONE."""
    for index in range(len(flags)):
        if flags[index]:
            return index
    return NONE


@kernel
def bet_of(kind: int, length: int, width: int, low: int) -> int:
    if kind == NONE:
        return NONE
    return (LOWEST_BOMB[width] if kind == Kind.BOMB else LOWEST[length, width]) + low


@kernel
def standing_bet(view: Observation) -> int:
    length, width = int(view.standing_length), int(view.standing_width)
    return bet_of(which(view.standing_kind), length, width, which(view.standing_top) - length + 1)


@kernel
def declared_bet(view: Observation) -> int:
    low, length = max(which(view.declared_values), 0), 0
    for value in range(VALUES):
        length += int(view.declared_values[value] > 0)
    return bet_of(which(view.declared_kind), length, int(view.declared_values[low]), low)


@kernel
def read_game(view: Observation, edition: PackedEdition, state: State) -> None:
    state.abilities, state.variant, state.last_round = view.abilities, view.variant, view.last_round
    state.tile, state.forbidden, state.inverted = view.spinning, view.forbidden, view.inverted
    state.mandates, state.winner, state.rounds = ALL_MANDATES, NONE, 1
    for suit in range(SUITS):
        state.suits |= int(view.suits[suit]) << suit
    for mandate in range(MANDATES):
        state.mandates_seen |= int(view.mandates_seen[mandate]) << mandate
    set_mandate(state, edition, which(view.mandate))
    state.standing = standing_bet(view)


@kernel
def read_seats(view: Observation, state: State) -> None:
    state.maker, state.starter = which(view.maker), which(view.starter)
    for seat in range(MAX_PLAYERS):
        state.players += view.seated[seat]
        state.scores[seat] = view.scores[seat]
        state.scores_before[seat] = state.scores[seat] - view.gains[seat]
        state.shown_out[seat] = view.shown_out[seat]
        state.in_trick[seat] = view.in_trick[seat]
        state.has_bet[seat] = view.has_bet[seat]


@kernel
def read_cards(view: Observation, state: State) -> None:
    for card in range(CARDS):
        holder, layer = int(view.public[card]), int(view.laid[card])
        if holder:
            add(card, state.hands[abs(holder) - 1])
        elif layer:
            add(card, state.laid[abs(layer) - 1])
        elif view.hand_white[card]:
            add(card, state.hands[0])
        elif view.discards[card]:
            add(card, state.discards)
        if holder or layer:
            add(card, state.public)
        if holder < 0 or layer < 0:
            add(card, state.blue)
        if view.picked[card]:
            add(card, state.picked)


@kernel
def read_turn(view: Observation, edition: PackedEdition, state: State) -> None:
    state.question = which(view.question)
    state.needs_ability, state.passing = view.needs_ability, view.passing
    state.bamboo, state.pandas, state.fires = view.symbols[0], view.symbols[1], view.symbols[2]
    state.declared, state.due = declared_bet(view), view.due
    state.herald = state.target = NONE
    if which(view.herald) != NONE and state.mandate != NONE:
        state.herald = which(view.herald) * SUIT_SIZE + edition.herald_value[state.mandate]
    if which(view.target) != NONE:
        state.target = which(view.target) + 1
    for suit in range(SUITS):
        state.roles[suit] = view.roles[suit]
