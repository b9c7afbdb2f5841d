"""From a caller's observation to a position. Kernels check no bounds, so this checks first."""

from pandaspin_env.engine.encoding.determinize import declared_bet, reconstruct, standing_bet, which
from pandaspin_env.engine.encoding.observation import Observation
from pandaspin_env.engine.jit.compiler import kernel
from pandaspin_env.engine.jit.primitives import opened
from pandaspin_env.engine.jit.sets import has
from pandaspin_env.engine.rules.actions import ACTIONS, MAX_PLAYERS
from pandaspin_env.engine.rules.bets import BETS, MAX_LENGTH, MAX_WIDTH
from pandaspin_env.engine.rules.cards import CARDS, NONE, VALUES
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.state import MIN_PLAYERS, Question, State
from pandaspin_env.typing import Bytes


@kernel
def read(observation: Bytes, mask: Bytes, edition: PackedEdition, state: State) -> bool:
    """Reconstruct the position, and say whether it has the mask's legal actions."""
    view = opened(observation, Observation)
    if not (seats_in_range(view) and bets_in_range(view)):
        return False
    reconstruct(view, edition, 0, state)
    differences = 0
    for action in range(ACTIONS):
        differences += has(state.legal, action) != (mask[action] != 0)
    return differences == 0


@kernel
def seats_in_range(view: Observation) -> bool:
    players, fine = 0, True
    for seat in range(MAX_PLAYERS):
        players += view.seated[seat]
        fine &= view.hidden_sizes[seat] >= 0
    for card in range(CARDS):
        fine &= max(abs(int(view.public[card])), abs(int(view.laid[card]))) <= players
    return fine and MIN_PLAYERS <= players <= MAX_PLAYERS and which(view.starter) != NONE


@kernel
def bets_in_range(view: Observation) -> bool:
    length, question = 0, which(view.question)
    for value in range(VALUES):
        length += view.declared_values[value] > 0
        if not 0 <= view.declared_values[value] <= MAX_WIDTH:
            return False
    if not (0 <= view.standing_length <= MAX_LENGTH and 0 <= view.standing_width <= MAX_WIDTH):
        return False
    by_variant = question == Question.ROLE or question == Question.DECLARE
    return (
        question != NONE
        and length <= MAX_LENGTH
        and (0 if by_variant else NONE) <= standing_bet(view) < BETS
        and (0 if question == Question.PAY else NONE) <= declared_bet(view) < BETS
        and (question != Question.ROLE or min(which(view.herald), which(view.mandate)) != NONE)
    )
