"""The variant: heralds played as symbols.

The player is asked about each herald in the hand in turn, and then, if some are water, for the bet.
Nothing leaves the hand until the last answer.
"""

from ..jit.compiler import kernel
from ..jit.primitives import each
from ..jit.sets import add, among, count, first, is_empty, remove
from .actions import FIRST_SYMBOL, HERALDS, SKIP, allow_bets
from .bets import ALL_TOPS, KIND, LENGTH, SIZE, Kind
from .betting import beating_tops
from .cards import AFTER, NONE, SUIT_OF, SUITS, Symbol
from .payment import stretch_tops
from .state import Question, State, discard, heralds
from .tricks import lay_bet


@kernel
def allow_heralds(state: State) -> None:
    facing = state.standing != NONE and not state.has_bet[state.seat]
    if state.variant and facing and not is_empty(heralds(state, state.hands[state.seat])):
        add(HERALDS, state.legal)


@kernel
def begin_heralds(state: State) -> None:
    state.herald = first(heralds(state, state.hands[state.seat]))
    state.question = Question.ROLE


@kernel
def later_heralds(state: State) -> tuple[int, int]:
    return among(heralds(state, state.hands[state.seat]), AFTER[state.herald])


@kernel
def water_heralds(state: State) -> int:
    total = 0
    for suit in range(SUITS):
        total += int(state.roles[suit] == 1 + Symbol.WATER)
    return total


@kernel
def water_tops(state: State) -> int:
    """The tops at which a bet of water alone beats the standing one."""
    if KIND[state.standing] == Kind.BOMB:
        return 0
    return beating_tops(state) & stretch_tops(ALL_TOPS, LENGTH[state.standing])


@kernel
def allow_roles(state: State) -> None:
    """Water must end at none or at the standing bet's size, and some herald must be played."""
    later, water = count(later_heralds(state)), water_heralds(state)
    missing = SIZE[state.standing] - water
    if 0 < missing <= later + 1 and water_tops(state):
        add(FIRST_SYMBOL + Symbol.WATER, state.legal)
    if water == 0 or missing <= later:
        add(FIRST_SYMBOL + Symbol.BAMBOO, state.legal)
        add(FIRST_SYMBOL + Symbol.PANDA, state.legal)
        add(FIRST_SYMBOL + Symbol.FIRE, state.legal)
        if later > 0 or not is_empty(state.picked):
            add(SKIP, state.legal)


@kernel
def allow_water_bets(state: State) -> None:
    allow_bets(state.standing, water_tops(state), state.legal)


@kernel
def choose_role(state: State, action: int) -> None:
    if action != SKIP:
        add(state.herald, state.picked)
        state.roles[SUIT_OF[state.herald]] = 1 + action - FIRST_SYMBOL
    state.herald = first(later_heralds(state))
    if state.herald != NONE:
        state.question = Question.ROLE
    elif water_heralds(state) > 0:
        state.question = Question.DECLARE
    else:
        spend_heralds(state)
        state.passing = True


@kernel
def declare_water(state: State, bet: int) -> None:
    spend_heralds(state)
    state.declared = bet
    lay_bet(state)


@kernel
def spend_heralds(state: State) -> None:
    """Discard the picked heralds that are not water, for their symbols."""
    for card in each(state.picked):
        symbol = state.roles[SUIT_OF[card]] - 1
        if symbol != Symbol.WATER:
            remove(card, state.picked)
            discard(state, card)
            state.bamboo += symbol == Symbol.BAMBOO
            state.pandas += symbol == Symbol.PANDA
            state.fires += symbol == Symbol.FIRE
