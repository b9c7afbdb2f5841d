"""Whole moves in text for a player that has only its observation, and those moves as actions."""

from typing import Any, NamedTuple

import numpy as np

from ..engine import single_game
from ..engine.encoding.history import EVENT_SIZE, Event
from ..engine.encoding.observation import OBSERVATION_SIZE, Observation
from ..engine.rules.actions import ACTIONS
from ..errors import IllegalMoveError, SettingError, shown
from ..formats.arguments import as_int8_rows
from ..formats.editions import Edition
from ..formats.notation import Move
from ..render.decoding import view_of
from ..render.prompt import prompt_text
from ..typing import Bytes
from .spelling import games_seen_as, list_moves, spell


class Prompt(NamedTuple):
    """A text to choose a move from."""

    text: str
    moves: list[Move]
    """The legal moves, which the text numbers from 1."""


class Decision(NamedTuple):
    """A point within a move at which an environment asks for an action."""

    observation: Bytes
    action: int


def make_prompt(
    observation: Bytes, history: Any, edition: Edition, seat: int = 0, rules: bool = False
) -> Prompt:
    """Make a prompt from what a seat knows, and from nothing else.

    Args:
        observation: The numbers of one observation.
        history: The seat's events, `[events, fields]`; or None to leave the round's story out.
        edition: The game's edition.
        seat: The number by which the text calls the seat. An observation does not hold it.
        rules: Begin with the rules in brief.

    Raises:
        SettingError: The arrays are not an environment's, or `rules` is not True or False.
    """
    if not isinstance(rules, bool):
        raise SettingError(f"rules must be True or False, not {shown(rules)}")
    if history is not None:
        history, (low, high) = as_int8_rows("a history", history, EVENT_SIZE), Event.bounds()
        if ((history < low) | (history > high)).any():
            raise SettingError("the history is out of range: give it as the environment gave it")
    asked = observation[Observation.place("question")].any()
    moves = list_moves(observation, edition, seat) if asked else []
    view = view_of(observation, edition, seat, seat if asked else None)
    return Prompt(prompt_text(view, history, moves, edition, rules), moves)


def decisions_of(move: Move, observation: Bytes, edition: Edition) -> list[Decision]:
    """Foresee what a seat is asked while it makes a move. Forced actions are left out.

    Args:
        move: A legal move, with seats counted from the observer as seat 0.
        observation: The numbers of the observation at which the move begins or goes on.
        edition: The game's edition.

    Raises:
        IllegalMoveError: The move is not legal there.
    """
    (data,) = games_seen_as(observation, edition)
    actions, decisions = spell(move, data, edition.packed), []
    if actions is None:
        raise IllegalMoveError(f"{str(move)!r} is illegal here")
    for action in actions:
        seen, mask = np.zeros(OBSERVATION_SIZE, np.int8), np.zeros(ACTIONS, np.int8)
        single_game.look(data, edition.packed, 0, seen, mask)
        if np.count_nonzero(mask) > 1:
            decisions.append(Decision(seen, action))
        single_game.advance(data, edition.packed, action, False)
    return decisions
