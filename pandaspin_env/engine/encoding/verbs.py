"""What a whole move is, told from its last action."""

from enum import IntEnum

from ..jit.compiler import kernel
from ..rules.actions import ACTIVATE, OFFER, PASS, SKIP, TAKE_HIDDEN
from ..rules.state import Question


class Verb(IntEnum):
    BET = 0
    PASS = 1
    PLAY = 2  # an element card
    SKIP = 3
    ACTIVATE = 4
    OFFER = 5
    DISCARD = 6
    TARGET = 7
    TAKE = 8
    TAKE_HIDDEN = 9
    GIVE = 10
    SPIN = 11
    # These three are events of a history, and no moves.
    DEAL = 12
    DRAW = 13
    REVEAL = 14


MOVE_VERBS = int(Verb.DEAL)


@kernel
def is_mid_move(question: int) -> bool:
    """Whether the question asks for the rest of a move already begun."""
    return Question.PAY <= question <= Question.DECLARE


@kernel
def verb_of(question: int, action: int) -> int:
    """The verb of the move that ends with this answer."""
    if question == Question.PAY or question == Question.DECLARE:
        return Verb.BET.value
    if question == Question.ROLE or action == PASS:
        return Verb.PASS.value
    if question == Question.TURN:
        return Verb.PLAY.value
    if action == SKIP:
        return Verb.SKIP.value
    if action == ACTIVATE:
        return Verb.ACTIVATE.value
    if action == OFFER:
        return Verb.OFFER.value
    if action == TAKE_HIDDEN:
        return Verb.TAKE_HIDDEN.value
    if question == Question.TARGET or question == Question.STEAL:
        return Verb.TARGET.value
    if question == Question.TAKE or question == Question.RECOVER:
        return Verb.TAKE.value
    if question == Question.GIVE:
        return Verb.GIVE.value
    return Verb.SPIN.value if question == Question.SPIN else Verb.DISCARD.value
