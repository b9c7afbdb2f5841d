"""A round in which chance is a node of its own, one card at a time.

The engine shuffles once and then only reads the deck. Here the deck's order is left open until it
matters: each hand is dealt lowest card first, a card of the pile is chosen when it is drawn, and
the card of a blind swap when it is taken. The engine then plays as it always does.
"""

from enum import IntEnum

from ..engine.encoding.history import note_action, note_deal
from ..engine.jit.compiler import entry, kernel
from ..engine.jit.layout import array
from ..engine.jit.primitives import blank, copy_record, each, opened
from ..engine.jit.sets import WORDS, add, add_all, among, clear, count, has, remove
from ..engine.rules.actions import MAX_PLAYERS, TAKE_HIDDEN, first_action, nth_action
from ..engine.rules.cards import AFTER, NONE
from ..engine.rules.edition import PackedEdition
from ..engine.rules.rounds import deal
from ..engine.rules.state import State, hidden, in_play, stack
from ..engine.rules.turns import take_action
from ..typing import Array, Bytes


class Chance(IntEnum):
    """What chance is to choose."""

    NOTHING = 0  # a seat is to move, or the round is over
    DEAL = 1
    DRAW = 2
    BLIND = 3


class Point(State):
    """A position, or the moment within an action at which it waits for chance."""

    chance: int
    outcomes: Array = array(WORDS)  # the cards that chance may choose
    pending: int  # the action that waits
    placed: int  # the deck's order is settled up to here
    wanted: int  # and must be up to here, for the deal or the action
    unplaced: Array = array(WORDS)
    totals: Array = array(MAX_PLAYERS)  # events in each seat's history


@entry
def open_round(data: Bytes, packed: Bytes, mandate: int) -> None:
    """Turn a mandate card, and wait for the first card of the deal."""
    point, edition = opened(data, Point), opened(packed, PackedEdition)
    point.mandate, point.deck_size, point.placed = mandate, 0, 0
    stack(point, in_play(point, edition))
    add_all(in_play(point, edition), point.unplaced)
    point.chance, point.pending = Chance.DEAL, NONE
    point.wanted = point.players * edition.hand_size
    list_cards(point, edition)


@entry
def take_branch(parent: Bytes, packed: Bytes, branch: int, events: Bytes, child: Bytes) -> None:
    point = opened(child, Point)
    copy_record(opened(parent, Point), point)
    follow(point, opened(packed, PackedEdition), branch, events, blank(Point))


@entry
def weigh_outcomes(data: Bytes, packed: Bytes, chances: Array) -> None:
    """Fill in the probability of each card."""
    point = opened(data, Point)
    for card in each(point.outcomes):
        chances[card] = chance_of(point, opened(packed, PackedEdition), card)


@kernel
def count_branches(point: Point) -> int:
    return point.choices if point.chance == Chance.NOTHING else count(point.outcomes)


@kernel
def nth_branch(point: Point, index: int) -> int:
    if point.chance == Chance.NOTHING:
        return nth_action(point.legal, index)
    for card in each(point.outcomes):
        if index == 0:
            return card
        index -= 1
    return NONE


@kernel
def follow(point: Point, edition: PackedEdition, branch: int, events: Bytes, spare: Point) -> None:
    """Take an action or an outcome, and every forced action after it. `spare` is overwritten."""
    chance, action = point.chance, branch
    if chance == Chance.BLIND:
        move_card(point, branch, point.target * edition.hand_size)
    elif chance != Chance.NOTHING:
        move_card(point, branch, point.placed)
        remove(branch, point.unplaced)
        point.placed += 1
        if point.placed < point.wanted:
            list_cards(point, edition)
            return
    if chance != Chance.NOTHING:
        point.chance, action = Chance.NOTHING, point.pending
    if chance == Chance.DEAL:
        deal(point, edition)
        note_deal(point, events, point.totals)
    while True:
        if action == TAKE_HIDDEN and chance != Chance.BLIND and list_blind(point, edition) > 1:
            point.chance, point.pending = Chance.BLIND, action
            return
        copy_record(point, spare)
        take_action(point, edition, action)
        if point.drawn > point.placed:  # take the action back until its cards are chosen
            spare.chance, spare.pending, spare.wanted = Chance.DRAW, action, point.drawn
            copy_record(spare, point)
            list_cards(point, edition)
            return
        if action != NONE:
            note_action(spare, point, action, events, point.totals)
        if point.choices != 1:
            return
        chance, action = Chance.NOTHING.value, first_action(point.legal)


@kernel
def move_card(point: Point, card: int, place: int) -> None:
    for index in range(place, point.deck_size):
        if point.deck[index] == card:
            point.deck[index], point.deck[place] = point.deck[place], card


@kernel
def list_blind(point: Point, edition: PackedEdition) -> int:
    """The hidden cards that the target was dealt. With none, the first that it drew is taken."""
    clear(point.outcomes)
    for index in range(point.target * edition.hand_size, (point.target + 1) * edition.hand_size):
        if has(hidden(point, point.target), int(point.deck[index])):
            add(int(point.deck[index]), point.outcomes)
    return count(point.outcomes)


@kernel
def list_cards(point: Point, edition: PackedEdition) -> None:
    clear(point.outcomes)
    for card in each(point.unplaced):
        if chance_of(point, edition, card) > 0:
            add(card, point.outcomes)


@kernel
def chance_of(point: Point, edition: PackedEdition, card: int) -> float:
    if point.chance == Chance.BLIND:
        return 1 / count(point.outcomes)
    if point.chance == Chance.DRAW:
        return 1 / count(point.unplaced)
    # The rest of the hand is any `missing` of the higher cards, and this is to be their lowest.
    held, pool = point.placed % edition.hand_size, among(point.unplaced, point.unplaced)
    if held > 0:
        pool = among(pool, AFTER[point.deck[point.placed - 1]])
    missing, higher = edition.hand_size - held, count(among(pool, AFTER[card]))
    if not has(pool, card) or higher < missing - 1:
        return 0.0
    chance = missing / count(pool)
    for other in range(1, missing):
        chance *= (higher - other + 1) / (count(pool) - other)
    return chance
