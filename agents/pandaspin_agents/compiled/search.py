"""Information-set search: the heuristic's best actions, each played out over the same redeals."""

from math import exp

import numpy as np

from pandaspin_env.engine.encoding.determinize import redeal
from pandaspin_env.engine.encoding.reading import read_with_mask
from pandaspin_env.engine.jit.chance import next_seed
from pandaspin_env.engine.jit.compiler import entry, kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import blank, copy_record, each, opened
from pandaspin_env.engine.jit.sets import remove
from pandaspin_env.engine.rules.actions import ACTION_WORDS, first_action
from pandaspin_env.engine.rules.cards import NONE
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.state import Question, State
from pandaspin_env.engine.rules.turns import take_action
from pandaspin_env.typing import Array, Bytes

from .heuristic import best_action, rate
from .turn_ratings import Ratings

CANDIDATES = 6
MARGIN = 1.0  # an action rated this far below the best is not tried
TRUST = 0.06  # the chance of winning that a unit of the heuristic's rating stands for
SHARPNESS = 0.3  # of the chance of winning, in the scores at a round's end
LONGEST_ROUND = 2000  # actions. Only an edition that lets a round go on for ever meets it.


class Race(Record):
    """The actions still being tried, best first."""

    size: int
    actions: Array = array(CANDIDATES)
    wins: Array = array(CANDIDATES, dtype=np.float64)
    deals: int
    seed: int


@entry
def search_actions(
    observations: Bytes, masks: Bytes, packed: Bytes, seeds: Array, budget: int, actions: Array
) -> None:
    """An action for each row. With no budget, it is the heuristic's own.

    It is NONE where the row is no position of this edition.
    """
    edition, root = opened(packed, PackedEdition), blank(State)
    ratings, scratch = blank(Ratings), blank(Ratings)
    for row in range(len(actions)):
        actions[row] = NONE
        if read_with_mask(observations[row], masks[row], edition, root):
            actions[row] = rate(root, edition, ratings)
            if budget > 0:
                actions[row] = search(root, edition, ratings, scratch, seeds[row], budget)


@entry
def winning_chances(
    observations: Bytes, masks: Bytes, packed: Bytes, actions: Array, deals: int, chances: Array
) -> None:
    """Add each row's chance of winning after its legal action, over the same few redeals."""
    edition, root, state = opened(packed, PackedEdition), blank(State), blank(State)
    ratings, scratch = blank(Ratings), blank(Ratings)
    for row in range(len(actions)):
        if read_with_mask(observations[row], masks[row], edition, root):
            rate(root, edition, ratings)
            for seed in range(deals):
                won = simulate(root, edition, ratings, scratch, actions[row], seed, state)
                chances[row] += won / deals


@kernel
def simulate(
    root: State,
    edition: PackedEdition,
    ratings: Ratings,
    scratch: Ratings,
    action: int,
    seed: int,
    state: State,
) -> float:
    """The mover's prospects after the action and the rest of the round, in one redeal."""
    copy_record(root, state)
    redeal(state, edition, root.seat, seed)
    follow(state, edition, ratings, action)
    play_out(state, edition, scratch)
    return prospects(state, root.seat)


@kernel
def search(
    root: State, edition: PackedEdition, ratings: Ratings, scratch: Ratings, seed: int, budget: int
) -> int:
    """Successive halving: each stage has an equal share of the budget, and drops the worse half."""
    race, state = blank(Race), blank(State)
    enter(root, ratings, race)
    race.seed = seed
    stages = 1 + (race.size > 2) + (race.size > 4)
    while race.size > 1:
        for _ in range(max(1, budget // stages // race.size)):
            race.seed, race.deals = next_seed(race.seed), race.deals + 1
            for place in range(race.size):
                action = race.actions[place]
                race.wins[place] += simulate(
                    root, edition, ratings, scratch, action, race.seed, state
                )
        rank(race, ratings)
        race.size = (race.size + 1) // 2
    return race.actions[0]


@kernel
def enter(root: State, ratings: Ratings, race: Race) -> None:
    rest = blank(State).legal
    for word in range(ACTION_WORDS):
        rest[word] = root.legal[word]
    least = ratings.worth[best_action(rest, ratings)] - MARGIN
    for _ in range(min(CANDIDATES, root.choices)):
        action = best_action(rest, ratings)
        if ratings.worth[action] >= least:
            remove(action, rest)
            race.actions[race.size] = action
            race.size += 1


@kernel
def rank(race: Race, ratings: Ratings) -> None:
    """Sort by the rollouts, with the heuristic's rating as a prior against their noise."""
    for stop in range(race.size - 1, 0, -1):
        for place in range(stop):
            one, other = race.actions[place], race.actions[place + 1]
            ahead = (race.wins[place + 1] - race.wins[place]) / race.deals
            if ahead > TRUST * (ratings.worth[one] - ratings.worth[other]):
                race.actions[place], race.actions[place + 1] = other, one
                race.wins[place], race.wins[place + 1] = race.wins[place + 1], race.wins[place]


@kernel
def follow(state: State, edition: PackedEdition, ratings: Ratings, action: int) -> None:
    """Take an action, and pick the cards that it was rated with."""
    take_action(state, edition, action)
    for card in each(ratings.cards[action]):
        take_action(state, edition, card)


@kernel
def play_out(state: State, edition: PackedEdition, ratings: Ratings) -> None:
    """The heuristic plays every seat to the round's end, each from what that seat may know."""
    while state.question < Question.DEAL and state.actions < LONGEST_ROUND:
        if state.choices == 1:
            take_action(state, edition, first_action(state.legal))
        else:
            follow(state, edition, ratings, rate(state, edition, ratings))


@kernel
def prospects(state: State, seat: int) -> float:
    """The seat's chance of winning the game."""
    if state.winner != NONE:
        return 1.0 if state.winner == seat else 0.0
    total = 0.0
    for other in range(state.players):
        total += exp(SHARPNESS * (state.scores[other] - state.scores[seat]))
    return 1 / total
