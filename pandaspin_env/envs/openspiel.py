"""Panda Spin as an OpenSpiel game. Importing this module registers it as `pandaspin`."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np

from ..engine.encoding.observation import OBSERVATION_SIZE, Observation
from ..engine.encoding.rewards import win_rewards
from ..engine.jit.primitives import opened
from ..engine.rules.actions import ACTIONS, MAX_PLAYERS, SKIP
from ..engine.rules.state import MIN_PLAYERS, Question, State
from ..errors import IllegalMoveError, SettingError
from ..extras import require
from ..formats.arguments import whole
from ..formats.names import action_name, as_action, refusal
from ..game import Game
from ..game.settings import DEFAULT_MAX_CYCLES, DEFAULT_PLAYERS, check_env
from ..game.spelling import MID_MOVE, move_ended_by
from .spaces import decode

require("openspiel", "pyspiel")

import pyspiel  # noqa: E402

__all__ = ["PandaSpinGame", "PandaSpinState"]

# Chance draws the game's seed, a byte at a time. The engine deals everything from that.
SEED_BYTES = 4
BYTE = 256

# OpenSpiel has neither None nor lists, so "" is "at random", and a list is words with spaces.
_DEFAULTS: dict[str, Any] = {
    "players": DEFAULT_PLAYERS,
    "abilities": True,
    "variant": False,
    "mandate": "",
    "suits": "",
    "panda": "",
    "edition": "",
    "episode": "game",
    "max_cycles": DEFAULT_MAX_CYCLES,
}
_TYPE = pyspiel.GameType(
    short_name="pandaspin",
    long_name="Panda Spin with Mandate of Heaven",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=MIN_PLAYERS,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


class PandaSpinGame(pyspiel.Game):
    """The actions, observations and `win` reward of `pandaspin_v0`."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        settings: Any = {**_DEFAULTS, **(params or {})}
        for name in ("mandate", "suits"):
            settings[name] = settings[name].split()
        for name in ("mandate", "suits", "panda", "edition"):
            settings[name] = settings[name] or None
        self._episodes = check_env(settings.pop("players"), settings)
        players = self._episodes.setup.players
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=BYTE,
            num_players=players,
            min_utility=-1 / (players - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=self._episodes.max_cycles,
        )
        super().__init__(_TYPE, info, params or {})

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickling drops a Python game's attributes."""
        return PandaSpinGame, (self.get_parameters(),)

    def new_initial_state(self) -> "PandaSpinState":
        return PandaSpinState(self)

    def max_chance_nodes_in_history(self) -> int:
        return SEED_BYTES

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        own_cards = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or not kind.public_info or not own_cards:
            raise SettingError("an observer sees the table and one seat's cards, with no params")
        return _Observer(kind.perfect_recall)


class PandaSpinState(pyspiel.State):
    """A game, and each seat's memory of it: the public moves, its own views and its actions."""

    def __init__(self, game: PandaSpinGame) -> None:
        super().__init__(game)
        self._seed = b""
        self._game: Game | None = None
        self._player = pyspiel.PlayerId.CHANCE
        self._left = game.max_game_length()
        self._memories = [f"seat {seat}" for seat in range(game.num_players())]

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == pyspiel.PlayerId.TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(byte, 1 / BYTE) for byte in range(BYTE)]

    def returns(self) -> list[float]:
        """A game cut short by `max_cycles` pays nobody."""
        winner = None if self._game is None else self._game.winner
        return win_rewards(-1 if winner is None else winner, len(self._memories)).tolist()

    def resample_from_infostate(
        self, player: int, sampler: Callable[[], float]
    ) -> "PandaSpinState":
        """`Game.determinize`. The result has no history, and the other seats' memories are new."""
        state = self.get_game().new_initial_state()
        if self._game is not None:
            state._game = game = self._game.determinize(player, int(sampler() * 2**53))
            state._player, state._left = self._player, self._left
            for seat in range(game.players):
                state._see(game, seat)
            state._memories[player] = self._memories[player]
        return state

    def __str__(self) -> str:
        return f"seed so far: {list(self._seed)}" if self._game is None else str(self._game)

    def _legal_actions(self, player: int) -> list[int]:
        return [] if self._game is None else self._game.legal_actions()

    def _action_to_string(self, player: int, action: int) -> str:
        return f"seed byte {action}" if player == pyspiel.PlayerId.CHANCE else action_name(action)

    def _apply_action(self, action: int) -> None:
        if self.is_terminal():
            raise IllegalMoveError("the game is over")
        if (game := self._game) is not None:
            if as_action(action) not in game.legal_actions():
                raise IllegalMoveError(refusal(action, game.observe(self._player)["action_mask"]))
            self._memories[self._player] += f"\nchooses {action_name(action)}"
            self._left -= 1
            self._take(game, action)
        else:
            self._seed += bytes([whole("a chance outcome", action, 0, BYTE - 1)])
            if len(self._seed) < SEED_BYTES:
                return
            setup, seed = self.get_game()._episodes.setup, int.from_bytes(self._seed)
            self._game = game = Game.from_setup(setup, seed)
            self._show_turn(game, dealt=True)
        while game._state.choices == 1:
            self._take(game, game.legal_actions()[0])
        mover = game.to_move
        self._player = pyspiel.PlayerId.TERMINAL if mover is None or not self._left else mover
        if mover is not None and game._state.question != Question.TURN:
            self._see(game, mover)

    def _take(self, game: Game, action: int) -> None:
        """Take one action. Others learn of whole moves only, and cannot tell a forced one."""
        before = opened(game._data.copy(), State)
        game.apply(action)
        question = game._state.question
        if question not in MID_MOVE and (action != SKIP or before.question in MID_MOVE):
            line = f"\n{before.seat}: {move_ended_by(action, before)}"
            self._memories = [memory + line for memory in self._memories]
        if question in (Question.TURN, Question.OVER):
            self._show_turn(game, dealt=game.round > before.rounds)

    def _show_turn(self, game: Game, dealt: bool) -> None:
        for seat in range(game.players):
            if dealt:
                hand = decode(game.observe(seat))["hand_white"].nonzero()[0].tolist()
                self._memories[seat] += f"\nis dealt {' '.join(map(action_name, hand))}"
            self._see(game, seat)

    def _see(self, game: Game, seat: int) -> None:
        """Remember the observation by its hash, which tells it from others in a few letters."""
        digest = hashlib.blake2b(game.observe(seat)["observation"].data, digest_size=8)
        self._memories[seat] += f"\nsees {digest.hexdigest()}"


class _Observer:
    """OpenSpiel's Python observer. With perfect recall there is a string and no tensor."""

    def __init__(self, recall: bool) -> None:
        self.tensor = None if recall else np.zeros(OBSERVATION_SIZE, np.float32)
        self.dict = {} if self.tensor is None else {"observation": self.tensor}

    def set_from(self, state: PandaSpinState, player: int) -> None:
        if self.tensor is not None:
            game = state._game
            self.tensor[:] = 0 if game is None else game.observe(player)["observation"]

    def string_from(self, state: PandaSpinState, player: int) -> str:
        if self.tensor is None or state._game is None:
            return state._memories[whole("seat", player, 0, len(state._memories) - 1)]
        seen = state._game.observe(player)["observation"]
        return " ".join(f"{_LABELS[place]}={seen[place]}" for place in seen.nonzero()[0])


_LABELS = [
    name + "".join(f"[{index}]" for index in place)
    for name, field in Observation.fields.items()
    for place in np.ndindex(field.shape)
]

pyspiel.register_game(_TYPE, PandaSpinGame)
