"""Every whole move of a decision, described by what it leaves behind.

Each move is made on a copy, by the rules. A card that it draws there is counted and never read, so
a row tells nothing that the seat may not know.
"""

import numpy as np

from ...typing import Array, Bytes
from ..jit.compiler import kernel
from ..jit.layout import Record, array
from ..jit.primitives import WORD, copy_record, each, ones, opened, wipe
from ..jit.sets import WORDS, add_all, among, clear, count, has, overlaps, remove, union, without
from ..rules.actions import ACTION_WORDS, FIRST_TARGET
from ..rules.bets import BETS, KIND, LENGTH, MAX_SIZE, MAX_WIDTH, TOP, WIDTH, Kind
from ..rules.betting import beating_tops, element_beats
from ..rules.cards import ELEMENTS, NONE, SUIT_OF, SUIT_SIZE, SUITS, VALUES
from ..rules.edition import PackedEdition
from ..rules.payment import stretch_tops
from ..rules.state import Question, State, clockwise, hand_size, heralds, hidden, side
from ..rules.turns import answer, list_answers, target_of
from .context import show_context
from .holdings import (
    ABSENT,
    Tallies,
    clipped,
    count_rest,
    place,
    retally,
    tally_cards,
)
from .move_fields import CONTEXT_SIZE, MOVE_SIZE, Context, Holding, MoveRow
from .observe import unseen
from .verbs import Verb, is_mid_move, verb_of

LONGEST_MOVE = 1 + MAX_SIZE  # actions: the bet, and a card for each value


class Walk(Tallies):
    """What is worked out once for an edition or a decision, and the path to the present move."""

    elements_beating: Array = array(BETS, dtype=np.int8)  # by bet, one bit a suit
    hand: Array = array(MOVE_SIZE, dtype=np.int8)  # a row with the mover's cards and nothing else
    unknown: Array = array(WORDS)
    loose_elements: int  # one bit for each suit whose element card an opponent may hold
    shown: Array = array(MAX_WIDTH + 1)  # by copies: the values that an opponent shows so often
    possible: Array = array(MAX_WIDTH + 1)  # the same with the unseen cards added
    path: Array = array(LONGEST_MOVE)


class Trail(Record):
    """The state after each action of the path."""

    states: Array = array(LONGEST_MOVE + 1, State.nbytes, dtype=np.int8)


@kernel
def begin_walk(edition: PackedEdition, walk: Walk) -> None:
    """Fill in a blank walk for this edition."""
    tally_cards(edition, walk)
    for card in each(ELEMENTS):
        for bet in range(BETS):
            walk.elements_beating[bet] |= element_beats(edition, card, bet) << SUIT_OF[card]


@kernel
def describe_decision(
    state: State,
    edition: PackedEdition,
    walk: Walk,
    trail: Trail,
    context_data: Bytes,
    rows: Bytes,
    spellings: Array,
    first: int,
) -> int:
    """Write the context, and the moves from row `first`. Return how many, or NONE if too many."""
    prepare(state, edition, walk, context_data)
    copy_record(state, opened(trail.states[0], State))
    depth, row = 0, first
    while depth >= 0:
        here, after = opened(trail.states[depth], State), opened(trail.states[depth + 1], State)
        action = walk.path[depth] = lowest_action(here.legal)
        remove(action, here.legal)
        here.choices -= 1
        copy_record(here, after)
        answer(after, edition, action)
        if is_mid_move(after.question):
            list_answers(after, edition)
            depth += 1
        elif row == len(rows):
            return NONE
        else:
            for step in range(LONGEST_MOVE):
                spellings[row, step] = walk.path[step] if step <= depth else NONE
            describe_move(here, after, edition, action, walk, rows[row])
            row += 1
            while depth >= 0 and opened(trail.states[depth], State).choices == 0:
                depth -= 1
    return row - first


@kernel
def lowest_action(legal: Array) -> int:
    """As `first_action` for a set that is not empty, with no branch to mispredict."""
    word = 0
    for index in range(ACTION_WORDS - 1, -1, -1):
        word = index if legal[index] else word
    bits = legal[word]
    return word * WORD + ones((bits & -bits) - 1)


@kernel
def prepare(state: State, edition: PackedEdition, walk: Walk, context_data: Bytes) -> None:
    wipe(context_data, CONTEXT_SIZE)
    wipe(walk.hand, MOVE_SIZE)
    hand, holding = state.hands[state.seat], opened(context_data, Holding)
    for card in each(hand):
        retally(walk, card, ABSENT, side(state, card), walk.hand)
    copy_record(opened(walk.hand, Holding), holding)
    count_rest(state, edition, union(hand, hand), holding)
    context = opened(context_data, Context)
    show_context(state, edition, context)

    clear(walk.unknown)
    add_all(unseen(state, edition, state.seat), walk.unknown)
    walk.loose_elements = 0
    for width in range(MAX_WIDTH + 1):
        walk.shown[width] = walk.possible[width] = 0
    for steps in range(1, state.players):
        if context.in_trick[steps] and context.hand_sizes[steps]:
            cards = union(walk.unknown, state.hands[clockwise(state, state.seat, steps)])
            if context.hidden_sizes[steps] == 0:
                cards = without(cards, walk.unknown)
            for suit in range(SUITS):
                walk.loose_elements |= has(cards, suit * SUIT_SIZE + VALUES) << suit
            for value in range(VALUES):
                shown = context.public_values[steps - 1, value]
                more = min(context.unseen[value], context.hidden_sizes[steps])
                walk.shown[min(shown, MAX_WIDTH)] |= 1 << value
                walk.possible[min(shown + more, MAX_WIDTH)] |= 1 << value
    for width in range(MAX_WIDTH - 1, 0, -1):
        walk.shown[width] |= walk.shown[width + 1]
        walk.possible[width] |= walk.possible[width + 1]


@kernel
def describe_move(
    before: State, after: State, edition: PackedEdition, action: int, walk: Walk, data: Bytes
) -> None:
    """`before` is the state at the move's last action. No card leaves the hand until then."""
    row, holding, seat = opened(data, MoveRow), opened(data, Holding), before.seat
    copy_record(opened(walk.hand, MoveRow), row)
    had, kept = before.hands[seat], without(after.hands[seat], walk.unknown)
    changed = union(without(had, kept), without(kept, had))
    for card in each(union(changed, among(had, without(after.blue, before.blue)))):
        retally(walk, card, place(card, had, before.blue), place(card, kept, after.blue), data)
    count_rest(after, edition, kept, holding)

    verb = verb_of(before.question, action)
    row.verb[verb] = 1
    row.variant = before.question == Question.ROLE or before.question == Question.DECLARE
    row.earns[0] = after.bamboo - before.bamboo
    row.earns[1] = after.pandas - before.pandas
    row.earns[2] = after.fires - before.fires
    row.points = after.scores[seat] - before.scores[seat]
    row.drawn = hand_size(after, seat) - holding.hand_size
    if verb == Verb.BET:
        describe_bet(after, walk, row)
    elif verb == Verb.TARGET:
        row.target[action - FIRST_TARGET] = 1
        describe_target(before, target_of(before, action), row)


@kernel
def describe_bet(state: State, walk: Walk, row: MoveRow) -> None:
    bet = state.standing
    length, width = LENGTH[bet], WIDTH[bet]
    row.bet_kind[KIND[bet]] = row.bet_top[TOP[bet]] = 1
    row.bet_length, row.bet_width, row.bet_cards = length, width, count(state.picked)
    row.needs_ability = state.needs_ability
    row.bet_heralds = count(heralds(state, state.picked)) * (state.question == Question.MANDATE)
    if KIND[bet] != Kind.BOMB:
        tops = beating_tops(state)
        row.shown_answers = ones(tops & stretch_tops(walk.shown[width], length))
        row.open_answers = ones(tops & stretch_tops(walk.possible[width], length))
    row.element_answers = ones(walk.elements_beating[bet] & walk.loose_elements) * (
        1 - state.forbidden
    )


@kernel
def describe_target(state: State, seat: int, row: MoveRow) -> None:
    row.target_score = clipped(state.scores[seat])
    row.target_hand_size = hand_size(state, seat)
    row.target_hidden_size = count(hidden(state, seat))
    row.target_laid_size = count(state.laid[seat])
    row.target_laid_blue = overlaps(state.laid[seat], state.blue)
    row.target_in_trick = state.in_trick[seat]
