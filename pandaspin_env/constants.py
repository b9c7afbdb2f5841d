"""The numbers of `pandaspin_v0`: sizes, action ids, facts about cards and bets, and the layouts.

A layout names the fields of an array: `Observation.fields` describes each, and
`Observation.place("scores")` is its slice. `KIND`, `LENGTH`, `WIDTH`, `LOW` and `TOP` are indexed
by bet, which is an action less `FIRST_BET`. `SUIT_OF` and `RANK_OF` are indexed by card.
"""

from .engine.encoding.history import EVENT_SIZE, Event
from .engine.encoding.move_fields import CONTEXT_SIZE, MOVE_SIZE, Context, Holding, MoveRow
from .engine.encoding.observation import (
    OBSERVATION_SIZE,
    POSITION_SIZE,
    Observation,
    Position,
    Summary,
)
from .engine.encoding.rewards import win_rewards
from .engine.rules.actions import (
    ACTIONS,
    ACTIVATE,
    FIRST_BET,
    HERALDS,
    MAX_PLAYERS,
    OFFER,
    PASS,
    SKIP,
)
from .engine.rules.bets import BETS, KIND, LENGTH, LOW, TOP, WIDTH
from .engine.rules.cards import (
    ANIMAL_NAMES,
    CARDS,
    NONE,
    RANK_OF,
    SUIT_OF,
    SUITS,
    VALUE_NAMES,
    VALUES,
)

__all__ = [
    "ACTIONS",
    "ACTIVATE",
    "ANIMAL_NAMES",
    "BETS",
    "CARDS",
    "CONTEXT_SIZE",
    "EVENT_SIZE",
    "FIRST_BET",
    "HERALDS",
    "KIND",
    "LENGTH",
    "LOW",
    "MAX_PLAYERS",
    "MOVE_SIZE",
    "NONE",
    "OBSERVATION_SIZE",
    "OFFER",
    "PASS",
    "POSITION_SIZE",
    "RANK_OF",
    "SKIP",
    "SUITS",
    "SUIT_OF",
    "TOP",
    "VALUES",
    "VALUE_NAMES",
    "WIDTH",
    "Context",
    "Event",
    "Holding",
    "MoveRow",
    "Observation",
    "Position",
    "Summary",
    "win_rewards",
]
