"""The form in which chance chooses each card when it is needed, so that it can be enumerated."""

from functools import lru_cache
from typing import Any, NoReturn

import numpy as np
import pyspiel

from ...constants import ANIMAL_NAMES, CARDS, NONE, SUITS, Event
from ...engine.encoding.determinize import bet_of
from ...errors import IllegalMoveError, SettingError, listed, shown
from ...formats.names import BET_NAMES, CARD_NAMES, SYMBOL_NAMES, VERB_NAMES, action_name
from ...render.views import table_text
from ...tree.nodes import Node
from .state import BaseState

# Chance's outcomes: each card, then each mandate, then each set-up.
FIRST_MANDATE = CARDS
FIRST_SETUP = FIRST_MANDATE + len(ANIMAL_NAMES)
ROUND_CHANCES = 2 + CARDS + SUITS  # a set-up, a mandate, the cards, and a blind swap a herald


class CardByCardState(BaseState):
    """A game with a chance node for each card. Seat 0 starts, and a seat remembers its history."""

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self._node: Node | None = None
        if len(game.roots) == 1:
            self._arrive(game.roots[0])

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Each set-up, mandate or card that may come next, with its probability."""
        if (node := self._node) is None:
            outcomes = [FIRST_SETUP + place for place in range(len(self.get_game().roots))]
        elif node.between_rounds:
            outcomes = [FIRST_MANDATE + mandate for mandate in node.mandates()]
        else:
            return [(card, chance) for card, chance in enumerate(node.chances().tolist()) if chance]
        return [(outcome, 1 / len(outcomes)) for outcome in outcomes]

    def resample_from_infostate(self, player: int, sampler: Any) -> NoReturn:
        """This form cannot be resampled."""
        raise SettingError("resampling needs the game's other form: load it with chance='seed'")

    def __str__(self) -> str:
        table = f"{table_text(self._node.view())}\n" if self._node and self._node.histories else ""
        return f"{table}so far: {self.history()}"

    def _position(self) -> Node | None:
        return self._node if self._node and self._node.histories else None

    def _legal_actions(self, player: int) -> list[int]:
        return [] if self._node is None else self._node.branches()

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE or action < FIRST_MANDATE:
            return action_name(action)
        if action < FIRST_SETUP:
            return f"mandate {ANIMAL_NAMES[action - FIRST_MANDATE]}"
        chosen = self.get_game().roots[action - FIRST_SETUP].settings
        return f"set up {' '.join(chosen['suits'])}, panda {chosen['panda']}"

    def _apply_action(self, action: int) -> None:
        if self.is_terminal():
            raise IllegalMoveError("the game is over")
        if self._player == pyspiel.PlayerId.CHANCE:
            if action not in (outcomes := dict(self.chance_outcomes())):
                raise IllegalMoveError(
                    f"chance cannot give {shown(action)}, only {listed(outcomes)}"
                )
        elif self._node is not None:
            self._choose(action, self._node)
        if (node := self._node) is None:
            line = f"\n{self._action_to_string(self._player, action)}"
            self._memories = [memory + line for memory in self._memories]
            self._arrive(self.get_game().roots[action - FIRST_SETUP])
        elif node.between_rounds:
            self._arrive(node.next_round(action - FIRST_MANDATE))
        else:
            child = node.child(action)
            for seat, events in enumerate(child.histories):
                for event in events[len(node.histories[seat]) if node.histories else 0 :]:
                    self._memories[seat] += _words(event.tobytes(), seat, len(self._memories))
            self._arrive(child)

    def _arrive(self, node: Node) -> None:
        if node.between_rounds and len(mandates := node.mandates()) == 1:
            node = node.next_round(mandates[0])
        self._node, mover = node, node.to_move
        self._player = pyspiel.PlayerId.CHANCE if mover is None else mover
        if node.winner is not None or not self._left:
            self._player = pyspiel.PlayerId.TERMINAL


@lru_cache(2**16)
def _words(row: bytes, seat: int, players: int) -> str:
    """An event of a seat's history, as a line."""
    event = Event(np.frombuffer(row, np.int8))
    words = [f"\n{(seat + event.seat - 1) % players}:", VERB_NAMES[event.verb - 1]]
    if event.bet_kind:
        low = event.bet_top - event.bet_length
        words.append(BET_NAMES[bet_of(event.bet_kind - 1, event.bet_length, event.bet_width, low)])
    roles = dict(enumerate(event.roles.tolist()))
    for place, card in enumerate(event.cards[: event.count].tolist()):
        role = f"={SYMBOL_NAMES[roles[place] - 1]}" if roles.get(place) else ""
        words.append(CARD_NAMES[abs(card) - 1] + role if card else "?")
    if event.target:
        words.append(f"({(seat + event.target - 1) % players})")
    if (mandate := event.mandate - 1) != NONE:
        words.append(ANIMAL_NAMES[mandate])
    return " ".join(words)
