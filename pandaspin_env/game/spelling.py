"""How a move is spelled in actions, both ways. Whether it is legal is the engine's to say."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..engine import single_game
from ..engine.encoding.observation import OBSERVATION_SIZE
from ..engine.encoding.verbs import Verb, is_mid_move, verb_of
from ..engine.jit.primitives import each, opened
from ..engine.jit.sets import has
from ..engine.rules import actions
from ..engine.rules.cards import CARDS, NONE, SUIT_OF
from ..engine.rules.state import Question, State
from ..engine.rules.turns import target_of
from ..engine.single_game import ILLEGAL
from ..engine.whole_moves import read_observations
from ..errors import SettingError
from ..formats.arguments import as_int8_rows
from ..formats.editions import Edition
from ..formats.names import ACTION_NAMES, BET_NAMES, CARD_IDS, CARD_NAMES, SYMBOL_NAMES
from ..formats.notation import Move
from ..typing import Bytes

# The questions that ask for the rest of a move already begun.
MID_MOVE = tuple(filter(is_mid_move, Question))

_ACTION_IDS = {name: action for action, name in enumerate(ACTION_NAMES)}


def legal_actions(data: Bytes) -> list[int]:
    flags = np.unpackbits(opened(data, State).legal.view(np.uint8), bitorder="little")
    ids: list[int] = flags.nonzero()[0].tolist()
    return ids


def completions(data: Bytes, packed: Bytes) -> Iterator[Move]:
    """The legal moves of a State; in the middle of a move, those that complete it."""
    state = opened(data, State)
    for action in legal_actions(data):
        after = data.copy()
        single_game.advance(after, packed, action, False)
        if is_mid_move(opened(after, State).question):
            yield from completions(after, packed)
        else:
            yield move_ended_by(action, state)


def list_moves(observation: Any, edition: Edition, seat: int = 0) -> list[Move]:
    """The legal moves of one observation, in the order of its rows. `seat` is the observer's."""
    (data,) = games_seen_as(observation, edition)
    players = opened(data, State).players
    return [
        move if move.target is None else replace(move, target=(seat + move.target) % players)
        for move in completions(data, edition.packed)
    ]


def games_seen_as(observation: Any, edition: Edition) -> Bytes:
    """A State for each observation, with its seat as seat 0 and the unseen cards in order."""
    return games_of_rows(observation_rows(observation), edition)


def observation_rows(observation: Any) -> Bytes:
    """One observation or a batch, the dict or its vectors, as new int8 rows."""
    if isinstance(observation, Mapping) and "observation" in observation:
        observation = observation["observation"]
    return as_int8_rows("an observation", observation, OBSERVATION_SIZE)


def games_of_rows(rows: Bytes, edition: Edition) -> Bytes:
    """As `games_seen_as`, for rows that `as_int8_rows` has already checked."""
    games = State.zeros(len(rows))
    row = read_observations(rows, edition.packed, games)
    if row != NONE:
        raise SettingError(
            f"observation {row} is of no position in the edition {edition.name!r}: "
            "give it unchanged, with the environment's edition"
        )
    return games


def spell(move: Move, data: Bytes, packed: Bytes) -> list[int] | None:
    """The actions that make the move, tried on a copy; or None if it is illegal."""
    data, spelt = data.copy(), []
    while (state := opened(data.copy(), State)).question != Question.OVER:
        action = next_action(move, state)
        if action is None or single_game.advance(data, packed, action, False) == ILLEGAL:
            break
        spelt.append(action)
        if not is_mid_move(opened(data, State).question):
            return spelt if move_ended_by(action, state) == move else None
    return None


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
        return Move(Verb(verb_of(question, action)).name.lower(), cards=(CARD_NAMES[action],))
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
