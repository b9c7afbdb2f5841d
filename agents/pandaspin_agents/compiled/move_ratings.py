"""The heuristic player's opinion of each whole move, as inputs for a network."""

from pandaspin_env.engine.encoding.holdings import clipped
from pandaspin_env.engine.encoding.move_fields import MOVE_SIZE
from pandaspin_env.engine.encoding.observation import MOST, field
from pandaspin_env.engine.encoding.reading import read
from pandaspin_env.engine.jit.compiler import entry, kernel
from pandaspin_env.engine.jit.layout import Record
from pandaspin_env.engine.jit.primitives import blank, opened, signed
from pandaspin_env.engine.jit.sets import add_all, clear, union, without
from pandaspin_env.engine.rules.actions import FIRST_BET, HERALDS, PASS
from pandaspin_env.engine.rules.cards import CARDS
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.state import Question, State
from pandaspin_env.typing import Array, Bytes

from .heuristic import answer_worth
from .payments import just
from .plans import Outlook, hand_worth, survey
from .threats import Threats, risk
from .turn_ratings import element_worth, in_this_trick, losing_worth, shedding_worth

UNIT = 24  # in an int8, for a worth of 1 or a certainty


class Rating(Record):
    """Worths are less that of the present hand. A move by the variant has no rating."""

    worth: int = field((), "Of the move", MOST, -MOST)
    shed: int = field((), "Of the hand that a bet leaves", MOST, -MOST)
    risk: int = field((), "The chance that the bet is beaten", UNIT)


@entry
def rate_moves(
    observations: Bytes, counts: Array, actions: Array, packed: Bytes, rows: Bytes
) -> None:
    """Fill in the zeros after each row's features. The moves must be of these very observations."""
    edition, state, first = opened(packed, PackedEdition), blank(State), 0
    for game in range(len(counts)):
        if read(observations[game], edition, state):
            outlook, threats = blank(Outlook), blank(Threats)
            survey(state, edition, outlook)
            in_this_trick(state, edition, outlook, threats)
            now = hand_worth(edition, outlook, state.hands[state.seat], state.blue)
            for row in range(first, first + counts[game]):
                rating, action = opened(rows[row, MOVE_SIZE:], Rating), signed(actions[row, 0])
                if state.question == Question.PAY or is_declaration(state, action):
                    rate_bet(state, edition, outlook, threats, actions[row], now, rating)
                elif not is_variant(state, action):
                    rating.worth = scaled(other_worth(state, edition, outlook, action) - now)
        first += counts[game]


@kernel
def rate_bet(
    state: State,
    edition: PackedEdition,
    outlook: Outlook,
    threats: Threats,
    actions: Array,
    now: float,
    rating: Rating,
) -> None:
    picked = (state.picked[0], state.picked[1])
    state.declared, laid = bet_made(state, actions)
    add_all(laid, state.picked)
    left = without(state.hands[state.seat], state.picked)
    shed = hand_worth(edition, outlook, left, state.blue)
    rating.worth = scaled(shedding_worth(state, edition, outlook, threats, shed) - now)
    rating.shed = scaled(shed - now)
    rating.risk = scaled(risk(threats, state.declared))
    clear(state.picked)
    add_all(picked, state.picked)


@kernel
def bet_made(state: State, actions: Array) -> tuple[int, tuple[int, int]]:
    """The bet that a move makes or goes on paying for, and all the cards that pay for it."""
    bet, laid = state.declared, union(state.picked, state.picked)
    for step in range(len(actions)):
        action = signed(actions[step])
        if action >= FIRST_BET:
            bet = action - FIRST_BET
        elif 0 <= action < CARDS:
            laid = union(laid, just(action))
    return bet, laid


@kernel
def other_worth(state: State, edition: PackedEdition, outlook: Outlook, action: int) -> float:
    if state.question != Question.TURN:
        return answer_worth(state, edition, outlook, action)
    if action == PASS:
        return losing_worth(state, edition, outlook, (0, 0))
    return element_worth(state, edition, outlook, action)


@kernel
def is_declaration(state: State, action: int) -> bool:
    return state.question == Question.TURN and action >= FIRST_BET


@kernel
def is_variant(state: State, action: int) -> bool:
    return (
        action == HERALDS or state.question == Question.ROLE or state.question == Question.DECLARE
    )


@kernel
def scaled(worth: float) -> int:
    return clipped(round(worth * UNIT))
