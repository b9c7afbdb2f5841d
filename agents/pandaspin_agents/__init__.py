"""Players of Panda Spin, from random to champion."""

import os
from pathlib import Path

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown, unknown
from pandaspin_env.files import FilePath
from pandaspin_env.settings import as_edition

from .base import Agent, Assessment
from .champion import ChampionAgent
from .checkpoints import Checkpoint, CheckpointError
from .custom import load_class
from .greedy import GreedyAgent
from .heuristic import HeuristicAgent, SearchAgent
from .random import RandomAgent
from .trained import EditionWarning, TrainedAgent

__all__ = ["LADDER", "Agent", "Assessment", "CheckpointError", "EditionWarning", "make"]

_AGENTS: dict[str, type[Agent]] = {
    "random": RandomAgent,
    "greedy": GreedyAgent,
    "heuristic": HeuristicAgent,
    "search": SearchAgent,
    "ppo": TrainedAgent,
    "champion": ChampionAgent,
}
_SEARCHERS = {"search": SearchAgent, "champion": ChampionAgent}
LADDER = tuple(_AGENTS)
"""The built-in agents' names, weakest first."""


def make(
    name: FilePath, seed: int | None = None, edition: Edition | FilePath | None = None
) -> Agent:
    """An agent of the ladder, a checkpoint by its path or its run's, or a `module:Class`.

    `search@200` and `champion@16` set a budget. `edition` is the one that the agent will play.
    """
    if not isinstance(name, str | os.PathLike):
        raise SettingError(f"an agent is given by its name or its path, not {shown(name)}")
    if name in _AGENTS:
        return _AGENTS[os.fspath(name)](seed, edition)
    if (
        not isinstance(name, str)
        or name.endswith(".safetensors")
        or (name and os.path.exists(name))
    ):
        return TrainedAgent(seed, edition, Checkpoint.load(name))
    kind, _, budget = name.partition("@")
    if kind in _SEARCHERS:
        return _SEARCHERS[kind](seed, edition, _number(budget))
    if ":" in name:
        return load_class(name, seed, as_edition(edition))
    if len(Path(name).parts) > 1:
        raise CheckpointError(f"there is no checkpoint at {shown(name)}")
    raise SettingError(unknown("agent", name, LADDER))


def _number(budget: str) -> int:
    if not (budget.isdecimal() and len(budget) < 20):
        raise SettingError(f"the budget after '@' must be a whole number, not {shown(budget)}")
    return int(budget)
