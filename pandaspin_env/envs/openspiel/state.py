"""What the two forms of the game's state share."""

from typing import Any

import pyspiel

from ...constants import NONE, win_rewards
from ...errors import IllegalMoveError
from ...formats.arguments import whole
from ...formats.names import action_name, as_action, refusal
from ...game import Game
from ...tree.nodes import Node
from ...typing import Bytes


class BaseState(pyspiel.State):
    """A position, and as text each seat's memory of how it came about."""

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self._player = pyspiel.PlayerId.CHANCE
        self._left = game.max_game_length()
        self._memories = [f"seat {seat}" for seat in range(game.num_players())]

    def current_player(self) -> int:
        """The seat to move, or OpenSpiel's id for chance or for the end."""
        return self._player

    def is_terminal(self) -> bool:
        """Whether the game is over."""
        return self._player == pyspiel.PlayerId.TERMINAL

    def returns(self) -> list[float]:
        """Each seat's `win` reward. A game cut short by `max_cycles` pays nobody."""
        position = self._position()
        winner = NONE if position is None or position.winner is None else position.winner
        return win_rewards(winner, len(self._memories)).tolist()

    def observe(self, seat: int, history: int = 0) -> dict[str, Bytes] | None:
        """As `Game.observe`; or None, before there are cards to see."""
        position, seat = self._position(), self._checked(seat)
        return None if position is None else position.observe(seat, history)

    def memory(self, seat: int) -> str:
        """The seat's information state."""
        return self._memories[self._checked(seat)]

    def _position(self) -> Game | Node | None:
        raise NotImplementedError

    def _checked(self, seat: int) -> int:
        return whole("seat", seat, 0, len(self._memories) - 1)

    def _choose(self, action: int, position: Game | Node) -> None:
        """Check a seat's decision, and remember it."""
        if as_action(action) not in self._legal_actions(self._player):
            raise IllegalMoveError(refusal(action, position.observe(self._player)["action_mask"]))
        self._memories[self._player] += f"\nchooses {action_name(action)}"
        self._left -= 1
