"""An agent that plays as another does, with something done round every call."""

import copy
from collections import Counter
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self

from pandaspin_env import Edition, Game, Move
from pandaspin_env.envs.seating.memory import ask
from pandaspin_env.typing import Array, Bytes

from ..base import Agent, Assessment


class WrappedAgent(Agent):
    """Hands every call on to `agent`, inside the context that a subclass's `_calling` gives."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.history, self.batched = agent, agent.history, agent.batched

    def _calling(self) -> AbstractContextManager[None]:
        return nullcontext()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), agent=copy.copy(self.agent))
        return twin

    def __getattr__(self, name: str) -> Any:
        if name == "agent" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.agent, name)

    def __repr__(self) -> str:
        return repr(self.agent)

    @property
    def edition(self) -> Edition:
        return self.agent.edition

    @edition.setter
    def edition(self, edition: Edition) -> None:
        with self._calling():
            self.agent.edition = edition

    @property
    def temperature(self) -> float:
        return self.__getattr__("temperature")

    @temperature.setter
    def temperature(self, temperature: float) -> None:
        setattr(self.agent, "temperature", temperature)  # noqa: B010

    @property
    def tallies(self) -> Counter[str]:
        return self.agent.tallies

    def decide(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        return self._call("decide", observations, masks, **extras)

    def new_memory(self, count: int) -> Any:
        return self._call("new_memory", count)

    def reseed(self, seed: int | None) -> None:
        self._call("reseed", seed)

    def act(self, observation: Mapping[str, Any], memory: Any = None) -> Any:
        with self._calling():
            return ask(self.agent, observation, memory)

    def probabilities(self, observation: Mapping[str, Any], memory: Any = None) -> Array:
        return self._call("probabilities", observation, *[memory] * (memory is not None))

    def assess(self, observation: Mapping[str, Any], memory: Any = None) -> Assessment:
        return self._call("assess", observation, *[memory] * (memory is not None))

    def choose(self, game: Game) -> Move:
        return self._call("choose", game)

    def recall(self, game: Game) -> Any:
        return self._call("recall", game)

    def replay_decision(self, observation: Mapping[str, Any], memory: Any) -> None:
        self._call("replay_decision", observation, memory)

    def weighted_members(self) -> list[tuple[float, Agent]]:
        members = []
        for weight, member in self.agent.weighted_members():
            wrapped = self if member is self.agent else copy.copy(self)
            wrapped.agent = member
            wrapped.history = member.history
            members.append((weight, wrapped))
        return list(members)

    def _call(self, method: str, *arguments: Any, **named: Any) -> Any:
        with self._calling():
            return getattr(self.agent, method)(*arguments, **named)


class PerEdition(WrappedAgent):
    """An agent whose constructor reads the edition: it is called once for each edition played."""

    def __init__(self, agent: Agent, seed: int | None) -> None:
        super().__init__(agent)
        self._seed, self._built = seed, {agent.edition: agent}

    @property
    def edition(self) -> Edition:
        return self.agent.edition

    @edition.setter
    def edition(self, edition: Edition) -> None:
        tallies = self.agent.tallies
        self.agent = self.agent._recipe.build_once(self._built, self._seed, edition)
        self.agent.tallies = tallies

    def reseed(self, seed: int | None) -> None:
        self._seed = seed
        for agent in self._built.values():
            agent.reseed(seed)


def unwrapped(agent: Agent) -> Agent:
    return unwrapped(agent.agent) if isinstance(agent, WrappedAgent) else agent
