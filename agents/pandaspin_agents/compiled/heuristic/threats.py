"""Counting cards: how likely each bet is to be beaten, from what the seat to move knows."""

import numpy as np

from pandaspin_env.engine.encoding.observe import unseen
from pandaspin_env.engine.jit.compiler import kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import blank, each
from pandaspin_env.engine.jit.sets import among, count
from pandaspin_env.engine.rules.bets import BETS, LOWEST
from pandaspin_env.engine.rules.cards import OF_RANK, SUITS, TWO, VALUES
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.state import State, hidden, side
from pandaspin_env.typing import Array

WIDEST = 4
LONGEST = np.array([0, 5, 3, 1, 1])  # by width. Larger bets are taken to be safe.

THREAT_WEIGHT = 1.28  # how much one way to beat a bet counts
WATER_FILLS = 0.38  # the chance that a water symbol fills a gap in a run


class Threats(Record):
    ways: Array = array(BETS, dtype=np.float32)  # how many bets can be expected to beat this one


class Belief(Record):
    """What one opponent may hold."""

    copies: Array = array(VALUES)  # in their public cards
    water: int
    at_least: Array = array(SUITS + 1, WIDEST + 1, dtype=np.float32)  # of so many unseen cards
    holds: Array = array(WIDEST + 1, VALUES, dtype=np.float32)  # so many copies of a value


@kernel
def risk(threats: Threats, bet: int) -> float:
    """The chance that the bet is beaten."""
    pressure = THREAT_WEIGHT * threats.ways[bet]
    return pressure / (1 + pressure)


@kernel
def add_threats(
    state: State, edition: PackedEdition, opponent: int, downward: bool, threats: Threats
) -> None:
    """Count the bets that an opponent may beat each bet with; `downward`, under `invert`."""
    belief = blank(Belief)
    form_belief(state, edition, opponent, belief)
    for width in range(1, WIDEST + 1):
        for length in range(1, LONGEST[width] + 1):
            lows, ways = VALUES if length == 1 else TWO - length + 1, 0.0
            for step in range(lows):
                low = step if downward else lows - 1 - step
                threats.ways[LOWEST[length, width] + low] += ways
                chance = 1.0
                for value in range(low, low + length):
                    chance *= belief.holds[width, value]
                ways += chance


@kernel
def form_belief(state: State, edition: PackedEdition, opponent: int, belief: Belief) -> None:
    for card in each(among(state.hands[opponent], state.public)):
        up = side(state, card)
        belief.copies[edition.value[up, card]] += edition.copies[up, card]
        belief.water += edition.water[up, card]

    unknown = unseen(state, edition, state.seat)
    share = count(hidden(state, opponent)) / max(count(unknown), 1)
    belief.at_least[0, 0] = 1
    for cards in range(SUITS):
        before = belief.at_least[cards]
        belief.at_least[cards + 1, 0] = 1
        for held in range(1, WIDEST + 1):
            belief.at_least[cards + 1, held] = share * before[held - 1] + (1 - share) * before[held]

    for value in range(VALUES):
        chances = belief.at_least[count(among(unknown, OF_RANK[value]))]
        for width in range(1, WIDEST + 1):
            missing = max(width - belief.copies[value], 0)
            dry, wet = chances[missing], chances[max(missing - belief.water, 0)]
            belief.holds[width, value] = dry + WATER_FILLS * (wet - dry)
