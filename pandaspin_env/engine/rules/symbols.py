"""Bamboo, panda and fire."""

from ..jit.compiler import kernel
from ..jit.primitives import each
from ..jit.sets import Cards, add, among, is_empty
from .actions import FIRST_TARGET, SKIP, allow_cards
from .cards import Tile
from .edition import PackedEdition
from .state import Question, State, clockwise


@kernel
def gather_symbols(state: State, edition: PackedEdition) -> None:
    """Count the symbols on the cards of the bet just made."""
    for card in each(among(state.picked, state.blue)):
        state.bamboo += edition.bamboo[card]
        state.pandas += edition.pandas[card]
        state.fires += edition.fires[card]


@kernel
def next_symbol(state: State) -> bool:
    """Resolve the bamboo, and raise the question of the next panda or fire, if one is left."""
    state.scores[state.seat] += state.bamboo
    state.bamboo = 0
    if state.pandas:
        state.pandas -= 1
        state.question = Question.STEAL if state.tile == Tile.HUNGRY else Question.SPIN
        return True
    if state.fires:
        state.fires -= 1
        state.question = Question.FIRE
        return True
    return False


@kernel
def allow_optional(state: State, cards: Cards) -> None:
    """Allow one of these cards, or `skip`. With no card, there is no question."""
    if not is_empty(cards):
        allow_cards(cards, state.legal)
        add(SKIP, state.legal)


@kernel
def allow_steals(state: State) -> None:
    for steps in range(1, state.players):
        if state.scores[clockwise(state, state.seat, steps)] > 0:
            add(FIRST_TARGET + steps - 1, state.legal)


@kernel
def steal(state: State, opponent: int) -> None:
    state.scores[opponent] -= 1
    state.scores[state.seat] += 1


@kernel
def spin(state: State, card: int) -> None:
    add(card, state.blue)
    add(card, state.public)
