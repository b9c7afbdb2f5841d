"""The rewards of the environments."""

from pandaspin_env.typing import Array

from ..jit.compiler import kernel
from ..rules.cards import NONE
from ..rules.state import State


@kernel
def reward_win(state: State, rewards: Array) -> None:
    """The winner gets 1 and the others share -1."""
    for seat in range(state.players):
        rewards[seat] = 0.0 if state.winner == NONE else -1 / (state.players - 1)
    if state.winner != NONE:
        rewards[state.winner] = 1.0


@kernel
def reward_points(state: State, before: Array, rewards: Array) -> None:
    """Each seat's change in score, less the mean change."""
    total = 0
    for seat in range(state.players):
        total += state.scores[seat] - before[seat]
    for seat in range(state.players):
        rewards[seat] = state.scores[seat] - before[seat] - total / state.players


@kernel
def reward_forfeit(state: State, rewards: Array) -> None:
    """As in PettingZoo's classic games, an illegal action costs its seat 1 and pays nobody."""
    for seat in range(state.players):
        rewards[seat] = -1.0 if seat == state.seat else 0.0
