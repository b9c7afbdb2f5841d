"""`make`: an agent from its name, its file, or any object that can play."""

import os
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown, unknown
from pandaspin_env.formats.arguments import as_edition
from pandaspin_env.typing import FilePath

from .adapters import as_agent
from .adapters.loading import load_class, searched_first
from .adapters.plain import OpponentAgent, plays
from .adapters.sb3 import load_sb3
from .adapters.wrapping import unwrapped
from .base import Agent
from .levels import SETTINGS, LevelAgent
from .mixing import MixedAgent
from .neural.checkpoints import MASTER, SHIPPED, Checkpoint, CheckpointError
from .neural.pickled import TRUSTED, PickledAgent
from .neural.population import Population
from .neural.trained import MasterAgent, TrainedAgent
from .policy import Kind, NetworkAgent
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
        **arguments: For a class, its constructor's. For a torch module, `kind`: whether its scores
            are a "policy", the default, or "action-values"; and `inputs`: a function such as
            `network_inputs`, which is applied to the observations first. A function that is given
            a `kind` is called as a module is.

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
        own = None if isinstance(name, type) or edition else getattr(name, "edition", None)
        agent = as_agent(name, seed, own if isinstance(own, Edition) else cards, arguments)
        if edition is not None:
            agent.edition = cards
        if seed is not None and not isinstance(name, type):
            agent.reseed(seed)
    if temperature is not None:
        if kind_of(agent) is None:
            raise SettingError(
                f"{shown(name)} takes no temperature: only an agent that plays straight from a "
                "network does, such as 'master' or a checkpoint"
            )
        cast(NetworkAgent, agent).temperature = temperature
    return agent


def seat(given: Any, seed: int | None, edition: Edition | None) -> Agent:
    """As `make`, for the environments. They seed no ready-made opponent, and offer it batches."""
    if isinstance(given, Agent):
        agent = given
    elif plays(given) and not isinstance(given, type) and not hasattr(given, "new_game"):
        agent = OpponentAgent(given, seed, None)
    else:
        return make(given, seed, edition)
    if edition is not None:
        agent.edition = edition
    return agent


def kind_of(agent: Agent) -> Kind | None:
    """What an agent's scores are, if it plays straight from a network."""
    inner = unwrapped(agent)
    return inner.kind if isinstance(inner, NetworkAgent) and inner.takes_temperature else None


def is_built_in(name: Any) -> bool:
    """Whether this names a built-in agent. No file changes that: `./master` is the file."""
    if not isinstance(name, str):
        return False
    searcher, _, budget = name.partition("@")
    return name in BUILT_IN or (
        searcher in SEARCHERS and (budget.isdecimal() or not _is_file(name))
    )


def weights_of(name: FilePath) -> Checkpoint:
    """The checkpoint of `ppo` or `master`, or the one in a file or a run's folder."""
    files: dict[FilePath, Path] = {"ppo": SHIPPED, "master": MASTER}
    if is_built_in(name) and name not in files:
        raise CheckpointError(
            f"of the built-in agents only 'ppo' and 'master' are weights, not {name!r}. For a run "
            f"of that name, write './{name}'"
        )
    return Checkpoint.load(files.get(name, name))


def _named(
    name: FilePath, seed: int | None, given: Edition | None, arguments: dict[str, Any]
) -> Agent:
    text, built_in, edition = os.fspath(name), is_built_in(name), as_edition(given)
    if text.startswith(TRUSTED) and not arguments:
        return _stored(text.removeprefix(TRUSTED), seed, given, trusted=True)
    is_file = not built_in and _is_file(name)
    is_sb3, is_zip = text.startswith("sb3:") and not is_file, text.lower().endswith(".zip")
    if ":" in text and not (built_in or is_file or is_zip or is_sb3):
        return load_class(text, seed, edition, **arguments)
    for argument in arguments:
        raise SettingError(f"the agent {shown(text)} takes no argument {argument!r}")
    if built_in:
        return _built_in(text, seed, edition)
    if is_sb3:
        with searched_first(Path.cwd()):  # for the user's own policy or extractor
            return load_sb3(text.removeprefix("sb3:"), seed, edition)
    if is_zip and (zipfile.is_zipfile(text) or not os.path.exists(text)):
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
    return BUILT_IN[name](seed, edition)


def _stored(
    path: FilePath, seed: int | None, edition: Edition | None, trusted: bool = False
) -> Agent:
    """The agent in a file, or in a run's folder. A saved policy brings its own edition."""
    if is_policy(path):
        return TabularAgent(TabularPolicy.load(path), seed, edition)
    saved = Checkpoint.load(path)
    if isinstance(saved.policy, PickledAgent):
        return make(saved.policy.agent(os.fspath(path), trusted), seed, edition)
    if isinstance(population := saved.policy, Population):
        members = [
            make(TrainedAgent(None, edition, replace(saved, policy=member)), temperature=heat)
            for member, heat in zip(population.members, population.temperatures, strict=True)
        ]
        return MixedAgent(members, population.weights, seed)
    return TrainedAgent(seed, edition, saved)


def _is_file(name: FilePath) -> bool:
    return (
        not isinstance(name, str) or name.endswith((".safetensors", SUFFIX)) or os.path.exists(name)
    )
