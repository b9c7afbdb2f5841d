"""The mandate: the two ways to activate it, and the twelve abilities.

`match` and `extend` act earlier, on which bets are legal: see `betting`.
"""

from ..jit.compiler import kernel
from ..jit.sets import add, add_all, among, has, is_empty, remove, remove_all
from .actions import ACTIVATE, FIRST_TARGET, OFFER, SKIP, TAKE_HIDDEN, allow_cards
from .cards import NONE, Ability
from .state import Question, State, clockwise, draw, heralds, hidden
from .symbols import spin
from .tricks import pass_turn


@kernel
def allow_activations(state: State) -> None:
    may_activate = not is_empty(heralds(state, state.picked))
    may_offer = not is_empty(heralds(state, state.hands[state.seat]))
    if may_activate:
        add(ACTIVATE, state.legal)
    if may_offer:
        add(OFFER, state.legal)
    if (may_activate or may_offer) and not state.needs_ability:
        add(SKIP, state.legal)


@kernel
def offer(state: State) -> None:
    draw(state, state.seat, 1)
    state.question = Question.OFFER


@kernel
def activate(state: State) -> None:
    """Resolve the ability, or raise its question."""
    ability = state.ability
    if ability == Ability.DISCARD:
        state.question = Question.DISCARD
    elif ability == Ability.RECOVER:
        state.question = Question.RECOVER
    elif ability == Ability.FORBID:
        forbid(state)
    elif ability == Ability.GRAZE:
        graze(state)
    elif ability == Ability.BURY:
        bury(state)
    elif ability == Ability.INVERT:
        invert(state)
    elif has_target(ability):
        state.question = Question.TARGET
    elif ability != Ability.MATCH and ability != Ability.EXTEND:
        raise NotImplementedError("the ability has no rule in `activate`")


@kernel
def has_target(ability: int) -> bool:
    return (
        ability == Ability.SCARE
        or ability == Ability.BURDEN
        or ability == Ability.REVEAL
        or ability == Ability.SWAP
    )


@kernel
def allow_targets(state: State) -> None:
    """`burden` asks for its target even when the pile is empty."""
    for steps in range(1, state.players):
        opponent = clockwise(state, state.seat, steps)
        if state.ability == Ability.SCARE:
            possible = state.in_trick[opponent] != 0
        else:
            possible = not is_empty(state.hands[opponent])
        if possible:
            add(FIRST_TARGET + steps - 1, state.legal)


@kernel
def aim(state: State, opponent: int) -> None:
    """Resolve an ability that has a target."""
    if state.ability == Ability.SCARE:
        scare(state, opponent)
    elif state.ability == Ability.BURDEN:
        burden(state, opponent)
    elif state.ability == Ability.REVEAL:
        reveal(state, opponent)
    elif state.ability == Ability.SWAP:
        state.target = opponent
        state.question = Question.TAKE
    else:
        raise NotImplementedError("the ability has no rule in `aim`")


@kernel
def scare(state: State, opponent: int) -> None:
    pass_turn(state, opponent)


@kernel
def burden(state: State, opponent: int) -> None:
    draw(state, opponent, 1)


@kernel
def forbid(state: State) -> None:
    state.forbidden = True


@kernel
def recover(state: State, card: int) -> None:
    remove(card, state.discards)
    add(card, state.hands[state.seat])
    spin(state, card)


@kernel
def graze(state: State) -> None:
    state.scores[state.seat] += 1


@kernel
def allow_takes(state: State) -> None:
    allow_cards(among(state.hands[state.target], state.public), state.legal)
    if not is_empty(hidden(state, state.target)):
        add(TAKE_HIDDEN, state.legal)


@kernel
def blind_card(state: State) -> int:
    """The target's hidden card that came earliest in the deck."""
    cards = hidden(state, state.target)
    for index in range(state.drawn):
        card = int(state.deck[index])
        if has(cards, card):
            return card
    return NONE


@kernel
def swap(state: State, card: int, giver: int, taker: int) -> None:
    """One half of a swap."""
    remove(card, state.hands[giver])
    add(card, state.hands[taker])
    add(card, state.public)


@kernel
def reveal(state: State, opponent: int) -> None:
    add_all(state.hands[opponent], state.public)


@kernel
def bury(state: State) -> None:
    remove_all(state.picked, state.laid[state.seat])
    add_all(state.picked, state.discards)


@kernel
def invert(state: State) -> None:
    state.inverted = True
