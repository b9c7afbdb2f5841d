"""Writing the context of a decision, from what the seat to move may know."""

from ..jit.compiler import kernel
from ..jit.primitives import each
from ..jit.sets import among, count, overlaps, without
from ..rules.bets import KIND, LENGTH, TOP, WIDTH
from ..rules.cards import ELEMENTS, NONE, OF_RANK, RANK_OF, SUIT_SIZE, Ability
from ..rules.edition import BLUE, PackedEdition
from ..rules.state import Question, State, clockwise, hand_size, hidden, pile_size
from .holdings import add_blue_side, clipped, count_returning
from .move_fields import Context
from .observe import unseen
from .verbs import is_mid_move


@kernel
def show_context(state: State, edition: PackedEdition, context: Context) -> None:
    """Fill in all but the holding. It is the same before a move and in the middle of it."""
    context.question[Question.TURN.value if is_mid_move(state.question) else state.question] = 1
    context.pending[0], context.pending[1] = state.bamboo, state.pandas
    context.pending[2], context.passing = state.fires, state.passing
    if state.standing != NONE:
        context.standing_kind[KIND[state.standing]] = 1
        context.standing_top[TOP[state.standing]] = 1
        context.standing_length = LENGTH[state.standing]
        context.standing_width = WIDTH[state.standing]
    context.forbidden, context.inverted = state.forbidden, state.inverted
    for steps in range(state.players):
        show_standing(state, edition, steps, context)
        if steps > 0:
            show_opponent(state, edition, steps, context)
    show_elsewhere(state, edition, context)
    show_rules(state, edition, context)


@kernel
def show_standing(state: State, edition: PackedEdition, steps: int, context: Context) -> None:
    seat = clockwise(state, state.seat, steps)
    score = clipped(state.scores[seat])
    context.seated[steps] = 1
    context.scores[steps] = score
    context.short[steps] = edition.target_score - score
    context.gains[steps] = clipped(state.scores[seat] - state.scores_before[seat])
    context.hand_sizes[steps] = hand_size(state, seat)
    context.hidden_sizes[steps] = count(hidden(state, seat))
    context.laid_sizes[steps] = count(state.laid[seat])
    context.laid_blues[steps] = overlaps(state.laid[seat], state.blue)
    context.in_trick[steps] = state.in_trick[seat]
    context.has_bet[steps] = state.has_bet[seat]
    context.maker[steps] = seat == state.maker
    context.shown_out[steps] = state.shown_out[seat]
    context.starter[steps] = seat == state.starter


@kernel
def show_opponent(state: State, edition: PackedEdition, steps: int, context: Context) -> None:
    seat, place = clockwise(state, state.seat, steps), steps - 1
    shown, values = among(state.hands[seat], state.public), context.public_values[place]
    context.target[place] = seat == state.target
    context.public_elements[place] = count(among(shown, ELEMENTS))
    for card in each(without(without(shown, ELEMENTS), state.blue)):
        values[RANK_OF[card]] += 1
    for card in each(among(shown, state.blue)):
        add_blue_side(edition, card, values, context.public_symbols[place])
    count_returning(
        state, edition, seat, context.returning_values[place], context.returning_symbols[place]
    )


@kernel
def show_elsewhere(state: State, edition: PackedEdition, context: Context) -> None:
    """The cards that the seat cannot place, and the discards."""
    unknown = unseen(state, edition, state.seat)
    for rank in range(SUIT_SIZE):
        context.unseen[rank] = count(among(unknown, OF_RANK[rank]))
    context.unseen_heralds = count(among(unknown, state.herald_cards))
    context.pile = pile_size(state)
    if state.ability == Ability.RECOVER:
        for card in each(state.discards):
            value = edition.value[BLUE, card]
            copies = context.recoverable[value] + edition.copies[BLUE, card]
            context.recoverable[value] = clipped(copies)


@kernel
def show_rules(state: State, edition: PackedEdition, context: Context) -> None:
    context.spinning, context.variant = state.tile, state.variant
    context.last_round = state.last_round == state.rounds
    context.dealt, context.show_out_cap = edition.hand_size, edition.show_out_cap
    context.element_draw, context.bombs_may_lead = edition.element_draw, edition.bombs_may_lead
    if state.mandate != NONE:
        context.herald_value[edition.herald_value[state.mandate]] = 1
    if state.ability != NONE:
        context.ability[state.ability] = 1
