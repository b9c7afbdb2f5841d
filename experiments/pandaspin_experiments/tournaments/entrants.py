"""Agents as they travel to other processes and machines, which may share no disk with this one."""

import copy
import os
import pickle
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from pandaspin_agents import Agent, make
from pandaspin_agents.loading import forget_edited
from pandaspin_agents.loading.folders import IsolatedAgent, arrived, pickle_by_value, unpickled
from pandaspin_agents.loading.sources import Sources
from pandaspin_agents.neural.trained import TrainedAgent
from pandaspin_agents.plain import CustomAgent, as_agent, described
from pandaspin_agents.registry import is_built_in
from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown

from ..options import named_agent
from .fingerprints import Contents, contents_of

# A job should last from about a second to a minute: worth sending, and cheap to lose.
BATCHED_DEALS, ONE_BY_ONE_DEALS, SEARCHING_DEALS = 125, 25, 5


@dataclass(frozen=True)
class Entrant:
    """An agent's name, and the means to make a fresh copy of it anywhere."""

    name: str
    fingerprint: str
    """Changes with the agent's state or source, so that its kept jobs are played again."""
    deals_per_job: int
    source: str | Agent | bytes
    """A name for `make`, or the agent itself, which arrives in another process as a pickle."""
    suspect: bool = False
    """It is neither built in nor a checkpoint, so it may change while its fingerprint does not."""
    files: Sources = field(default_factory=dict)
    """The user's files that it may import later, for a worker that does not have them."""
    modules: tuple[str, ...] = ()
    """The user's modules, whose code goes into its pickle."""
    path: Path | None = None
    """The checkpoint that it was loaded from."""

    def agent(self, seed: int, edition: Edition) -> Agent:
        """A new copy of the agent."""
        if isinstance(self.source, str):
            return make(self.source, seed, edition)
        try:
            agent = self._copy()
            if getattr(agent, "edition", edition) != edition:
                agent.edition = edition
            agent.reseed(seed)
        except Exception as error:
            problem = f"cannot be made again for a job: {described(error)}"
            raise SettingError(f"agent {shown(self.name)} {problem}") from error
        return agent

    def _copy(self) -> Agent:
        """So that no job sees what another left in the agent."""
        if isinstance(self.source, bytes):
            if self.files:
                return unpickled(self.source, arrived(tuple(self.files.items())))
            return pickle.loads(self.source)
        assert isinstance(self.source, Agent)
        try:
            return copy.deepcopy(self.source)
        except Exception:  # one that holds a lock plays as it is
            return self.source

    def __reduce__(self) -> tuple[Any, ...]:
        facts = self.name, self.fingerprint, self.deals_per_job
        return Entrant, (*facts, self._parcel, self.suspect, self.files)

    @cached_property
    def _parcel(self) -> str | bytes:
        if not isinstance(self.source, Agent):
            return self.source
        try:
            return pickle_by_value(self.source, self.modules)
        except Exception as error:
            raise SettingError(
                f"agent {shown(self.name)} cannot be pickled for another process ({error}): use "
                "workers=1, or name it as a module:Class that the workers can import"
            ) from error


def enter(agent: Any, edition: Edition, remote: bool = False, name: str | None = None) -> Entrant:
    """Make an agent once, to check it, and return the means to make it again.

    Args:
        agent: A name for `make`, which may begin with `NAME=`; or a class or an object with `act`.
        edition: The edition that it will play.
        remote: The workers cannot import the user's modules.
        name: What reports call it, in place of its own name.
    """
    forget_edited()  # a worker would read the files as they are now
    given = os.fspath(agent) if isinstance(agent, os.PathLike) else None
    own_name = given
    if isinstance(agent, str):
        own_name, agent = named_agent(agent)
        given = agent
    made = as_agent(agent, 0, edition) if given is None else make(agent, 0, edition)
    name = name or own_name or getattr(agent, "__name__", None) or _class_name(agent)
    found, on_disk = contents_of(made), given is not None and os.path.exists(given)
    deals = _deals_per_job(made, found)
    if given and is_built_in(agent):
        return Entrant(name, given, deals, given)
    entrant = Entrant(name, found.fingerprint, deals, made, suspect=type(made) is not TrainedAgent)
    # A worker on another machine can make it by name only if that names an installed module.
    installed = given and given.partition(":")[0] in sys.modules and not _is_users(found)
    if given and not on_disk and (installed or not remote):
        return replace(entrant, source=given)
    path, files = Path(str(given)).resolve() if on_disk else None, found.sources if remote else {}
    return replace(entrant, files=files, modules=tuple(found.modules), path=path)


def enter_all(
    agents: Iterable[Any] | Mapping[str, Any], edition: Edition, remote: bool
) -> list[Entrant]:
    """`enter` each agent of a list, or of a dict by name. A second `greedy` is named `greedy#2`."""
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise SettingError(f"agents must be a list, or a dict by name, not {shown(agents)}")
    if isinstance(agents, Mapping):
        entrants = [enter(agent, edition, remote, str(name)) for name, agent in agents.items()]
    else:
        entrants = [enter(agent, edition, remote) for agent in agents]
    named: dict[str, Entrant] = {}
    for entrant in entrants:
        names = (entrant.name + (f"#{n}" if n > 1 else "") for n in count(1))
        name = next(name for name in names if name not in named)
        named[name] = replace(entrant, name=name)
    return list(named.values())


def suspects(*entrants: Entrant) -> tuple[str, ...]:
    """For a `Job`: the names of those whose kept jobs must be checked by playing."""
    return tuple(entrant.name for entrant in entrants if entrant.suspect)


def _class_name(agent: Any) -> str:
    inner = agent.agent if isinstance(agent, IsolatedAgent) else agent
    return type(inner.player if isinstance(inner, CustomAgent) else inner).__name__


def _is_users(found: Contents) -> bool:
    return bool(found.modules) or IsolatedAgent in found.classes


def _deals_per_job(agent: Agent, found: Contents) -> int:
    bases = {base for cls in found.classes for base in cls.__mro__}
    if any(base.__module__.startswith("pandaspin_agents.search") for base in bases):
        return SEARCHING_DEALS
    return BATCHED_DEALS if agent.batched and not _is_users(found) else ONE_BY_ONE_DEALS
