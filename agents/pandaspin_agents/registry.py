"""`make`: an agent from its name, its file, or any object that can play."""

import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown, unknown
from pandaspin_env.formats.arguments import as_edition
from pandaspin_env.typing import FilePath

from .base import Agent
from .levels import SETTINGS, LevelAgent
from .loading import load_class
from .models import load_sb3
from .neural.checkpoints import FILE_NAME, MASTER, SHIPPED, Checkpoint, CheckpointError
from .neural.trained import MasterAgent, TrainedAgent
from .plain import as_agent
from .policy import NetworkAgent
from .scripted.greedy import GreedyAgent
from .scripted.heuristic import HeuristicAgent
from .scripted.random import RandomAgent
from .search.champion import ChampionAgent
from .search.grandmaster import GrandmasterAgent
from .search.heuristic_search import SearchAgent
from .tabular import SUFFIX, TabularAgent, TabularPolicy, is_policy

BUILT_IN: dict[str, Callable[[int | None, Edition], Agent]] = {
    "random": RandomAgent,
    "greedy": GreedyAgent,
    "heuristic": HeuristicAgent,
    "ppo": TrainedAgent,
    "search": SearchAgent,
    "champion": ChampionAgent,
    "master": MasterAgent,
    "grandmaster": GrandmasterAgent,
    **{name: partial(LevelAgent, level) for name, level in SETTINGS.items()},
}
SEARCHERS: dict[str, Callable[[int | None, Edition, int], Agent]] = {
    "search": SearchAgent,
    "champion": ChampionAgent,
    "grandmaster": GrandmasterAgent,
}
"""Those that take a budget, as in `search@200`."""
LADDER = tuple(name for name in BUILT_IN if name not in SETTINGS)
"""The names of the built-in agents other than the levels, weakest first."""
LEVELS = tuple(SETTINGS)
"""The names of the built-in agents that are meant for people to play against, easiest first."""
# These names win over a checkpoint of the same name. Any other gives way to it, so that adding a
# built-in agent never changes what a user's command means.
RESERVED = ("random", "greedy", "heuristic", "search", "ppo", "champion")


def make(
    name: Any,
    seed: int | None = None,
    edition: Edition | FilePath | None = None,
    *,
    temperature: float | None = None,
    **arguments: Any,
) -> Agent:
    """Make an agent.

    Args:
        name: A built-in agent's name, with a budget for a searcher, as in `search@200`. A
            checkpoint, or the folder of a run or of a solved game. `sb3:model.zip`. `module:Class`
            or `file.py:Class`. Or the thing itself: a class or an object with `act`, a function
            from an observation to an action, a torch module, or a Stable-Baselines3 model.
        seed: Fixes the agent's random choices.
        edition: The edition that it will play, or its file. None is the house edition.
        temperature: For a network. At 0 it takes its best action, at 1 it draws from its policy,
            and above 1 it plays more at random. None leaves the agent's own setting.
        **arguments: For a class, its constructor's. For a torch module, `inputs`: a function
            such as `network_inputs`, which is applied to the observations first.

    Raises:
        SettingError: There is no such agent, or it does not take these arguments.
        CheckpointError: The file is missing or is not a checkpoint.

    Example:
        >>> make("ppo", seed=0, temperature=0.5)
        <TrainedAgent>
    """
    cards = as_edition(edition)
    if isinstance(name, str | os.PathLike):
        agent = _named(name, seed, None if edition is None else cards, arguments)
    else:
        agent = as_agent(name, seed, cards, arguments)
        if edition is not None:
            agent.edition = cards
        if seed is not None and not isinstance(name, type):
            agent.reseed(seed)
    if temperature is not None:
        if not (isinstance(agent, NetworkAgent) and agent.takes_temperature):
            raise SettingError(
                f"{shown(name)} takes no temperature: only an agent that plays straight from a "
                "network does, such as 'master' or a checkpoint"
            )
        agent.temperature = temperature
    return agent


def is_built_in(name: Any) -> bool:
    """Whether `make` takes this for a built-in agent, and not for a file in the current folder."""
    if not isinstance(name, str):
        return False
    if name in BUILT_IN:
        return name in RESERVED or not _is_checkpoint(name)
    return name.partition("@")[0] in SEARCHERS and not _is_file(name)


def weights_of(name: FilePath) -> Checkpoint:
    """The checkpoint of `ppo` or `master`, or the one in a file or a run's folder."""
    files: dict[FilePath, Path] = {"ppo": SHIPPED, "master": MASTER}
    return Checkpoint.load(files[name] if name in files and is_built_in(name) else name)


def _named(
    name: FilePath, seed: int | None, given: Edition | None, arguments: dict[str, Any]
) -> Agent:
    text, built_in, edition = os.fspath(name), is_built_in(name), as_edition(given)
    is_file = not built_in and _is_file(name)
    is_zip = text.lower().endswith(".zip")
    if ":" in text and not (built_in or is_file or is_zip or _is_sb3(text)):
        return load_class(text, seed, edition, **arguments)
    for argument in arguments:
        raise SettingError(f"the agent {shown(text)} takes no argument {argument!r}")
    if built_in:
        return _built_in(text, seed, edition)
    if _is_sb3(text) and not is_file:
        return load_sb3(text.removeprefix("sb3:"), seed, edition)
    if is_zip and not _is_checkpoint(text):
        raise SettingError(
            f"{shown(text)} is not a checkpoint. If it is a Stable-Baselines3 model, name it "
            f"{shown('sb3:' + text)}. The prefix is needed because loading such a file can run "
            "code: do so only if you trust it"
        )
    if is_file:
        return _stored(name, seed, given)
    if len(Path(text).parts) > 1:
        raise CheckpointError(f"there is no checkpoint at {shown(text)}")
    raise SettingError(unknown("agent", text, BUILT_IN))


def _built_in(name: str, seed: int | None, edition: Edition) -> Agent:
    if name not in BUILT_IN:
        kind, _, budget = name.partition("@")
        if not (budget.isdecimal() and len(budget) < 20):
            raise SettingError(f"the budget after '@' must be a whole number, not {shown(budget)}")
        return SEARCHERS[kind](seed, edition, int(budget))
    if _is_checkpoint(name):
        warnings.warn(
            f"{name!r} is the built-in agent, not the checkpoint of that name in this folder; "
            f"for the checkpoint, write './{name}'",
            stacklevel=4,
        )
    return BUILT_IN[name](seed, edition)


def _stored(path: FilePath, seed: int | None, edition: Edition | None) -> Agent:
    """The agent in a file, or in a run's folder. A saved policy brings its own edition."""
    if is_policy(path):
        return TabularAgent(TabularPolicy.load(path), seed, edition)
    return TrainedAgent(seed, edition, Checkpoint.load(path))


def _is_sb3(name: str) -> bool:
    """`sb3:Bot` is still the class in a user's own sb3.py, if there is one and no such model."""
    module, _, rest = name.partition(":")
    own = rest.isidentifier() and os.path.isfile("sb3.py") and not os.path.isfile(f"{rest}.zip")
    return module == "sb3" and ":" in name and not own


def _is_file(name: FilePath) -> bool:
    return (
        not isinstance(name, str) or name.endswith((".safetensors", SUFFIX)) or os.path.exists(name)
    )


def _is_checkpoint(name: str) -> bool:
    """A folder counts even if its checkpoint is damaged, so that the user hears of that."""
    if not os.path.isfile(name):
        return os.path.isfile(os.path.join(name, FILE_NAME)) or is_policy(name)
    try:
        Checkpoint.load(name)
    except CheckpointError:
        return False
    return True
