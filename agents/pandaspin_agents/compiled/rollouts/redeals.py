"""Games that agree with one observation, and playing them on side by side."""

from pandaspin_env.engine.encoding.determinize import redeal
from pandaspin_env.engine.encoding.observation import POSITION_SIZE, Observation, Position
from pandaspin_env.engine.encoding.observe import observe, show_secrets
from pandaspin_env.engine.encoding.reading import read_with_mask
from pandaspin_env.engine.encoding.rewards import reward_win
from pandaspin_env.engine.jit.compiler import entry, kernel
from pandaspin_env.engine.jit.primitives import blank, copy_record, opened, signed, wipe
from pandaspin_env.engine.rules.actions import mark_actions
from pandaspin_env.engine.rules.cards import NONE
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.state import Question, State
from pandaspin_env.engine.rules.turns import answer, play_on
from pandaspin_env.typing import Array, Bytes


def new_games(count: int) -> Bytes:
    return State.zeros(count)


def steps_to_observer(games: Bytes) -> Array:
    """In each game, how far clockwise from the seat to move the observer sits."""
    states = games.view(State.dtype)[:, 0]
    return -states["seat"] % states["players"]


@entry
def redeal_all(observation: Bytes, mask: Bytes, packed: Bytes, seeds: Array, games: Bytes) -> bool:
    """Fill in a game for each seed, if the observation can be read."""
    edition, root = opened(packed, PackedEdition), blank(State)
    if not read_with_mask(observation, mask, edition, root):
        return False
    for row in range(len(seeds)):
        copy_record(root, opened(games[row], State))
        redeal(opened(games[row], State), edition, root.seat, seeds[row])
    return True


@entry
def play_all(
    games: Bytes, packed: Bytes, actions: Array, positions: Bytes, masks: Bytes, rewards: Array
) -> None:
    """Take a legal action, or NONE, in each game that is not over, and show where it leads."""
    edition = opened(packed, PackedEdition)
    for row in range(len(games)):
        state = opened(games[row], State)
        if state.question != Question.OVER:
            play_on(state, edition, actions[row])
            show_position(state, edition, positions[row], rewards[row])
            mark_actions(state.legal, masks[row])


@entry
def play_moves(
    games: Bytes, packed: Bytes, moves: Array, going: Array, positions: Bytes, rewards: Array
) -> None:
    """Make a legal move, a row of `Moves.actions`, in each game that is going on.

    A game stops going when its round ends.
    """
    edition, move = opened(packed, PackedEdition), 0
    for row in range(len(games)):
        if going[row]:
            state = opened(games[row], State)
            rounds = state.rounds
            make_move(state, edition, moves[move])
            going[row] = state.rounds == rounds and state.question != Question.OVER
            show_position(state, edition, positions[row], rewards[row])
            move += 1


@kernel
def make_move(state: State, edition: PackedEdition, actions: Array) -> None:
    last = 0
    while last + 1 < len(actions) and actions[last + 1] != NONE:
        answer(state, edition, signed(actions[last]))
        last += 1
    play_on(state, edition, signed(actions[last]))


@kernel
def show_position(state: State, edition: PackedEdition, position: Bytes, rewards: Array) -> None:
    reward_win(state.winner, state.players, rewards)
    wipe(position, POSITION_SIZE)
    observe(state, edition, state.seat, opened(position, Observation))
    show_secrets(state, edition, opened(position, Position))
