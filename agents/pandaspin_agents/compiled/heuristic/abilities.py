"""What the heuristic player expects from activating the mandate."""

from pandaspin_env.engine.jit.compiler import kernel
from pandaspin_env.engine.jit.sets import among, is_empty
from pandaspin_env.engine.rules.bets import TOP
from pandaspin_env.engine.rules.cards import NONE, VALUES, Ability
from pandaspin_env.engine.rules.state import State, pile_size

POINT = 0.75
SHEDDING = 0.72
SCARING = 0.3
BURDENING = 0.42
SWAPPING = 0.68
RECOVERING = 0.22
INVERTING = 0.68
SLIGHT = 0.05


@kernel
def ability_utility(state: State, bet: int, cards_left: int) -> float:
    """Of the ability, after making this bet."""
    ability = state.ability
    if ability == Ability.GRAZE:
        return POINT
    if ability == Ability.DISCARD:
        return SHEDDING * (cards_left > 0)
    if ability == Ability.SCARE:
        return SCARING
    if ability == Ability.BURDEN:
        return BURDENING * (pile_size(state) > 0)
    if ability == Ability.SWAP:
        return SWAPPING * (cards_left > 0)
    if ability == Ability.RECOVER:
        return RECOVERING if cards_left > 2 else -POINT
    if ability == Ability.INVERT:
        return 0.0 if state.inverted else INVERTING * (1 - 2 * TOP[bet] / (VALUES - 1))
    if ability == Ability.BURY:
        # Burying a blue card would keep it from taking the white ones laid before it along.
        return SLIGHT if is_empty(among(state.picked, state.blue)) else -SLIGHT
    if ability == Ability.FORBID or ability == Ability.REVEAL:
        return SLIGHT
    if ability == Ability.MATCH or ability == Ability.EXTEND or ability == NONE:
        return 0.0
    raise NotImplementedError("the ability has no utility in `ability_utility`")
