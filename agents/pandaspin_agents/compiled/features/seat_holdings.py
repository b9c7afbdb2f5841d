"""A position as a row for each seat, in values and symbols, so that it suits every edition.

A row is laid out the same whoever is to move. So a seat's hand looks the same before its move and
after it, and the change in its value is the move's doing. A half-made move counts as not begun.
The layout is part of the checkpoint format.
"""

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.engine.encoding.determinize import reconstruct
from pandaspin_env.engine.encoding.holdings import (
    ABSENT,
    Tallies,
    clipped,
    count_rest,
    retally,
    tally_cards,
)
from pandaspin_env.engine.encoding.move_fields import Holding
from pandaspin_env.engine.encoding.observation import (
    MOST,
    QUESTIONS,
    SEATS,
    Observation,
    Position,
    field,
)
from pandaspin_env.engine.encoding.verbs import is_mid_move
from pandaspin_env.engine.jit.compiler import entry, kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import blank, each, opened
from pandaspin_env.engine.jit.sets import add, is_empty, remove_all, union
from pandaspin_env.engine.rules.bets import KIND, LENGTH, MAX_LENGTH, MAX_WIDTH, TOP, WIDTH, Kind
from pandaspin_env.engine.rules.cards import CARDS, NONE, VALUES
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.state import Question, State, hidden, pile_size, side
from pandaspin_env.engine.rules.tricks import begin_turn
from pandaspin_env.engine.rules.turns import list_answers
from pandaspin_env.envs.editions import Blocks, as_blocks
from pandaspin_env.typing import Array, Bytes

from .matchups import Matchup, match_up

WIDTHS = 3  # of the sets that are compared between hands
ABILITY_FLAGS = 16  # with room to spare, so that a new ability moves no field


class SeatHolding(Holding):
    """One seat's cards and standing, and what is the same for all seats."""

    players: int = field((), "Seats in the game, less 2", SEATS)
    variant: int = field((), "The variant is on")
    spinning: int = field((), "The panda tile is `spinning`")
    last_round: int = field((), "The episode ends with this round")
    short: int = field((), "The target score less the seat's points", MOST, -MOST)
    gain: int = field((), "In a last round, its change in points", MOST, -MOST)
    steps: int = field((), "How far clockwise it sits from the seat to move", SEATS)
    starter: int = field((), "It started this round")

    dealt: int = field((), "Always 1. The fields from here on are unknown before a deal")
    first_lead: int = field((), "No card has been played in this round")
    pile: int = field((), "Cards in the draw pile", CARDS)
    standing_kind: Array = field(len(Kind), "The standing bet's kind")
    standing_top: int = field((), "1 + its top value", VALUES)
    standing_length: int = field((), "How many different values it has", MAX_LENGTH)
    standing_width: int = field((), "How many of each", MAX_WIDTH)
    forbidden: int = field((), "`forbid` holds for this trick")
    inverted: int = field((), "`invert` holds for this trick")
    passed: int = field((), "The seat is out of the trick")
    has_bet: int = field((), "It has bet in this trick")
    maker: int = field((), "It made the standing bet")
    shown_out: int = field((), "1 for the first to show out, and so on", SEATS)
    question: Array = field(QUESTIONS, "What it is asked")
    pending: Array = field(3, "Its bamboo, pandas and fires that are still to resolve", MOST)
    answers: int = field((), "Its answers to the standing bet, other than a pass", MOST)
    edges: Array = field(WIDTHS, "Its top single, pair and triple, less the others'", MOST, -MOST)
    unbeaten: Array = field(WIDTHS, "Its singles, pairs and triples that none tops", VALUES)
    ability: Array = field(ABILITY_FLAGS, "The ability in force")


MATCHUP = SeatHolding.nbytes
SEAT_SIZE = MATCHUP + Matchup.nbytes
"""A row is a `SeatHolding` and then a `Matchup`."""


class Tops(Record):
    """By seat and width, 1 + the highest value that it has so many copies of."""

    of: Array = array(SEATS, WIDTHS)


def seat_holdings(positions: Bytes, editions: Edition | Blocks) -> tuple[Bytes, Array]:
    """Each position's rows, from the seat to move, and how many each has."""
    players = positions[:, Position.place("seated")].sum(axis=1)
    rows, first = np.zeros((players.sum(), SEAT_SIZE), np.int8), 0
    for games, edition in as_blocks(editions, len(positions)):
        first += describe(positions[games], edition.packed, rows[first:])
    return rows, players


def before_the_deal() -> Bytes:
    """A row with 1 in the fields that are known before a round's mandate and cards, and else 0."""
    known = np.zeros(SEAT_SIZE, np.int8)
    known[Holding.nbytes : SeatHolding.place("dealt").start] = 1
    return known


@entry
def describe(positions: Bytes, packed: Bytes, rows: Bytes) -> int:
    """Fill in zeroed rows, and return how many."""
    edition, state, tallies, used = opened(packed, PackedEdition), blank(State), blank(Tallies), 0
    tally_cards(edition, tallies)
    for index in range(len(positions)):
        read_position(positions[index], edition, state)
        describe_seats(state, edition, tallies, rows[used:])
        used += state.players
    return used


@kernel
def read_position(position: Bytes, edition: PackedEdition, state: State) -> None:
    """Fill in a state with every hand as shown, and the seat to move as seat 0."""
    view = opened(position, Position)
    reconstruct(opened(position, Observation), edition, state)
    for seat in range(1, state.players):
        remove_all(hidden(state, seat), state.hands[seat])
    for card in range(CARDS):
        if view.hidden[card] > 1:
            add(card, state.hands[view.hidden[card] - 1])


@kernel
def describe_seats(state: State, edition: PackedEdition, tallies: Tallies, rows: Bytes) -> None:
    """This spoils the state's turn."""
    to_move, mover, tops = state.seat, opened(rows[state.seat], SeatHolding), blank(Tops)
    if state.question != NONE:
        mover.question[Question.TURN.value if is_mid_move(state.question) else state.question] = 1
    mover.pending[0], mover.pending[1], mover.pending[2] = state.bamboo, state.pandas, state.fires
    for seat in range(state.players):
        row, hand = opened(rows[seat], SeatHolding), state.hands[seat]
        begin_turn(state, seat)
        for card in each(hand):
            retally(tallies, card, ABSENT, side(state, card), rows[seat])
        count_rest(state, edition, union(hand, hand), opened(rows[seat], Holding))
        describe_table(state, row)
        describe_standing(state, edition, seat, row)
        row.steps = (seat - to_move) % state.players
        for value in range(VALUES):
            for width in range(WIDTHS):
                tops.of[seat, width] = max(
                    tops.of[seat, width], (1 + value) * (row.values[value] > width)
                )
    for seat in range(state.players):
        compare_hands(tops, seat, opened(rows[seat], SeatHolding))
    match_up(state, edition, rows, MATCHUP)


@kernel
def describe_table(state: State, row: SeatHolding) -> None:
    row.players, row.variant, row.spinning = state.players - 2, state.variant, state.tile
    row.last_round, row.dealt, row.pile = state.last_round, 1, pile_size(state)
    row.first_lead = is_empty(union(state.public, state.discards))
    row.forbidden, row.inverted = state.forbidden, state.inverted
    if state.ability != NONE:
        row.ability[min(state.ability, ABILITY_FLAGS - 1)] = 1
    if state.standing != NONE:
        row.standing_kind[KIND[state.standing]], row.standing_top = 1, 1 + TOP[state.standing]
        row.standing_length, row.standing_width = LENGTH[state.standing], WIDTH[state.standing]


@kernel
def describe_standing(state: State, edition: PackedEdition, seat: int, row: SeatHolding) -> None:
    if state.last_round:
        row.gain = clipped(state.scores[seat] - state.scores_before[seat])
    else:
        row.short = edition.target_score - state.scores[seat]
    row.starter, row.maker = seat == state.starter, seat == state.maker
    row.passed, row.has_bet = not state.in_trick[seat], state.has_bet[seat]
    row.shown_out = state.shown_out[seat]
    if state.standing != NONE and state.in_trick[seat] and not row.maker:
        list_answers(state, edition)
        row.answers = clipped(state.choices - 1)


@kernel
def compare_hands(tops: Tops, seat: int, row: SeatHolding) -> None:
    for width in range(WIDTHS):
        rival, unbeaten = 0, 0
        for other in range(SEATS):
            rival = max(rival, tops.of[other, width] * (other != seat))
        for value in range(VALUES):
            unbeaten += (row.values[value] > width) & (1 + value >= rival)
        row.edges[width], row.unbeaten[width] = tops.of[seat, width] - rival, unbeaten
