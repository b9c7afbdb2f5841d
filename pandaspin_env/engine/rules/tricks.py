"""A trick: betting, passing, element cards, and who moves next."""

from ..jit.compiler import kernel
from ..jit.sets import add_all, clear, move_all, overlaps, remove_all
from .cards import NONE, SUITS
from .edition import PackedEdition
from .state import Question, State, clockwise, discard, draw


@kernel
def begin_trick(state: State, leader: int) -> None:
    state.standing = state.maker = NONE
    state.forbidden = state.inverted = False
    for seat in range(state.players):
        state.in_trick[seat] = not state.shown_out[seat]
        state.has_bet[seat] = False
    begin_turn(state, leader)


@kernel
def begin_turn(state: State, seat: int) -> None:
    state.seat = seat
    state.question = Question.TURN
    state.declared = state.herald = state.target = NONE
    state.needs_ability = state.passing = False
    clear(state.picked)
    for suit in range(SUITS):
        state.roles[suit] = 0


@kernel
def lay_bet(state: State) -> None:
    """Lay the picked cards. The declared bet now stands."""
    remove_all(state.picked, state.hands[state.seat])
    add_all(state.picked, state.laid[state.seat])
    add_all(state.picked, state.public)
    state.standing = state.declared
    state.declared = NONE
    state.maker = state.seat
    state.has_bet[state.seat] = True


@kernel
def pass_turn(state: State, seat: int) -> None:
    """Leave the trick. Laid cards come back spun, unless one of them is already blue."""
    laid = state.laid[seat]
    if overlaps(laid, state.blue):
        move_all(laid, state.discards)
    else:
        add_all(laid, state.blue)
        move_all(laid, state.hands[seat])
    state.in_trick[seat] = False


@kernel
def play_element(state: State, edition: PackedEdition, card: int) -> None:
    discard(state, card)
    draw(state, state.seat, edition.element_draw)
    state.maker = state.seat
    for steps in range(1, state.players):
        opponent = clockwise(state, state.seat, steps)
        if state.in_trick[opponent]:
            pass_turn(state, opponent)


@kernel
def next_in_trick(state: State) -> int:
    """Who moves after this turn, or NONE if only the maker of the standing bet is left."""
    for steps in range(1, state.players):
        seat = clockwise(state, state.seat, steps)
        if state.in_trick[seat] and seat != state.maker:
            return seat
    return NONE
