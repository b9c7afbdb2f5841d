"""Every whole move of a decision, described by what it leaves behind.

Each move is made on a copy, by the rules. A card that it draws there is counted and never read, so
a row tells nothing that the seat may not know.
"""

import numpy as np

from ...typing import Array, Bytes
from ..jit.compiler import kernel
from ..jit.layout import Record, array
from ..jit.primitives import copy_record, each, ones, opened, wipe
from ..jit.sets import WORDS, add_all, among, clear, count, overlaps, remove, union, without
from ..rules.actions import FIRST_TARGET, first_action
from ..rules.bets import KIND, LENGTH, MAX_SIZE, MAX_WIDTH, TOP, WIDTH, Kind
from ..rules.betting import beating_tops, element_beats
from ..rules.cards import ELEMENTS, NONE, VALUES
from ..rules.edition import PackedEdition
from ..rules.payment import stretch_tops
from ..rules.state import Question, State, clockwise, hand_size, heralds, hidden
from ..rules.turns import answer, list_answers, target_of
from .context import show_context
from .holdings import clipped, count_blue, count_rest, count_white
from .move_fields import CONTEXT_SIZE, MOVE_SIZE, Context, Holding, MoveRow
from .observe import unseen
from .verbs import Verb, is_mid_move, verb_of

LONGEST_MOVE = 1 + MAX_SIZE  # actions: the bet, and a card for each value


class Walk(Holding):
    """The mover's hand before any move, and the path to the move being described."""

    unknown: Array = array(WORDS)
    loose_elements: Array = array(WORDS)  # those that an opponent may hold
    shown: Array = array(MAX_WIDTH + 1)  # by copies: the values that an opponent shows so often
    possible: Array = array(MAX_WIDTH + 1)  # the same with the unseen cards added
    path: Array = array(LONGEST_MOVE)


class Trail(Record):
    """The state after each action of the path."""

    states: Array = array(LONGEST_MOVE + 1, State.nbytes, dtype=np.int8)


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
        action = walk.path[depth] = first_action(here.legal)
        if action == NONE:
            depth -= 1
            continue
        remove(action, here.legal)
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
    return row - first


@kernel
def prepare(state: State, edition: PackedEdition, walk: Walk, context_data: Bytes) -> None:
    wipe(context_data, CONTEXT_SIZE)
    hand, holding = state.hands[state.seat], opened(context_data, Holding)
    count_white(edition, without(hand, state.blue), 1, holding)
    count_blue(edition, among(hand, state.blue), 1, holding)
    copy_record(holding, walk)
    count_rest(state, edition, union(hand, hand), holding)
    context = opened(context_data, Context)
    show_context(state, edition, context)

    clear(walk.unknown)
    add_all(unseen(state, edition, state.seat), walk.unknown)
    clear(walk.loose_elements)
    for width in range(MAX_WIDTH + 1):
        walk.shown[width] = walk.possible[width] = 0
    for steps in range(1, state.players):
        if context.in_trick[steps] and context.hand_sizes[steps]:
            cards = union(walk.unknown, state.hands[clockwise(state, state.seat, steps)])
            if context.hidden_sizes[steps] == 0:
                cards = without(cards, walk.unknown)
            add_all(among(cards, ELEMENTS), walk.loose_elements)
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
    wipe(data, MOVE_SIZE)
    row, holding, seat = opened(data, MoveRow), opened(data, Holding), before.seat
    copy_record(walk, holding)
    had, has = before.hands[seat], without(after.hands[seat], walk.unknown)
    white, blue = without(had, before.blue), among(had, before.blue)
    count_white(edition, without(white, without(has, after.blue)), -1, holding)
    count_white(edition, without(without(has, after.blue), white), 1, holding)
    count_blue(edition, without(blue, has), -1, holding)
    count_blue(edition, without(among(has, after.blue), blue), 1, holding)
    count_rest(after, edition, has, holding)

    verb = verb_of(before.question, action)
    row.verb[verb] = 1
    row.variant = before.question == Question.ROLE or before.question == Question.DECLARE
    row.earns[0] = after.bamboo - before.bamboo
    row.earns[1] = after.pandas - before.pandas
    row.earns[2] = after.fires - before.fires
    row.points = after.scores[seat] - before.scores[seat]
    row.drawn = hand_size(after, seat) - holding.hand_size
    if verb == Verb.BET:
        describe_bet(after, edition, walk, row)
    elif verb == Verb.TARGET:
        row.target[action - FIRST_TARGET] = 1
        describe_target(before, target_of(before, action), row)


@kernel
def describe_bet(state: State, edition: PackedEdition, walk: Walk, row: MoveRow) -> None:
    bet = state.standing
    length, width = LENGTH[bet], WIDTH[bet]
    row.bet_kind[KIND[bet]] = row.bet_top[TOP[bet]] = 1
    row.bet_length, row.bet_width, row.bet_cards = length, width, count(state.picked)
    row.needs_ability = state.needs_ability
    if state.question == Question.MANDATE:
        row.bet_heralds = count(heralds(state, state.picked))
    if KIND[bet] != Kind.BOMB:
        tops = beating_tops(state)
        row.shown_answers = ones(tops & stretch_tops(walk.shown[width], length))
        row.open_answers = ones(tops & stretch_tops(walk.possible[width], length))
    if not state.forbidden:
        for card in each(walk.loose_elements):
            row.element_answers += element_beats(edition, card, bet)


@kernel
def describe_target(state: State, seat: int, row: MoveRow) -> None:
    row.target_score = clipped(state.scores[seat])
    row.target_hand_size = hand_size(state, seat)
    row.target_hidden_size = count(hidden(state, seat))
    row.target_laid_size = count(state.laid[seat])
    row.target_laid_blue = overlaps(state.laid[seat], state.blue)
    row.target_in_trick = state.in_trick[seat]
