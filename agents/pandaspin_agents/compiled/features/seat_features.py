"""A position as a row of small numbers for each seat, laid out the same whoever is to move.

So a seat's hand looks the same before its move and after it, and the change in its value is the
move's doing. The layout is part of the checkpoint format.
"""

from itertools import combinations
from typing import Any

import numpy as np

from pandaspin_env.engine.encoding.determinize import declared_bet, standing_bet, which
from pandaspin_env.engine.encoding.holdings import add_blue_side
from pandaspin_env.engine.encoding.observation import QUESTIONS, Position
from pandaspin_env.engine.jit.compiler import entry, kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import bits, blank, copy_record, ones, opened
from pandaspin_env.engine.rules.actions import MAX_PLAYERS
from pandaspin_env.engine.rules.bets import KIND, LENGTH, LOW, TOP, WIDTH, Kind
from pandaspin_env.engine.rules.cards import CARDS, NONE, RANK_OF, SYMBOLS, VALUES
from pandaspin_env.engine.rules.edition import BLUE, WHITE, PackedEdition
from pandaspin_env.engine.rules.payment import stretch_tops
from pandaspin_env.typing import Array, Bytes

HAND_STEPS = np.array([1, 2, 3, 4, 5, 6, 7, 9, 11, 13])
SHORT_STEPS = np.array([-3, -1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
PILE_STEPS = np.array([1, 2, 8])
COUNT_STEPS = np.array([1, 2, 3, 4])

# Checkpoints fix the number of flags, so any ability after the twelfth sets two of them.
ABILITY_FLAGS = 12
ABILITY_CODES = np.array(
    [
        sum(1 << flag for flag in flags)
        for size in (1, 2)
        for flags in combinations(range(ABILITY_FLAGS), size)
    ]
)


def small(*shape: int) -> Any:
    return array(*shape, dtype=np.int8)


class Common(Record):
    """What is the same for all seats. A bet that is being paid for counts as standing."""

    players: Array = small(MAX_PLAYERS)
    ability: Array = small(ABILITY_FLAGS)
    variant: int = small()
    spinning: int = small()
    forbidden: int = small()
    inverted: int = small()
    last_round: int = small()
    pile: Array = small(len(PILE_STEPS))
    kind: Array = small(len(Kind))
    top: Array = small(VALUES)
    length: Array = small(len(COUNT_STEPS))
    width: Array = small(len(COUNT_STEPS))


class SeatRow(Common):
    white: Array = small(CARDS)
    blue: Array = small(VALUES)
    copies: Array = small(VALUES, len(COUNT_STEPS))
    symbols: Array = small(SYMBOLS)
    heralds: int = small()
    hand_size: Array = small(len(HAND_STEPS))
    answers: Array = small(len(COUNT_STEPS))
    returning: Array = small(VALUES)  # what its laid cards would come back as
    returning_symbols: Array = small(SYMBOLS)
    laid: Array = small(len(COUNT_STEPS))
    short: Array = small(len(SHORT_STEPS))  # of the target score
    in_trick: int = small()
    has_bet: int = small()
    maker: int = small()
    shown_out: int = small()
    first_out: int = small()
    starter: int = small()
    laid_blue: int = small()
    turn: Array = small(MAX_PLAYERS)
    question: Array = small(QUESTIONS)
    pending: Array = small(SYMBOLS)


class Tally(Record):
    copies: Array = array(VALUES)
    laid: int


def seat_rows(positions: Bytes, packed: Bytes) -> tuple[Bytes, Array]:
    """Each position's rows, from the seat to move, and how many each has."""
    players = positions[:, Position.place("seated")].sum(axis=1)
    rows = SeatRow.zeros(players.sum())
    describe(positions, packed, rows)
    return rows, players


@entry
def describe(positions: Bytes, packed: Bytes, rows: Bytes) -> None:
    edition, row = opened(packed, PackedEdition), 0
    for index in range(len(positions)):
        view, common = opened(positions[index], Position), blank(Common)
        bet = standing_bet(view) if declared_bet(view) == NONE else declared_bet(view)
        describe_common(view, edition, bet, common)
        for seat in range(MAX_PLAYERS):
            if view.seated[seat]:
                copy_record(common, opened(rows[row], SeatRow))
                describe_seat(view, edition, bet, seat, opened(rows[row], SeatRow))
                row += 1


@kernel
def steps(amount: int, edges: Array, flags: Array) -> None:
    """Write an amount as a flag for each edge that it reaches."""
    for index in range(len(edges)):
        flags[index] = amount >= edges[index]


@kernel
def describe_common(view: Position, edition: PackedEdition, bet: int, common: Common) -> None:
    for seat in range(MAX_PLAYERS):
        common.players[seat] = view.seated[seat]
    if view.abilities:
        for flag in bits(ABILITY_CODES[edition.ability[which(view.mandate)]]):
            common.ability[flag] = 1
    common.variant, common.spinning = view.variant, view.spinning
    common.forbidden, common.inverted = view.forbidden, view.inverted
    common.last_round = view.last_round
    steps(view.pile, PILE_STEPS, common.pile)
    if bet != NONE:
        common.kind[KIND[bet]] = 1
        for value in range(TOP[bet] + 1):
            common.top[value] = 1
        steps(LENGTH[bet] - 1, COUNT_STEPS, common.length)
        steps(WIDTH[bet] - 1, COUNT_STEPS, common.width)


@kernel
def describe_seat(
    view: Position, edition: PackedEdition, bet: int, seat: int, row: SeatRow
) -> None:
    tally, paying = blank(Tally), view.due > 0
    describe_cards(view, edition, seat, tally, row)
    cards = int(view.hand_sizes[seat])
    if seat == 0:
        for question in range(QUESTIONS):
            row.question[question] = view.question[question]
        for symbol in range(len(view.symbols)):
            row.pending[symbol] += view.symbols[symbol]
        if paying:  # as if the rest of the bet were laid already
            cards -= tally.laid - view.laid_sizes[0] + view.due
            tally.laid += view.due
            for value in range(LOW[bet], TOP[bet] + 1):
                tally.copies[value] -= WIDTH[bet]
    for value in range(VALUES):
        steps(tally.copies[value], COUNT_STEPS, row.copies[value])
    if bet != NONE and view.in_trick[seat]:
        steps(likely_answers(tally, bet, view.inverted), COUNT_STEPS, row.answers)
    steps(cards, HAND_STEPS, row.hand_size)
    steps(tally.laid, COUNT_STEPS, row.laid)
    steps(edition.target_score - view.scores[seat], SHORT_STEPS, row.short)
    row.turn[seat] = 1
    row.in_trick, row.has_bet = view.in_trick[seat], view.has_bet[seat]
    row.maker = seat == 0 if paying else view.maker[seat]
    row.shown_out, row.first_out = view.shown_out[seat] > 0, view.shown_out[seat] == 1
    row.starter = view.starter[seat]


@kernel
def likely_answers(tally: Tally, bet: int, inverted: int) -> int:
    """A guess at how many bets a hand could answer with. It leaves out water and bombs."""
    wide = 0
    for value in range(VALUES):
        wide |= int(tally.copies[value] >= WIDTH[bet]) << value
    tops = stretch_tops(wide, LENGTH[bet])
    return ones(tops & (1 << TOP[bet]) - 1 if inverted else tops >> TOP[bet] + 1)


@kernel
def describe_cards(
    view: Position, edition: PackedEdition, seat: int, tally: Tally, row: SeatRow
) -> None:
    mandate = which(view.mandate)
    herald = NONE if mandate == NONE else edition.herald_value[mandate]
    row.laid_blue = view.laid_blue[seat]
    for card in range(CARDS):
        own = seat == 0 and view.hand_white[card] != 0
        white = own or view.hidden[card] == 1 + seat or view.public[card] == 1 + seat
        if white or view.public[card] == -1 - seat:
            up = WHITE if white else BLUE
            tally.copies[edition.value[up, card]] += edition.copies[up, card]
            if seat == 0 and view.due > 0 and view.picked[card]:
                tally.laid, row.laid_blue = tally.laid + 1, row.laid_blue | up
                symbols = row.returning_symbols if white else row.pending
                add_blue_side(edition, card, row.returning, symbols)
            elif white:
                row.white[card] = 1
                row.heralds += RANK_OF[card] == herald
            else:
                add_blue_side(edition, card, row.blue, row.symbols)
        elif abs(view.laid[card]) == 1 + seat:
            tally.laid += 1
            add_blue_side(edition, card, row.returning, row.returning_symbols)
    if row.laid_blue:
        for value in range(VALUES):
            row.returning[value] = 0
        for symbol in range(SYMBOLS):
            row.returning_symbols[symbol] = 0
