"""Making an `Agent` of a plain class or object with `act`."""

import inspect
import os
import sysconfig
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import as_seed
from pandaspin_env.formats.names import as_action
from pandaspin_env.typing import Array, Bytes

from .base import Agent


class CustomAgent(Agent):
    """Makes an `Agent` of any object with `act`, which is shown one observation at a time."""

    def __init__(self, player: Any, seed: int | None, edition: Edition) -> None:
        self.player, self.edition = player, edition
        self.rng = np.random.default_rng(as_seed(seed))
        self._own_player = False  # made here from its class, so it can be made again

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        if hasattr(self.player, "reseed"):
            self.player.reseed(seed)
        elif self._own_player and "seed" in _parameters(type(self.player)):
            self.player = _built(type(self.player), seed, self.edition)

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        rows = zip(observations, masks, strict=True)
        actions = [self.player.act({"observation": row, "action_mask": mask}) for row, mask in rows]
        return np.array([as_action(action) for action in actions], np.int64)


def as_agent(player: Any, seed: int | None, edition: Edition) -> Agent:
    """An `Agent` from a class or an object with `act`.

    A class is given `seed` and `edition` if its constructor has parameters of those names.
    """
    if not plays(player):
        raise SettingError(f"{shown(player)} is not an agent: it has no method act(observation)")
    built = _built(player, seed, edition) if isinstance(player, type) else player
    if isinstance(built, Agent):
        return built
    agent = CustomAgent(built, seed, edition)
    agent._own_player = built is not player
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


def _built(cls: type, seed: int | None, edition: Edition) -> Any:
    offered = {"seed": seed, "edition": edition}
    try:
        return cls(**{key: offered[key] for key in offered.keys() & _parameters(cls)})
    except (Exception, SystemExit) as error:
        raise SettingError(f"agent {cls.__name__} cannot be made: {described(error)}") from error
