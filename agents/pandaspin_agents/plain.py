"""Making an `Agent` of a user's own class, object, function or model."""

import copy
import inspect
import os
import sysconfig
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pandaspin_env import Edition, SettingError
from pandaspin_env.envs.memory import fresh_memory, history_wanted
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import as_seed
from pandaspin_env.formats.names import as_action
from pandaspin_env.typing import Array, Bytes

from .base import Agent
from .models import is_model, model_agent


class CustomAgent(Agent):
    """An object with `act`, or a function, which is shown one observation at a time.

    If the object has `new_game()`, each game and seat gets a copy of it, which is its memory.
    """

    batched = False
    _arguments: Mapping[str, Any] | None = None

    def __init__(self, player: Any, seed: int | None, edition: Edition) -> None:
        self.player, self.edition = player, edition
        self.history = history_wanted(player)
        self.rng = np.random.default_rng(as_seed(seed))
        self._own_player = False  # made here from its class, so it can be made again

    def __repr__(self) -> str:
        return f"<{getattr(self.player, '__name__', type(self.player).__name__)}>"

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self.player = self._reseeded(self.player, seed)

    def new_memory(self, count: int) -> Any:
        if not callable(getattr(self.player, "new_game", None)):
            return fresh_memory(self.player, count)
        players = np.empty(count, object)
        for row, seed in enumerate(self.rng.integers(2**32, size=count).tolist()):
            players[row] = player = self._reseeded(self._copy(), seed)
            player.new_game()
        return players

    def decide(
        self, observations: Bytes, masks: Bytes, history: Bytes | None = None, memory: Any = None
    ) -> Array:
        actions = self._each("act", observations, masks, history, memory)
        return np.array([as_action(action) for action in actions], np.int64)

    def _probabilities(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        if not callable(getattr(self.player, "probabilities", None)):
            return super()._probabilities(observations, masks, **extras)
        return np.array(self._each("probabilities", observations, masks, **extras), float)

    def _extras(self, observation: Mapping[str, Any], memory: Any, rows: int) -> dict[str, Any]:
        # A class that has only `act` may keep a number named `history` for its own use.
        if memory is None and "history" not in observation and self.new_memory(0) is None:
            return {}
        return super()._extras(observation, memory, rows)

    def _each(
        self,
        method: str,
        observations: Bytes,
        masks: Bytes,
        history: Bytes | None = None,
        memory: Any = None,
    ) -> list[Any]:
        """Call the player's method for each row."""
        answers = []
        for row, (observation, mask) in enumerate(zip(observations, masks, strict=True)):
            seen = {"observation": observation, "action_mask": mask}
            if history is not None:
                seen["history"] = history[row]
            if memory is None:
                answers.append(getattr(self.player, method, self.player)(seen))
            elif hasattr(self.player, "new_game"):
                answers.append(getattr(memory[row], method)(seen))
            else:
                answers.append(getattr(self.player, method)(seen, memory[row : row + 1]))
        return answers

    def _reseeded(self, player: Any, seed: int | None) -> Any:
        if hasattr(player, "reseed"):
            player.reseed(seed)
        elif self._own_player and "seed" in _parameters(type(player)):
            return _built(type(player), seed, self.edition, self._arguments)
        return player

    def _copy(self) -> Any:
        try:
            return copy.deepcopy(self.player)
        except Exception as error:
            if self._own_player:
                return _built(type(self.player), 0, self.edition, self._arguments)
            raise SettingError(
                f"{shown(self)} has new_game(), so each game and seat needs a copy of it, but "
                f"copying raised {described(error)}; give its class instead"
            ) from error


def as_agent(
    player: Any, seed: int | None, edition: Edition, arguments: Mapping[str, Any] | None = None
) -> Agent:
    """An `Agent` from a class or an object with `act`, a function, or a torch or SB3 model.

    A class is given `seed` and `edition` if its constructor has parameters of those names,
    and then `arguments`.
    """
    is_class = isinstance(player, type)
    if not (plays(player) or is_model(player) or (callable(player) and not is_class)):
        raise SettingError(
            f"{shown(player)} is not an agent: it has no method act(observation). An agent is "
            "given by its name or its path, or is such an object, a function or a model"
        )
    if is_model(player) and not plays(player):
        model = _built(player, seed, edition, arguments) if is_class else player
        return model_agent(model, seed, edition, **({} if is_class else arguments or {}))
    if arguments and not is_class:
        raise SettingError(f"{shown(player)} is not a class, so it takes no arguments")
    built = _built(player, seed, edition, arguments) if is_class else player
    if isinstance(built, Agent):
        return built
    agent = CustomAgent(built, seed, edition)
    agent._own_player, agent._arguments = built is not player, arguments
    return agent


def described(error: BaseException) -> str:
    """An exception in a line, with the last place in the user's code that it passed through."""
    ours = tuple(f"{os.sep}pandaspin_{part}{os.sep}" for part in ("env", "agents", "experiments"))
    libraries = (*(sysconfig.get_path(kind) for kind in ("stdlib", "purelib")), "<frozen")
    places = [
        f" (in {frame.name}, line {frame.lineno} of {Path(frame.filename).name})"
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(libraries) and not any(p in frame.filename for p in ours)
    ]
    return f"{type(error).__name__}: {error}{''.join(places[-1:])}"


def plays(player: Any) -> bool:
    return callable(getattr(player, "act", None))


def _parameters(cls: type) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(cls).parameters
    except ValueError:  # a class written in C may not say
        return {}


def _built(
    cls: type, seed: int | None, edition: Edition, arguments: Mapping[str, Any] | None
) -> Any:
    offered = {"seed": seed, "edition": edition}
    wanted = {key: offered[key] for key in offered.keys() & _parameters(cls)}
    try:
        return cls(**{**wanted, **(arguments or {})})
    except (Exception, SystemExit) as error:
        raise SettingError(f"agent {cls.__name__} cannot be made: {described(error)}") from error
