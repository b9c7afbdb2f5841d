"""The chance that a bet is topped: exact for the rivals' public cards, estimated for the hidden.

`threats` is the heuristic's own, rougher count, which its tuned weights depend on.
"""

import numpy as np

from pandaspin_env.engine.encoding.observe import unseen
from pandaspin_env.engine.jit.compiler import kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import bits, blank, each, ones, opened, unsigned
from pandaspin_env.engine.jit.sets import WORDS, Cards, add_all, among, count, has, without
from pandaspin_env.engine.rules.actions import MAX_PLAYERS
from pandaspin_env.engine.rules.bets import (
    ALL_TOPS,
    BETS,
    BOMB_WIDTH,
    LENGTH,
    LOWEST_BOMB,
    MAX_WIDTH,
    WIDTH,
)
from pandaspin_env.engine.rules.betting import element_beats
from pandaspin_env.engine.rules.cards import ELEMENTS, OF_RANK, VALUES
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.payment import Supply, dry_values, payable_tops, stock
from pandaspin_env.engine.rules.state import State, hidden
from pandaspin_env.typing import Array

from ..heuristic.threats import WIDEST, Belief, form_belief
from .splits import tops_of

LATER, NOW = range(2)  # in a trick to come, and in this one
SURE = 0.999


class Rival(Supply):
    """An opponent who has not shown out. The supply is their public cards."""

    seat: int
    in_trick: int
    values: int  # in all their cards
    bomb: int
    share: float = array(dtype=np.float32)  # of the unseen cards
    holds: Array = array(WIDEST + 1, VALUES, dtype=np.float32)  # at least so many copies


class Rivals(Record):
    count: int
    each: Array = array(MAX_PLAYERS - 1, Rival.nbytes, dtype=np.int8)
    unseen: Array = array(WORDS)
    topped: Array = array(2, BETS, dtype=np.float32)  # in kind, LATER and NOW
    estimated: Array = array(BETS, dtype=np.int8)  # by the lowest bet of a shape


@kernel
def stock_all(supply: Supply, state: State, edition: PackedEdition, cards: Cards) -> int:
    """Add the animal cards to a blank supply, and return how many values they hold."""
    for card in each(without(cards, ELEMENTS)):
        stock(supply, state, edition, card)
    values = supply.water
    for value in range(VALUES):
        values += supply.copies[value]
    return values


@kernel
def best_bomb(supply: Supply) -> int:
    """Its number, or 0. A bomb beats those with lower numbers."""
    best = 0
    for width in range(BOMB_WIDTH, min(supply.widest, MAX_WIDTH) + 1):
        for top in bits(dry_values(supply, width)):
            best = LOWEST_BOMB[width] + top
    return best


@kernel
def highest(tops: int) -> int:
    """The highest of some tops, or -1."""
    for shift in (1, 2, 4, 8):
        tops |= tops >> shift
    return ones(tops) - 1


@kernel
def model_rivals(state: State, edition: PackedEdition, rivals: Rivals) -> None:
    """Fill in blank rivals of the seat to move."""
    add_all(unseen(state, edition, state.seat), rivals.unseen)
    for seat in range(state.players):
        if seat != state.seat and not state.shown_out[seat]:
            rival, belief = opened(rivals.each[rivals.count], Rival), blank(Belief)
            supply, unknown = opened(rivals.each[rivals.count], Supply), count(hidden(state, seat))
            public = among(state.hands[seat], state.public)
            rival.seat, rival.in_trick = seat, state.in_trick[seat]
            rival.values = stock_all(supply, state, edition, public) + unknown
            rival.bomb, rival.share = best_bomb(supply), unknown / max(count(rivals.unseen), 1)
            form_belief(state, edition, seat, belief)
            for value in range(VALUES):
                chances = belief.at_least[count(among(rivals.unseen, OF_RANK[value]))]
                for width in range(WIDEST + 1):
                    missing = max(width - belief.copies[value], 0)
                    rival.holds[width, value] = chances[missing] * (missing <= unknown)
            rivals.count += 1


@kernel
def estimate_topped(state: State, rivals: Rivals, like: int) -> None:
    """Fill in `topped` for the shape whose lowest bet is `like`, unless that is done."""
    if rivals.estimated[like]:
        return
    rivals.estimated[like], bets = True, tops_of(like)
    later, now = rivals.topped[LATER, like : like + bets], rivals.topped[NOW, like : like + bets]
    for index in range(rivals.count):
        rival, pays = opened(rivals.each[index], Rival), blank(Chances).of
        sure = payable_tops(opened(rivals.each[index], Supply), like, ALL_TOPS) >> LENGTH[like] - 1
        for low in range(bets):
            pays[low] = 1 if sure >> low & 1 else with_hidden_cards(rival, like, low)
        add_chances(pays, False, later)
        if rival.in_trick:
            add_chances(pays, state.inverted != 0, now)


class Chances(Record):
    of: Array = array(VALUES, dtype=np.float32)


@kernel
def with_hidden_cards(rival: Rival, like: int, low: int) -> np.float32:
    """The chance of a bet that the public cards do not pay for. Water may fill one gap."""
    length, width = LENGTH[like], WIDTH[like]
    if width > WIDEST:
        return np.float32(0)
    whole, gapped = np.float32(1), np.float32(0)
    for value in range(low, low + length):
        full, nearly = rival.holds[width, unsigned(value)], rival.holds[width - 1, unsigned(value)]
        whole, gapped = whole * full, gapped * full + whole * (nearly - full)
    wet = rival.pure != 0 or rival.mixed_values >> low & (1 << length) - 1 != 0
    # If it seems sure, the public cards bind their copies or water to other values.
    if wet and whole + gapped < SURE:
        return whole + gapped
    return whole * np.float32(whole < SURE)


@kernel
def add_chances(pays: Array, downward: bool, topped: Array) -> None:
    stands = np.float32(1)
    for step in range(len(topped)):
        low = unsigned(step if downward else len(topped) - 1 - step)
        topped[low] = np.float32(1) - (np.float32(1) - topped[low]) * stands
        stands *= np.float32(1) - pays[low]


@kernel
def bomb_chance(rivals: Rivals) -> float:
    """That a rival in the trick holds one."""
    none = 1.0
    for index in range(rivals.count):
        rival = opened(rivals.each[index], Rival)
        if rival.in_trick:
            none *= rival.bomb == 0
            for value in range(VALUES):
                chance = rival.holds[BOMB_WIDTH, value]
                none *= 1 - chance * (chance < SURE)
    return 1 - none


@kernel
def element_chance(state: State, edition: PackedEdition, rivals: Rivals, bet: int) -> float:
    """That a rival in the trick holds an element card that beats the bet."""
    none = 1.0
    for card in each(ELEMENTS):
        if element_beats(edition, card, bet):
            held = 0.0
            for index in range(rivals.count):
                rival = opened(rivals.each[index], Rival)
                shown = has(among(state.hands[rival.seat], state.public), card)
                held += rival.in_trick * (shown + has(rivals.unseen, card) * rival.share)
            none *= 1 - held
    return 1 - none
