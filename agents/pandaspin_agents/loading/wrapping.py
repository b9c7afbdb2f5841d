"""An agent that plays as another does, with something done round every call."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from pandaspin_env import Edition, Game, Move
from pandaspin_env.envs.memory import ask
from pandaspin_env.typing import Array, Bytes

from ..base import Agent, Assessment


class WrappedAgent(Agent):
    """Hands every call on to `agent`, inside the context that a subclass's `_calling` gives."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.history, self.batched = agent, agent.history, agent.batched

    @abstractmethod
    def _calling(self) -> AbstractContextManager[None]: ...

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
        self.agent.edition = edition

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

    def _call(self, method: str, *arguments: Any, **named: Any) -> Any:
        with self._calling():
            return getattr(self.agent, method)(*arguments, **named)
