"""How a move is spelled in actions, both ways. Whether it is legal is the engine's to say."""

from ..engine.jit.primitives import each
from ..engine.jit.sets import has
from ..engine.rules import actions
from ..engine.rules.cards import CARDS, NONE, SUIT_OF
from ..engine.rules.state import Question, State
from ..engine.rules.turns import target_of
from ..formats.names import ACTION_NAMES, BET_NAMES, CARD_IDS, CARD_NAMES, SYMBOL_NAMES
from ..formats.notation import Move

# The questions that ask for the rest of a move already begun.
MID_MOVE = (Question.PAY, Question.ROLE, Question.DECLARE)

_CARD_VERBS = {
    Question.TURN: "play",
    Question.OFFER: "discard",
    Question.DISCARD: "discard",
    Question.FIRE: "discard",
    Question.TAKE: "take",
    Question.RECOVER: "take",
    Question.GIVE: "give",
    Question.SPIN: "spin",
}
_ACTION_IDS = {name: action for action, name in enumerate(ACTION_NAMES)}


def next_action(move: Move, state: State) -> int | None:
    """The move's next action from here, or None if it has none to offer."""
    if state.question == Question.PAY:
        cards = (CARD_IDS[name] for name in move.cards)
        return next((card for card in cards if not has(state.picked, card)), None)
    if state.question == Question.ROLE:
        symbol = dict(zip(move.cards, move.symbols, strict=False)).get(CARD_NAMES[state.herald])
        return actions.SKIP if symbol is None else _ACTION_IDS[f"as {symbol}"]
    if state.question == Question.DECLARE:
        return _ACTION_IDS[move.bet] if move.bet else None
    if move.symbols:
        return actions.HERALDS
    if move.bet:
        return _ACTION_IDS[move.bet]
    if move.target is not None:
        steps = (move.target - state.seat) % state.players
        return actions.FIRST_TARGET + int(steps) - 1 if steps else None
    return CARD_IDS[move.cards[0]] if move.cards else _ACTION_IDS[str(move)]


def move_ended_by(action: int, state: State) -> Move:
    """The whole move, given its last action and the state before that."""
    question = Question(state.question)
    if question == Question.PAY:
        cards = tuple(CARD_NAMES[card] for card in (*each(state.picked), action))
        return Move("bet", BET_NAMES[state.declared], cards)
    if question in MID_MOVE:
        return _variant_move(action, state)
    if action < CARDS:
        return Move(_CARD_VERBS[question], cards=(CARD_NAMES[action],))
    if action >= actions.FIRST_TARGET:
        return Move("target", target=int(target_of(state, action)))
    return Move(ACTION_NAMES[action].split()[0])


def _variant_move(action: int, state: State) -> Move:
    roles = {card: state.roles[SUIT_OF[card]] - 1 for card in each(state.picked)}
    if state.herald != NONE and action != actions.SKIP:
        roles[state.herald] = action - actions.FIRST_SYMBOL
    cards = tuple(CARD_NAMES[card] for card in roles)
    symbols = tuple(SYMBOL_NAMES[role] for role in roles.values())
    if action >= actions.FIRST_BET:
        return Move("bet", ACTION_NAMES[action], cards, symbols)
    return Move("pass", None, cards, symbols)
