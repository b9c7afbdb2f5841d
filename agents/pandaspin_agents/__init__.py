"""Players of Panda Spin, from random to champion."""

import os

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import unknown
from pandaspin_env.files import FilePath

from .base import Agent
from .greedy import GreedyAgent
from .random import RandomAgent

__all__ = ["LADDER", "Agent", "make"]

_AGENTS: dict[str, type[Agent]] = {"random": RandomAgent, "greedy": GreedyAgent}
LADDER = tuple(_AGENTS)
"""The built-in agents' names, weakest first."""


def make(
    name: FilePath, seed: int | None = None, edition: Edition | FilePath | None = None
) -> Agent:
    if name in _AGENTS:
        return _AGENTS[os.fspath(name)](seed, edition)
    raise SettingError(unknown("agent", name, LADDER))
