"""Players of Panda Spin, from random to champion."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pandaspin_env import Edition, SettingError, aliases
from pandaspin_env.envs.opponents import ForfeitError
from pandaspin_env.errors import shown, unknown
from pandaspin_env.formats.arguments import as_edition
from pandaspin_env.typing import FilePath

from .base import Agent, Assessment
from .loading import load_class
from .neural.checkpoints import Checkpoint, CheckpointError
from .neural.trained import EditionWarning, TrainedAgent
from .scripted.greedy import GreedyAgent
from .scripted.heuristic import HeuristicAgent
from .scripted.random import RandomAgent
from .search.champion import ChampionAgent
from .search.heuristic_search import SearchAgent

__all__ = [
    "LADDER",
    "Agent",
    "Assessment",
    "CheckpointError",
    "EditionWarning",
    "ForfeitError",
    "make",
]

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

if not TYPE_CHECKING:
    __getattr__ = partial(aliases.old_module, __name__)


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
