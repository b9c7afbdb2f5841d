"""The engine's numbers in words: cards, bets and actions."""

import operator
from enum import IntEnum
from typing import Any

from ..engine.encoding.verbs import Verb
from ..engine.rules import actions, bets
from ..engine.rules.cards import VALUE_NAMES, Ability, Suit, Symbol, Tile
from ..engine.rules.state import Question
from ..errors import IllegalMoveError, MalformedMoveError, listed, shown, unknown


def _words(members: type[IntEnum]) -> tuple[str, ...]:
    return tuple(member.name.lower() for member in members)


SUIT_NAMES = _words(Suit)
SYMBOL_NAMES = _words(Symbol)
TILE_NAMES = _words(Tile)
ABILITY_NAMES = _words(Ability)
KIND_NAMES = _words(bets.Kind)
VERB_NAMES = tuple(word.replace("_", " ") for word in _words(Verb))
QUESTION_NAMES = _words(Question)[: Question.NOTHING]
CARD_NAMES = tuple(f"{suit}-{rank}" for suit in SUIT_NAMES for rank in (*VALUE_NAMES, "element"))


def _bet_name(bet: int) -> str:
    values = VALUE_NAMES[bets.TOP[bet]]
    if bets.LENGTH[bet] > 1:
        values = f"{VALUE_NAMES[bets.LOW[bet]]}-{values}"
    width = f"x{bets.WIDTH[bet]}" if bets.WIDTH[bet] > 1 else ""
    return f"{KIND_NAMES[bets.KIND[bet]]} {values}{width}"


BET_NAMES = tuple(_bet_name(bet) for bet in range(bets.BETS))
ACTION_NAMES = (
    *CARD_NAMES,
    *("pass", "skip", "activate", "offer", "take hidden", "heralds"),
    *(f"as {symbol}" for symbol in SYMBOL_NAMES),
    *(f"target +{steps}" for steps in range(1, actions.MAX_PLAYERS)),
    *BET_NAMES,
)

CARD_IDS = {name: card for card, name in enumerate(CARD_NAMES)}
_ACTION_IDS = {name.lower(): action for action, name in enumerate(ACTION_NAMES)}


def as_action(action: Any) -> int:
    """An action as a plain int, if it is a whole number in the action space."""
    try:
        number = operator.index(action)
    except TypeError:
        number = None
    if number is None or isinstance(action, bool):
        raise IllegalMoveError(f"an action must be an integer, not {shown(action)}")
    if not 0 <= number < actions.ACTIONS:
        raise IllegalMoveError(
            f"action {shown(number)} is out of range: actions are 0 to {actions.ACTIONS - 1}"
        )
    return number


def action_name(action: int) -> str:
    """An action in words, such as `set Qx2`, `fire-7` or `target +1`."""
    return ACTION_NAMES[as_action(action)]


def action_id(name: str) -> int:
    """The action with this name: the inverse of `action_name`."""
    key = " ".join(str(name).lower().split())
    if key not in _ACTION_IDS:
        raise MalformedMoveError(unknown("action", name, ACTION_NAMES))
    return _ACTION_IDS[key]


def refusal(action: int, mask: Any) -> str:
    """Say that an action is illegal, and which are legal."""
    legal = listed((f"{each} ({ACTION_NAMES[each]})" for each in mask.nonzero()[0]), most=60)
    return f"action {action} ({ACTION_NAMES[action]}) is illegal here; legal actions: {legal}"
