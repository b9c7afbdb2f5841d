"""Games that agree with one observation, and playing them on side by side."""

from pandaspin_env.engine.actions import mark_actions
from pandaspin_env.engine.compiler import entry
from pandaspin_env.engine.edition import Table
from pandaspin_env.engine.imagine import redeal
from pandaspin_env.engine.layout import Array, Bytes
from pandaspin_env.engine.observation import POSITION_SIZE, Observation, Position
from pandaspin_env.engine.observe import observe, show_secrets
from pandaspin_env.engine.primitives import blank, copy_record, opened, wipe
from pandaspin_env.engine.rewards import reward_win
from pandaspin_env.engine.state import Question, State
from pandaspin_env.engine.turns import play_on

from .reading import read


@entry
def redeal_all(observation: Bytes, mask: Bytes, edition: Bytes, seeds: Array, games: Bytes) -> bool:
    """Fill in a game for each seed, if the observation can be read."""
    table, root = opened(edition, Table), blank(State)
    if not read(observation, mask, table, root):
        return False
    for row in range(len(seeds)):
        copy_record(root, opened(games[row], State))
        redeal(opened(games[row], State), table, root.seat, seeds[row])
    return True


@entry
def play_all(
    games: Bytes, edition: Bytes, actions: Array, positions: Bytes, masks: Bytes, rewards: Array
) -> None:
    """Take a legal action, or NONE, in each game that is not over, and show where it leads."""
    table = opened(edition, Table)
    for row in range(len(games)):
        state = opened(games[row], State)
        if state.question != Question.OVER:
            play_on(state, table, actions[row])
            reward_win(state, rewards[row])
            wipe(positions[row], POSITION_SIZE)
            observe(state, table, state.seat, opened(positions[row], Observation))
            show_secrets(state, opened(positions[row], Position))
            mark_actions(state.legal, masks[row])
