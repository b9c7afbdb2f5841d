"""Agents as they travel to other processes and machines, which may share no disk with this one."""

import copy
import hashlib
import os
import pickle
import secrets
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle

from pandaspin_agents import LADDER, Agent, make
from pandaspin_agents.plain import CustomAgent, as_agent, described
from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown

# A job should last from about a second to a minute: worth sending, and cheap to lose.
BATCHED_DEALS, ONE_BY_ONE_DEALS, SEARCHING_DEALS = 125, 25, 5
SEARCHING = ("Search", "Champion")


@dataclass(frozen=True)
class Entrant:
    """An agent's name, and the means to make a fresh copy of it anywhere."""

    name: str
    fingerprint: str
    """Changes whenever the agent may play differently, so that its kept jobs are played again."""
    deals_per_job: int
    source: str | Agent | bytes
    """A name for `make`, or the agent itself, which arrives in another process as a pickle."""
    modules: tuple[str, ...] = ()
    """The user's modules, whose code goes into that pickle."""

    def agent(self, seed: int, edition: Edition) -> Agent:
        if isinstance(self.source, str):
            return make(self.source, seed, edition)
        try:
            agent = (
                pickle.loads(self.source) if isinstance(self.source, bytes) else _copy(self.source)
            )
            agent.reseed(seed)
        except Exception as error:
            problem = f"cannot be made again for a job: {described(error)}"
            raise SettingError(f"agent {shown(self.name)} {problem}") from error
        return agent

    def __reduce__(self) -> tuple[Any, ...]:
        return Entrant, (self.name, self.fingerprint, self.deals_per_job, self._parcel)

    @cached_property
    def _parcel(self) -> str | bytes:
        if not isinstance(self.source, Agent):
            return self.source
        try:
            return _pickled(self.source, self.modules)
        except Exception as error:
            raise SettingError(
                f"agent {shown(self.name)} cannot be pickled for another process ({error}): use "
                "workers=1, or name it as a module:Class that the workers can import"
            ) from error


def enter(agent: Any, edition: Edition, remote: bool = False, name: str | None = None) -> Entrant:
    """From a name for `make`, or from a class or an object with `act`. It is tried at once.

    `remote` is for workers that cannot import the user's modules.
    """
    given = os.fspath(agent) if isinstance(agent, str | os.PathLike) else None
    made = as_agent(agent, 0, edition) if given is None else make(given, 0, edition)
    cls = type(made.player if isinstance(made, CustomAgent) else made)
    modules = _users_modules(cls)
    deals = ONE_BY_ONE_DEALS if modules or isinstance(made, CustomAgent) else BATCHED_DEALS
    if cls.__name__.startswith(SEARCHING):
        deals = SEARCHING_DEALS
    built_in = given is not None and given.partition("@")[0] in LADDER
    fingerprint = str(given) if built_in else _fingerprint(made, modules)
    by_name = built_in or (given and not os.path.exists(given) and not (remote and modules))
    source = str(given) if by_name else made
    return Entrant(name or given or cls.__name__, fingerprint, deals, source, tuple(modules))


def enter_all(
    agents: Iterable[Any] | Mapping[str, Any], edition: Edition, remote: bool
) -> list[Entrant]:
    """From a list, or a dict by name. A second `greedy` is named `greedy#2`."""
    if isinstance(agents, Mapping):
        return [enter(agent, edition, remote, str(name)) for name, agent in agents.items()]
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise SettingError(f"agents must be a list, or a dict by name, not {shown(agents)}")
    entrants, seen = [], Counter[str]()
    for agent in agents:
        entrant = enter(agent, edition, remote)
        seen[entrant.name] += 1
        name = entrant.name + (f"#{seen[entrant.name]}" if seen[entrant.name] > 1 else "")
        entrants.append(replace(entrant, name=name))
    return entrants


def _users_modules(cls: type) -> dict[str, Path | None]:
    """The class's module and those loaded from beside it, unless it is part of a library."""

    def file_of(name: str) -> Path | None:
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        return Path(file).absolute() if isinstance(file, str) else None

    def is_users(name: str) -> bool:
        file = file_of(name) or Path()
        installed = {"site-packages", "dist-packages", "pandaspin_experiments"} & set(file.parts)
        return not installed and not name.startswith(("pandaspin_env", "pandaspin_agents"))

    own = file_of(cls.__module__)
    if not is_users(cls.__module__):
        return {}
    if own is None:
        return {cls.__module__: None}
    depth = cls.__module__.count(".") + (own.stem == "__init__")
    folder = own.parents[min(depth, len(own.parents) - 1)]
    files = {name: file_of(name) for name in sorted(sys.modules)}
    beside: dict[str, Path | None] = {
        name: file
        for name, file in files.items()
        if file
        and file.suffix == ".py"
        and file.with_suffix("").is_relative_to(folder.joinpath(*name.split(".")))
        and is_users(name)
    }
    return beside | {cls.__module__: own}


def _copy(agent: Agent) -> Agent:
    """So that no job sees what another left in the agent. One that holds a lock plays as it is."""
    try:
        return copy.deepcopy(agent)
    except Exception:
        return agent


def _pickled(agent: Agent, modules: Iterable[str]) -> bytes:
    """The agent with the code of the user's modules, which a worker could not import."""
    by_value = [sys.modules[name] for name in modules if name in sys.modules]
    for module in by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(agent)
    finally:
        for module in by_value:
            cloudpickle.unregister_pickle_by_value(module)


def _fingerprint(agent: Agent, modules: Mapping[str, Path | None]) -> str:
    """A hash of the agent's state and source. If either is out of reach, it matches no other."""
    try:
        digest = hashlib.sha256(pickle.dumps(agent))
        for file in modules.values():
            digest.update(Path(file or "").read_bytes())
    except Exception:
        return secrets.token_hex(8)
    return digest.hexdigest()[:16]
