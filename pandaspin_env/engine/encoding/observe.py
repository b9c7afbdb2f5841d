"""Writing what a seat knows into a zeroed observation. Seats count clockwise from the observer."""

from ..jit.compiler import kernel
from ..jit.primitives import bits, each, mark
from ..jit.sets import among, count, has, overlaps, union, without
from ..rules.bets import KIND, LENGTH, LOW, TOP, WIDTH
from ..rules.cards import NONE, OF_RANK, RANK_OF, SUIT_OF, SUIT_SIZE, SUITS
from ..rules.edition import BLUE, PackedEdition
from ..rules.state import Question, State, clockwise, heralds, hidden, in_play, pile_size, side
from .observation import MOST, Observation, Position


@kernel
def is_to_move(state: State, seat: int) -> bool:
    return seat == state.seat and state.question < Question.NOTHING


@kernel
def observe(state: State, edition: PackedEdition, seat: int, view: Observation) -> None:
    show_game(state, view)
    show_hand(state, edition, seat, view)
    for steps in range(state.players):
        show_seat(state, edition, clockwise(state, seat, steps), steps, view)
    mark(state.discards, view.discards)
    unknown = unseen(state, edition, seat)
    for rank in range(SUIT_SIZE):
        view.unseen[rank] = count(among(unknown, OF_RANK[rank]))
    if state.standing != NONE:
        view.standing_kind[KIND[state.standing]] = 1
        view.standing_top[TOP[state.standing]] = 1
        view.standing_length = LENGTH[state.standing]
        view.standing_width = WIDTH[state.standing]
    # Others are not shown even that a question is open: the mandate's would betray a herald.
    if is_to_move(state, seat):
        view.question[state.question] = 1
        if state.question != Question.TURN:
            show_turn(state, edition, view)


@kernel
def unseen(state: State, edition: PackedEdition, seat: int) -> tuple[int, int]:
    """The cards whose place the seat does not know."""
    known = union(union(state.hands[seat], state.public), state.discards)
    return without(in_play(state, edition), known)


@kernel
def show_game(state: State, view: Observation) -> None:
    if state.mandate != NONE:
        view.mandate[state.mandate] = 1
    mark((state.mandates_seen,), view.mandates_seen)
    mark((state.suits,), view.suits)
    view.abilities = state.abilities
    view.variant = state.variant
    view.last_round = state.last_round == state.rounds
    view.spinning = state.tile
    view.pile = pile_size(state)
    view.forbidden = state.forbidden
    view.inverted = state.inverted


@kernel
def show_hand(state: State, edition: PackedEdition, seat: int, view: Observation) -> None:
    hand = state.hands[seat]
    mark(without(hand, state.blue), view.hand_white)
    mark(among(hand, state.blue), view.hand_blue)
    for card in each(hand):
        up = side(state, card)
        view.values[edition.value[up, card]] += edition.copies[up, card]
        view.water += edition.water[up, card]
    view.heralds = count(heralds(state, hand))
    if not overlaps(state.laid[seat], state.blue):
        for card in each(state.laid[seat]):
            view.laid_values[edition.value[BLUE, card]] += edition.copies[BLUE, card]
            view.laid_water += edition.water[BLUE, card]


@kernel
def show_seat(
    state: State, edition: PackedEdition, seat: int, steps: int, view: Observation
) -> None:
    hand, laid = state.hands[seat], state.laid[seat]
    view.seated[steps] = 1
    view.scores[steps] = min(state.scores[seat], MOST)
    view.gains[steps] = max(-MOST, min(state.scores[seat] - state.scores_before[seat], MOST))
    view.hand_sizes[steps] = count(hand)
    view.hidden_sizes[steps] = count(hidden(state, seat))
    view.laid_sizes[steps] = count(laid)
    view.laid_blue[steps] = overlaps(laid, state.blue)
    view.in_trick[steps] = state.in_trick[seat]
    view.has_bet[steps] = state.has_bet[seat]
    view.shown_out[steps] = state.shown_out[seat]
    view.maker[steps] = seat == state.maker
    view.starter[steps] = seat == state.starter
    for card in each(laid):
        view.laid[card] = (1 + steps) * (1 - 2 * side(state, card))
    for card in each(among(hand, state.public)):
        up = side(state, card)
        view.public[card] = (1 + steps) * (1 - 2 * up)
        if steps > 0:
            view.public_values[steps - 1, edition.value[up, card]] += edition.copies[up, card]
            view.public_water[steps - 1] += edition.water[up, card]


@kernel
def show_turn(state: State, edition: PackedEdition, view: Observation) -> None:
    """The move under construction, and what the turn has still to resolve."""
    for card in each(state.picked):
        view.picked[card] = 1
        if state.question <= Question.DECLARE:
            up = side(state, card)
            view.values[edition.value[up, card]] -= edition.copies[up, card]
            view.water -= edition.water[up, card]
    if state.question == Question.PAY:
        bet = state.declared
        view.declared_kind[KIND[bet]] = 1
        # Not a range, which LLVM turns into AVX-512. That slows some processors by a third.
        for value in bits((1 << LENGTH[bet]) - 1 << LOW[bet]):
            view.declared_values[value] = WIDTH[bet]
        view.due = state.due
    if state.herald != NONE:
        view.herald[SUIT_OF[state.herald]] = 1
    for suit in range(SUITS):
        view.roles[suit] = state.roles[suit]
    if state.target != NONE:
        view.target[(state.target - state.seat - 1) % state.players] = 1
    view.needs_ability = state.needs_ability
    view.passing = state.passing
    view.symbols[0], view.symbols[1], view.symbols[2] = state.bamboo, state.pandas, state.fires


@kernel
def show_secrets(state: State, edition: PackedEdition, view: Position) -> None:
    """Complete the observation of the seat to move into the whole position."""
    view.seat[state.seat] = 1
    secret = unseen(state, edition, state.seat)
    for steps in range(state.players):
        cards = hidden(state, clockwise(state, state.seat, steps))
        secret = union(secret, cards)
        for card in each(cards):
            view.hidden[card] = 1 + steps
            if steps > 0:
                view.hidden_values[steps - 1, RANK_OF[card]] += 1
    for index in range(state.deck_size):
        card = int(state.deck[index])
        if has(secret, card):
            view.order[card] = 1 + index
