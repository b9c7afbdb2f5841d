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

from ..heuristic.choice import answer_utility
from ..heuristic.payments import just
from ..heuristic.plans import Assessment, assess, hand_utility
from ..heuristic.threats import Threats, risk
from ..heuristic.turn_ratings import (
    element_utility,
    in_this_trick,
    losing_utility,
    shedding_utility,
)

UNIT = 24  # in an int8, for a utility of 1 or a certainty


class Rating(Record):
    """Utilities are less that of the present hand. A move by the variant has no rating."""

    utility: int = field((), "Of the move", MOST, -MOST)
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
            assessment, threats = blank(Assessment), blank(Threats)
            assess(state, edition, assessment)
            in_this_trick(state, edition, assessment, threats)
            now = hand_utility(edition, assessment, state.hands[state.seat], state.blue)
            for row in range(first, first + counts[game]):
                rating, action = opened(rows[row, MOVE_SIZE:], Rating), signed(actions[row, 0])
                if state.question == Question.PAY or is_declaration(state, action):
                    rate_bet(state, edition, assessment, threats, actions[row], now, rating)
                elif not is_variant(state, action):
                    rating.utility = scaled(other_utility(state, edition, assessment, action) - now)
        first += counts[game]


@kernel
def rate_bet(
    state: State,
    edition: PackedEdition,
    assessment: Assessment,
    threats: Threats,
    actions: Array,
    now: float,
    rating: Rating,
) -> None:
    picked = (state.picked[0], state.picked[1])
    state.declared, laid = bet_made(state, actions)
    add_all(laid, state.picked)
    left = without(state.hands[state.seat], state.picked)
    shed = hand_utility(edition, assessment, left, state.blue)
    rating.utility = scaled(shedding_utility(state, edition, assessment, threats, shed) - now)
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
def other_utility(
    state: State, edition: PackedEdition, assessment: Assessment, action: int
) -> float:
    if state.question != Question.TURN:
        return answer_utility(state, edition, assessment, action)
    if action == PASS:
        return losing_utility(state, edition, assessment, (0, 0))
    return element_utility(state, edition, assessment, action)


@kernel
def is_declaration(state: State, action: int) -> bool:
    return state.question == Question.TURN and action >= FIRST_BET


@kernel
def is_variant(state: State, action: int) -> bool:
    return (
        action == HERALDS or state.question == Question.ROLE or state.question == Question.DECLARE
    )


@kernel
def scaled(utility: float) -> int:
    return clipped(round(utility * UNIT))
