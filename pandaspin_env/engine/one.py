"""What Python calls for one game. `game` and `edition` are the bytes of a State and a Table."""

from .actions import is_legal, mark_actions
from .cards import NONE
from .chance import next_seed
from .compiler import entry, kernel
from .edition import Table
from .imagine import redeal
from .layout import Array, Bytes
from .observation import Observation, Position
from .observe import is_to_move, observe, show_secrets
from .primitives import opened
from .rewards import reward_points, reward_win
from .rounds import deal, set_up, shuffle_round
from .state import Question, Settings, State
from .turns import decide

# What `advance` reports in place of the seat to move.
ILLEGAL, ROUND_OVER, GAME_OVER = -1, -2, -3


@entry
def begin_game(game: Bytes, edition: Bytes, settings: Bytes, seed: int) -> None:
    set_up(opened(game, State), opened(edition, Table), opened(settings, Settings), seed)


@entry
def begin_round(game: Bytes, edition: Bytes, stacked: bool) -> None:
    """Deal. A stacked round's mandate and deck are already in place."""
    state = opened(game, State)
    if not stacked:
        shuffle_round(state)
    deal(state, opened(edition, Table))


@entry
def advance(game: Bytes, edition: Bytes, action: int, forced_too: bool) -> int:
    """Take an action, or NONE after a deal, and report the seat to move."""
    return try_action(opened(game, State), opened(edition, Table), action, forced_too)


@entry
def advance_and_look(
    game: Bytes, edition: Bytes, action: int, observation: Bytes, mask: Bytes
) -> int:
    """`advance` to a decision, then `look` for its seat. The call costs more than either."""
    state, table = opened(game, State), opened(edition, Table)
    seat = try_action(state, table, action, True)
    if seat >= 0:
        observe(state, table, seat, opened(observation, Observation))
        mark_actions(state.legal, mask)
    return seat


@kernel
def try_action(state: State, table: Table, action: int, forced_too: bool) -> int:
    if action != NONE and not is_legal(action, state.legal):
        return ILLEGAL
    decide(state, table, action, forced_too)
    if state.question >= Question.DEAL:
        return ROUND_OVER if state.question == Question.DEAL else GAME_OVER
    return state.seat


@entry
def look(game: Bytes, edition: Bytes, seat: int, observation: Bytes, mask: Bytes) -> None:
    """Fill in a zeroed observation and mask."""
    state = opened(game, State)
    observe(state, opened(edition, Table), seat, opened(observation, Observation))
    if is_to_move(state, seat):
        mark_actions(state.legal, mask)


@entry
def add_secrets(game: Bytes, position: Bytes) -> None:
    show_secrets(opened(game, State), opened(position, Position))


@entry
def redeal_unknown(game: Bytes, edition: Bytes, seat: int, seed: int) -> None:
    redeal(opened(game, State), opened(edition, Table), seat, seed)


@entry
def pay_rewards(game: Bytes, points: bool, before: Array, rewards: Array) -> None:
    """Fill in the rewards since the scores were `before`, and bring those up to date."""
    state = opened(game, State)
    if points:
        reward_points(state, before, rewards)
    else:
        reward_win(state, rewards)
    for seat in range(state.players):
        before[seat] = state.scores[seat]


@entry
def seed_after(seed: int) -> int:
    return next_seed(seed)
