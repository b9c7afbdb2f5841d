"""The form in which chance draws a seed, a byte at a time, and a `Game` deals from that."""

import hashlib
from collections.abc import Callable
from typing import Any

import pyspiel

from ...constants import SKIP, Observation
from ...engine.encoding.verbs import is_mid_move
from ...engine.rules.state import Question
from ...errors import IllegalMoveError
from ...formats.arguments import whole
from ...formats.names import action_name
from ...game import Game
from .state import BaseState

SEED_BYTES = 4
BYTE = 256

_QUESTION, _HAND = Observation.place("question"), Observation.place("hand_white")


class PandaSpinState(BaseState):
    """A game from a seed. A seat remembers the public moves, its own views and its actions."""

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self._seed = b""
        self._game: Game | None = None

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Each byte, with its probability."""
        return [(byte, 1 / BYTE) for byte in range(BYTE)]

    def is_initial_state(self) -> bool:
        """Whether nothing has happened. A resampled state has no history, but is not initial."""
        return self._game is None and not self._seed

    def resample_from_infostate(
        self, player: int, sampler: Callable[[], float]
    ) -> "PandaSpinState":
        """`Game.determinize`. The result has no history, and the other seats' memories are new."""
        state = self.get_game().new_initial_state()
        if self._game is None:
            for _ in self._seed:
                state.apply_action(int(sampler() * BYTE))
            return state
        state._game = game = self._game.determinize(player, int(sampler() * 2**53))
        state._player, state._left = self._player, self._left
        for seat in range(game.players):
            state._see(game, seat)
        state._memories[player] = self._memories[player]
        return state

    def __str__(self) -> str:
        return f"seed so far: {list(self._seed)}" if self._game is None else str(self._game)

    def _position(self) -> Game | None:
        return self._game

    def _legal_actions(self, player: int) -> list[int]:
        return [] if self._game is None else self._game.legal_actions()

    def _action_to_string(self, player: int, action: int) -> str:
        return f"seed byte {action}" if player == pyspiel.PlayerId.CHANCE else action_name(action)

    def _apply_action(self, action: int) -> None:
        if self.is_terminal():
            raise IllegalMoveError("the game is over")
        if (game := self._game) is not None:
            self._choose(action, game)
            self._take(game, action)
        else:
            self._seed += bytes([whole("a chance outcome", action, 0, BYTE - 1)])
            if len(self._seed) < SEED_BYTES:
                return
            setup, seed = self.get_game().episodes.setup, int.from_bytes(self._seed)
            self._game = game = Game.from_setup(setup, seed)
            self._show_turn(game, dealt=True)
        while len(legal := game.legal_actions()) == 1:
            self._take(game, legal[0])
        mover = game.to_move
        self._player = pyspiel.PlayerId.TERMINAL if mover is None or not self._left else mover
        if mover is not None and _question(game) != Question.TURN:
            self._see(game, mover)

    def _take(self, game: Game, action: int) -> None:
        """Take one action. Others learn of whole moves only, and cannot tell a forced one."""
        before = game.copy()
        game.apply(action)
        question = _question(game)
        if not is_mid_move(question) and (action != SKIP or is_mid_move(_question(before))):
            line = f"\n{before.to_move}: {before.move_by(lambda _: action)}"
            self._memories = [memory + line for memory in self._memories]
        if question in (Question.TURN, Question.OVER):
            self._show_turn(game, dealt=game.round > before.round)

    def _show_turn(self, game: Game, dealt: bool) -> None:
        for seat in range(game.players):
            if dealt:
                hand = game.observe(seat)["observation"][_HAND].nonzero()[0].tolist()
                self._memories[seat] += f"\nis dealt {' '.join(map(action_name, hand))}"
            self._see(game, seat)

    def _see(self, game: Game, seat: int) -> None:
        """Remember the observation by its hash, which tells it from others in a few letters."""
        digest = hashlib.blake2b(game.observe(seat)["observation"].data, digest_size=8)
        self._memories[seat] += f"\nsees {digest.hexdigest()}"


def _question(game: Game) -> int:
    seat = game.to_move
    return (
        Question.OVER
        if seat is None
        else int(game.observe(seat)["observation"][_QUESTION].argmax())
    )
