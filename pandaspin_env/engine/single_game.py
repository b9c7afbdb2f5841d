"""What Python calls for one game. `game` is a State's bytes, and `packed` an edition's."""

from ..typing import Array, Bytes
from .encoding.determinize import redeal
from .encoding.history import note_action, note_deal
from .encoding.observation import Observation, Position
from .encoding.observe import is_to_move, observe, show_secrets
from .encoding.rewards import reward_points
from .jit.chance import next_seed
from .jit.compiler import kernel, quick_entry
from .jit.primitives import opened
from .rules.actions import is_legal, mark_actions
from .rules.cards import NONE
from .rules.edition import PackedEdition
from .rules.rounds import deal, set_up, shuffle_round
from .rules.state import Question, Settings, State
from .rules.turns import decide

# What `advance` reports in place of the seat to move.
ILLEGAL, ROUND_OVER, GAME_OVER = -1, -2, -3


@quick_entry
def begin_game(game: Bytes, packed: Bytes, settings: Bytes, seed: int) -> None:
    set_up(opened(game, State), opened(packed, PackedEdition), opened(settings, Settings), seed)


@quick_entry
def begin_round(game: Bytes, packed: Bytes, stacked: bool) -> None:
    """Deal. A stacked round's mandate and deck are already in place."""
    state, edition = opened(game, State), opened(packed, PackedEdition)
    if not stacked:
        shuffle_round(state, edition)
    deal(state, edition)


@quick_entry
def advance(game: Bytes, packed: Bytes, action: int, forced_too: bool) -> int:
    """Take an action, or NONE after a deal, and report the seat to move."""
    return try_action(opened(game, State), opened(packed, PackedEdition), action, forced_too)


@quick_entry
def advance_and_look(
    game: Bytes, packed: Bytes, action: int, forced_too: bool, observation: Bytes, mask: Bytes
) -> int:
    """`advance`, then `look` for its seat. The call costs more than either."""
    state, edition = opened(game, State), opened(packed, PackedEdition)
    seat = try_action(state, edition, action, forced_too)
    if seat >= 0:
        observe(state, edition, seat, opened(observation, Observation))
        mark_actions(state.legal, mask)
    return seat


@kernel
def try_action(state: State, edition: PackedEdition, action: int, forced_too: bool) -> int:
    if action != NONE and not is_legal(action, state.legal):
        return ILLEGAL
    decide(state, edition, action, forced_too)
    if state.question >= Question.DEAL:
        return ROUND_OVER if state.question == Question.DEAL else GAME_OVER
    return state.seat


@quick_entry
def look(game: Bytes, packed: Bytes, seat: int, observation: Bytes, mask: Bytes) -> None:
    """Fill in a zeroed observation and mask."""
    state = opened(game, State)
    observe(state, opened(packed, PackedEdition), seat, opened(observation, Observation))
    if is_to_move(state, seat):
        mark_actions(state.legal, mask)


@quick_entry
def add_secrets(game: Bytes, packed: Bytes, position: Bytes) -> None:
    show_secrets(opened(game, State), opened(packed, PackedEdition), opened(position, Position))


@quick_entry
def redeal_unknown(game: Bytes, packed: Bytes, seat: int, seed: int) -> None:
    redeal(opened(game, State), opened(packed, PackedEdition), seat, seed)


@quick_entry
def pay_points(scores: Array, before: Array, rewards: Array) -> None:
    reward_points(scores, before, len(scores), rewards)


@quick_entry
def remember(before: Bytes, after: Bytes, action: int, events: Bytes, totals: Array) -> None:
    """Add an action to the seats' histories. With NONE, begin them with the deal in `after`."""
    if action == NONE:
        note_deal(opened(after, State), events, totals)
    else:
        note_action(opened(before, State), opened(after, State), action, events, totals)


@quick_entry
def seed_after(seed: int) -> int:
    return next_seed(seed)
