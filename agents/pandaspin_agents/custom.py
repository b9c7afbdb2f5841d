"""A user's own agent: any class with `act`, named as `module:Class`."""

import inspect
import os
import sys
import sysconfig
import traceback
from collections.abc import Mapping
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from pandaspin_env import Edition, SettingError
from pandaspin_env.engine.layout import Array, Bytes
from pandaspin_env.errors import shown, unknown
from pandaspin_env.names import as_action
from pandaspin_env.settings import as_seed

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


def load_class(name: str, seed: int | None, edition: Edition) -> Agent:
    """The agent named `module:Class` or `file.py:Class`. The current folder is searched first."""
    place, _, attribute = name.rpartition(":")
    module = _module(place, name)
    if not hasattr(module, attribute):
        classes = [key for key, value in vars(module).items() if _plays(value)]
        problem = unknown("class", attribute, classes) if classes else "it has no class with `act`"
        raise SettingError(f"agent {shown(name)}: {problem}")
    return as_agent(getattr(module, attribute), seed, edition)


def as_agent(player: Any, seed: int | None, edition: Edition) -> Agent:
    """An `Agent` from a class or an object with `act`.

    A class is given `seed` and `edition` if its constructor has parameters of those names.
    """
    if not _plays(player):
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


def _plays(player: Any) -> bool:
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


def _module(place: str, name: str) -> ModuleType:
    path = Path(place).expanduser().absolute()
    folder, module = (str(path.parent), path.stem) if path.suffix == ".py" else (os.getcwd(), place)
    if not all(module.split(".")):
        raise SettingError(f"agent {shown(name)}: expected module:Class, such as my_agent:MyAgent")
    sys.path.insert(0, folder)
    invalidate_caches()
    try:
        return import_module(module)
    except (Exception, SystemExit) as error:
        absent = isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(
            f"{error.name}."
        )
        problem = f"there is no module {shown(module)} in {folder}, and none is installed"
        if not absent:
            problem = f"importing {shown(module)} raised {described(error)}"
        raise SettingError(f"agent {shown(name)}: {problem}") from error
    finally:
        # The module may import its neighbours later, but they must not hide a library.
        sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)
