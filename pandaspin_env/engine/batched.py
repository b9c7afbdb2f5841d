"""What Python calls for a batch of games. Each call covers some rows, so threads can share one."""

import numpy as np

from ..typing import Array, Bytes
from .encoding.history import copy_histories, play_on_noted, show_history
from .encoding.observation import OBSERVATION_SIZE, Observation, Position
from .encoding.observe import is_to_move, observe, show_secrets
from .encoding.rewards import reward_forfeit, reward_points, reward_win
from .jit.chance import below, next_seed, scramble
from .jit.compiler import entry, kernel
from .jit.layout import Record, array
from .jit.primitives import copy_record, opened, prefetch, wipe
from .rules.actions import (
    ACTION_WORDS,
    ACTIONS,
    MAX_PLAYERS,
    count_actions,
    is_legal,
    mark_actions,
    nth_action,
)
from .rules.cards import NONE
from .rules.edition import PackedEdition
from .rules.rounds import set_up
from .rules.state import Question, Settings, State
from .rules.turns import answer, play_on

# Orders that stand in place of an action.
WAIT, RESTART = -2, -3
LIVE, FINISHED = 0, 1
SAMPLER_SALT = 0x5A5A5A5A5A5A5A5A


class Plan(Settings):
    """The settings of every episode in a batch."""

    points: int  # the reward is "points", not "win"
    max_cycles: int


class Slot(State):
    """A game, with what its place in the batch adds."""

    seed: int
    cycles: int


SLOT_SIZE = Slot.nbytes


class Menu(Record):
    """A copy of a game's legal actions, in one cache line.

    One thread checks and samples for the whole batch, and reading the games would hold it up.
    """

    legal: Array = array(ACTION_WORDS)
    sampler: Array = array(1, dtype=np.uint64)  # not the game's stream, so it changes no deal


class Outcome(Record):
    """What a step did to one game."""

    rewards: Array = array(MAX_PLAYERS, dtype=np.float32)
    scores: Array = array(MAX_PLAYERS, dtype=np.int32)
    seat: int
    winner: int
    terminated: bool = array(dtype=np.bool_)
    truncated: bool = array(dtype=np.bool_)
    round_over: bool = array(dtype=np.bool_)


@entry
def step_games(
    start: int,
    stop: int,
    games: Bytes,
    menus: Bytes,
    finished: Bytes,
    packed: Bytes,
    plan_data: Bytes,
    actions: Array,
    outcomes: Bytes,
    observations: Bytes,
    masks: Bytes,
    events: Bytes,
    totals: Array,
    histories: Bytes,
) -> None:
    """Step each game. One that ends is copied to `finished`, and the next begins.

    A row of `actions` is an order, one action, or those of a legal move followed by NONE.
    `events` and `totals` hold each game's histories, of the game in play and of the finished one.
    """
    edition, plan = opened(packed, PackedEdition), opened(plan_data, Plan)
    for row in range(start, stop):
        if row + 1 < stop and actions[row + 1, 0] != WAIT:  # saves a quarter in a large batch
            prefetch(games[row + 1], SLOT_SIZE)
            prefetch(observations[row + 1], OBSERVATION_SIZE)
            prefetch(masks[row + 1], ACTIONS)
        menu = opened(menus[row], Menu)
        slot, outcome = opened(games[row], Slot), opened(outcomes[row], Outcome)
        state, order = opened(games[row], State), actions[row, 0]
        rings, counts = events[LIVE, row], totals[LIVE, row]
        outcome.terminated = outcome.truncated = outcome.round_over = False
        if order >= 0:
            step(slot, state, edition, plan, actions[row], outcome, rings, counts)
        if outcome.terminated or outcome.truncated:
            copy_record(state, opened(finished[row], State))
            copy_histories(rings, counts, events[FINISHED, row], totals[FINISHED, row])
            slot.seed = next_seed(slot.seed)
        if outcome.terminated or outcome.truncated or order == RESTART:
            menu.sampler[0] = scramble(slot.seed ^ SAMPLER_SALT)
            restart(slot, state, edition, opened(plan_data, Settings), rings, counts)
        if order < 0:
            report(state, outcome)
            for seat in range(state.players):
                outcome.rewards[seat] = 0.0
        if order != WAIT:
            outcome.seat = state.seat
            wipe(observations[row], OBSERVATION_SIZE)
            observe(state, edition, state.seat, opened(observations[row], Observation))
            mark_actions(state.legal, masks[row])
            for word in range(ACTION_WORDS):
                menu.legal[word] = state.legal[word]
            if rings.shape[1] > 0:
                show_history(rings[state.seat], counts[state.seat], histories[row])


@kernel
def step(
    slot: Slot,
    state: State,
    edition: PackedEdition,
    plan: Plan,
    actions: Array,
    outcome: Outcome,
    events: Bytes,
    totals: Array,
) -> None:
    report(state, outcome)
    if not is_legal(actions[0], state.legal):
        reward_forfeit(state.seat, state.players, outcome.rewards)
        outcome.terminated = True
        return
    rounds, last = state.rounds, 0
    while last + 1 < len(actions) and actions[last + 1] != NONE:
        answer(state, edition, actions[last])  # the next action is known, so none are listed
        state.actions += 1
        last += 1
    play(state, edition, actions[last], events, totals)
    if plan.points:
        reward_points(state.scores, outcome.scores, state.players, outcome.rewards)
    else:
        reward_win(state.winner, state.players, outcome.rewards)
    report(state, outcome)
    slot.cycles += 1
    outcome.terminated = state.question == Question.OVER
    outcome.truncated = slot.cycles == plan.max_cycles and not outcome.terminated
    outcome.round_over = outcome.terminated or state.rounds > rounds


@kernel
def play(state: State, edition: PackedEdition, action: int, events: Bytes, totals: Array) -> None:
    if events.shape[1] > 0:
        play_on_noted(state, edition, action, events, totals)
    else:
        play_on(state, edition, action)


@kernel
def report(state: State, outcome: Outcome) -> None:
    outcome.winner = state.winner
    for seat in range(MAX_PLAYERS):
        outcome.scores[seat] = state.scores[seat]


@kernel
def restart(
    slot: Slot,
    state: State,
    edition: PackedEdition,
    settings: Settings,
    events: Bytes,
    totals: Array,
) -> None:
    slot.cycles = 0
    while True:
        set_up(state, edition, settings, slot.seed)
        play(state, edition, NONE, events, totals)
        if state.question != Question.OVER:
            return
        slot.seed = next_seed(slot.seed)  # with tiny hands, a game may hold no decision


@entry
def first_illegal(menus: Bytes, actions: Array, strict: bool, moving: Array) -> int:
    """The first moving game whose action is out of range or, if `strict`, illegal; or NONE."""
    for row in range(len(menus)):
        if moving[row]:
            if not 0 <= actions[row] < ACTIONS:
                return row
            if strict and not is_legal(actions[row], opened(menus[row], Menu).legal):
                return row
    return NONE


@entry
def sample_actions(menus: Bytes, actions: Array) -> None:
    for row in range(len(menus)):
        menu = opened(menus[row], Menu)
        actions[row] = nth_action(menu.legal, below(menu.sampler, count_actions(menu.legal)))


@entry
def look_at_games(
    games: Bytes, packed: Bytes, rows: Array, seats: Array, observations: Bytes, masks: Bytes
) -> None:
    """Fill in a zeroed observation and mask for each of the rows, as its seat sees it."""
    for index in range(len(rows)):
        state, seat = opened(games[rows[index]], State), seats[index]
        observe(
            state, opened(packed, PackedEdition), seat, opened(observations[index], Observation)
        )
        if is_to_move(state, seat):
            mark_actions(state.legal, masks[index])


@entry
def look_at_histories(
    events: Bytes, totals: Array, rows: Array, seats: Array, histories: Bytes
) -> None:
    for index in range(len(rows)):
        row, seat = rows[index], seats[index]
        show_history(events[row, seat], totals[row, seat], histories[index])


@entry
def add_secrets(games: Bytes, packed: Bytes, positions: Bytes) -> None:
    edition = opened(packed, PackedEdition)
    for row in range(len(games)):
        show_secrets(opened(games[row], State), edition, opened(positions[row], Position))


@entry
def next_seeds(games: Bytes, chosen: Array) -> None:
    for row in range(len(games)):
        if chosen[row]:
            slot = opened(games[row], Slot)
            slot.seed = next_seed(slot.seed)
