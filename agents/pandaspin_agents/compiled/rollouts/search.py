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

from ..heuristic.choice import best_action, rate
from ..heuristic.turn_ratings import Ratings

CANDIDATES = 6
MARGIN = 1.0  # an action rated this far below the best is not tried
PRIOR_WEIGHT = 0.06  # the chance of winning that a unit of the heuristic's rating stands for
SHARPNESS = 0.3  # of the chance of winning, in the scores at a round's end
LONGEST_ROUND = 2000  # actions. Only an edition that lets a round go on for ever meets it.


class Candidates(Record):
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
    """The mover's chance of winning after the action and the rest of the round, in one redeal."""
    copy_record(root, state)
    redeal(state, edition, root.seat, seed)
    follow(state, edition, ratings, action)
    play_out(state, edition, scratch)
    return win_chance(state, root.seat)


@kernel
def search(
    root: State, edition: PackedEdition, ratings: Ratings, scratch: Ratings, seed: int, budget: int
) -> int:
    """Successive halving: each stage has an equal share of the budget, and drops the worse half."""
    candidates, state = blank(Candidates), blank(State)
    shortlist(root, ratings, candidates)
    candidates.seed = seed
    stages = 1 + (candidates.size > 2) + (candidates.size > 4)
    while candidates.size > 1:
        for _ in range(max(1, budget // stages // candidates.size)):
            candidates.seed, candidates.deals = next_seed(candidates.seed), candidates.deals + 1
            for place in range(candidates.size):
                action = candidates.actions[place]
                candidates.wins[place] += simulate(
                    root, edition, ratings, scratch, action, candidates.seed, state
                )
        rank(candidates, ratings)
        candidates.size = (candidates.size + 1) // 2
    return candidates.actions[0]


@kernel
def shortlist(root: State, ratings: Ratings, candidates: Candidates) -> None:
    rest = blank(State).legal
    for word in range(ACTION_WORDS):
        rest[word] = root.legal[word]
    least = ratings.utility[best_action(rest, ratings)] - MARGIN
    for _ in range(min(CANDIDATES, root.choices)):
        action = best_action(rest, ratings)
        if ratings.utility[action] >= least:
            remove(action, rest)
            candidates.actions[candidates.size] = action
            candidates.size += 1


@kernel
def rank(candidates: Candidates, ratings: Ratings) -> None:
    """Sort by the rollouts, with the heuristic's rating as a prior against their noise."""
    for stop in range(candidates.size - 1, 0, -1):
        for place in range(stop):
            one, other = candidates.actions[place], candidates.actions[place + 1]
            ahead = (candidates.wins[place + 1] - candidates.wins[place]) / candidates.deals
            if ahead > PRIOR_WEIGHT * (ratings.utility[one] - ratings.utility[other]):
                candidates.actions[place], candidates.actions[place + 1] = other, one
                candidates.wins[place], candidates.wins[place + 1] = (
                    candidates.wins[place + 1],
                    candidates.wins[place],
                )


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
def win_chance(state: State, seat: int) -> float:
    """The seat's chance of winning the game."""
    if state.winner != NONE:
        return 1.0 if state.winner == seat else 0.0
    total = 0.0
    for other in range(state.players):
        total += exp(SHARPNESS * (state.scores[other] - state.scores[seat]))
    return 1 / total
