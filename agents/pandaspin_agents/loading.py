"""Importing a user's own agent, named as `module:Class`."""

import os
import sys
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown, unknown

from .base import Agent
from .plain import as_agent, described, plays


def load_class(name: str, seed: int | None, edition: Edition) -> Agent:
    """The agent named `module:Class` or `file.py:Class`. The current folder is searched first."""
    place, _, attribute = name.rpartition(":")
    module = _module(place, name)
    if not hasattr(module, attribute):
        classes = [key for key, value in vars(module).items() if plays(value)]
        problem = unknown("class", attribute, classes) if classes else "it has no class with `act`"
        raise SettingError(f"agent {shown(name)}: {problem}")
    return as_agent(getattr(module, attribute), seed, edition)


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
