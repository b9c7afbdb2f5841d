"""Agents as a measurement holds them: read once, and copied for each job, on any machine."""

import copy
import os
import pickle
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count
from typing import Any, cast

from pandaspin_agents import Agent, make
from pandaspin_agents.adapters import as_agent
from pandaspin_agents.adapters.folders import IsolatedAgent, arrived, unpickled
from pandaspin_agents.adapters.loading import forget_edited
from pandaspin_agents.adapters.plain import CustomAgent
from pandaspin_agents.adapters.recipes import described
from pandaspin_agents.adapters.sources import Sources
from pandaspin_agents.adapters.wrapping import PerEdition, unwrapped
from pandaspin_agents.neural.trained import TrainedAgent
from pandaspin_agents.pickling import pickle_by_value
from pandaspin_agents.policy import Kind, NetworkAgent
from pandaspin_agents.registry import is_built_in, kind_of
from pandaspin_env import Edition, SettingError
from pandaspin_env.envs.seating.agents import tell_edition
from pandaspin_env.errors import shown

from ..options import named_agent
from .fingerprints import Contents, contents_of, state_of

# A job should last from about a second to a minute: worth sending, and cheap to lose.
BATCHED_DEALS, ONE_BY_ONE_DEALS, SEARCHING_DEALS = 125, 25, 5


@dataclass(frozen=True)
class Entrant:
    """An agent's name, and the means to make a fresh copy of it anywhere."""

    name: str
    fingerprint: str
    """Changes with the agent's state or source, so that its kept jobs are played again."""
    deals_per_job: int
    snapshot: Agent | bytes | None
    """The agent as it was entered, which arrives in another process as a pickle."""
    remake: Callable[[], Agent] | None = None
    """Makes it from its name, if it is built in or cannot be copied."""
    opaque: bool = False
    """It is neither built in nor a checkpoint, so it may change while its fingerprint does not."""
    kind: Kind | None = None
    """What its scores are. None if it is no network, or if the user made an `Agent` of it."""
    temperature: float | None = None
    files: Sources = field(default_factory=dict)
    """The user's files that it may import later, for a worker that does not have them."""
    modules: tuple[str, ...] = ()
    """The user's modules, whose code goes into its pickle."""

    def agent(self, seed: int, edition: Edition) -> Agent:
        """A new copy of the agent."""
        try:
            agent = self._copy()
            tell_edition(agent, edition)
            agent.reseed(seed)
        except Exception as error:
            problem = f"cannot be made again for a job: {described(error)}"
            raise SettingError(f"agent {shown(self.name)} {problem}") from error
        if self.temperature is not None:
            cast(NetworkAgent, agent).temperature = self.temperature
        return agent

    def at_temperature(self, temperature: float) -> "Entrant":
        """The same network, drawing its actions at this temperature.

        Raises:
            SettingError: It does not play straight from a network, or this is no temperature.
        """
        if kind_of(agent := self._copy()) is None:
            raise SettingError(f"{shown(self.name)} is no network, so it takes no temperature")
        network = cast(NetworkAgent, copy.copy(agent))
        network.temperature = temperature
        fingerprint = f"{self.fingerprint} at {network.temperature}"
        return replace(self, fingerprint=fingerprint, temperature=network.temperature)

    def _copy(self) -> Agent:
        """So that no job sees what another left in the agent."""
        try:
            if isinstance(self.snapshot, Agent):
                return copy.deepcopy(self.snapshot)
            if self.snapshot and self.files:
                return unpickled(self.snapshot, arrived(tuple(self.files.items())))
            if self.snapshot:
                return pickle.loads(self.snapshot)
        except Exception:  # it may hold something that cannot be copied, such as a lock
            if not self.remake and not isinstance(self.snapshot, Agent):
                raise
        return self.remake() if self.remake else cast(Agent, self.snapshot)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"snapshot": self._pickled}

    @cached_property
    def _pickled(self) -> bytes | None:
        if not isinstance(self.snapshot, Agent):
            return self.snapshot
        try:
            return pickle_by_value(self.snapshot, self.modules)
        except Exception as error:
            if self.remake:
                return None
            raise SettingError(
                f"agent {shown(self.name)} cannot be pickled for another process ({error}): use "
                "workers=1, or name it as a module:Class that the workers can import"
            ) from error


def enter(agent: Any, edition: Edition, remote: bool = False, name: str | None = None) -> Entrant:
    """Read an agent. Nothing that happens to its files or its object later changes the entrant.

    Args:
        agent: Anything that `make` takes. A name may begin with `NAME=`.
        edition: The edition that it will play.
        remote: The workers cannot import the user's modules.
        name: What reports call it, in place of its own name.
    """
    forget_edited()
    by_name = isinstance(agent, str | os.PathLike)
    if isinstance(agent, str):
        own_name, agent = named_agent(agent)
    else:
        own_name = os.fspath(agent) if by_name else getattr(agent, "__name__", "")
    made = make(agent, 0, edition) if by_name else as_agent(agent, 0, edition)
    name, found = name or own_name or _class_name(agent), contents_of(made)
    deals, kind = _deals_per_job(made, found), None if isinstance(agent, Agent) else kind_of(made)
    remake = partial(make, agent, 0, edition) if by_name else None
    if is_built_in(agent):
        return Entrant(name, agent, deals, None, remake, kind=kind)
    if by_name or isinstance(agent, type):
        remake = remake and partial(_unchanged, state_of(made), remake)
        made = _rebuilt_when_needed(made, edition, remote)
    else:
        with suppress(Exception):  # one that cannot be copied plays as it is
            made = copy.deepcopy(made)
    opaque, files = type(made) is not TrainedAgent, found.sources if remote else {}
    entrant = Entrant(name, found.fingerprint, deals, made, remake, opaque, kind)
    return replace(entrant, files=files, modules=tuple(found.modules))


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


def opaque_names(*entrants: Entrant) -> tuple[str, ...]:
    """For a `Job`: the names of those whose kept jobs must be checked by playing."""
    return tuple(entrant.name for entrant in entrants if entrant.opaque)


def _rebuilt_when_needed(agent: Agent, edition: Edition, remote: bool) -> Agent:
    """An agent that was made from a class, ready for its constructor to be called again."""
    inner = unwrapped(agent)
    if (recipe := inner._recipe) is None:
        return agent
    built = inner.player if isinstance(inner, CustomAgent) else inner
    if not remote:  # another machine may rightly build another object, as for its own device
        recipe.check = partial(_unchanged, state_of(built), seed=0, edition=edition)
    reads_edition = recipe.takes("edition") and recipe.cls.__init__ is not Agent.__init__
    if built is not inner or not reads_edition or isinstance(inner, NetworkAgent):
        return agent
    per_edition = PerEdition(inner, 0)
    return per_edition if agent is inner else IsolatedAgent(per_edition, agent.folder)  # type: ignore[attr-defined]


def _unchanged(state: str, build: Callable[..., Any], **arguments: Any) -> Any:
    """Build an agent again, unless that gives another one. One that always differs is let be."""
    built = build(**arguments)
    if state != state_of(built) == state_of(build(**arguments)):
        raise SettingError(
            "what the agent's constructor reads has changed since the measurement began. Give it "
            "a copy of its files, which nothing writes to"
        )
    return built


def _class_name(agent: Any) -> str:
    inner = unwrapped(agent)
    return type(inner.player if isinstance(inner, CustomAgent) else inner).__name__


def _is_users(found: Contents) -> bool:
    return bool(found.modules) or IsolatedAgent in found.classes


def _deals_per_job(agent: Agent, found: Contents) -> int:
    bases = {base for cls in found.classes for base in cls.__mro__}
    if any(base.__module__.startswith("pandaspin_agents.search") for base in bases):
        return SEARCHING_DEALS
    return BATCHED_DEALS if agent.batched and not _is_users(found) else ONE_BY_ONE_DEALS
