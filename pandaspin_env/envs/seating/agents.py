"""What can take a seat, and how it becomes the one kind of agent that the rest of this folder asks.

The agents are built on the environment. They plug in here, so it never imports them.
"""

from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import entry_points
from typing import Any, Protocol

from ...errors import PandaSpinError
from ...formats.editions import Edition
from ...typing import Array, Bytes


class ForfeitError(PandaSpinError):
    """An agent's `act` raises this to give up the game. A tournament counts it as a loss."""


class Opponent(Protocol):
    """What plays a seat. Every `pandaspin_agents.Agent` is one.

    Only `act` is needed. These are used if they are there:

    - `reseed(seed)`, which a seeded reset calls.
    - `edition`, which is set to the environment's. If that has several, to each in turn.
    - `history` and `new_memory(count)`, as in `Agent`.
    - `batched`, which says whether `act` takes a batch. Without it, a batch is tried once.
    """

    def act(self, observation: Mapping[str, Bytes]) -> Any:
        """An action for an observation, or an array of them for a batch."""


class Agent(Protocol):
    """The part of `pandaspin_agents.Agent` that the environment uses."""

    edition: Edition
    history: int | str
    batched: bool

    def act(self, observation: Mapping[str, Any], memory: Any = None) -> Any: ...
    def probabilities(self, observation: Mapping[str, Any], memory: Any = None) -> Array: ...
    def new_memory(self, count: int) -> Any: ...
    def replay_decision(self, observation: Mapping[str, Any], memory: Any) -> None: ...
    def weighted_members(self) -> Sequence[tuple[float, "Agent"]]: ...
    def reseed(self, seed: int | None) -> None: ...


Maker = Callable[[Any, int | None, Edition | None], Agent]
_makers: list[Maker] = []


def plug_in(maker: Maker) -> None:
    """Give the function behind `as_agent`. `pandaspin_agents` does so when it is imported."""
    _makers[:] = [maker]


def as_agent(given: Any, seed: int | None = None, edition: Edition | None = None) -> Agent:
    """An `Opponent`, or anything that `make` takes, as an agent. An `Agent` stays as it is."""
    for plugin in () if _makers else entry_points(group="pandaspin_env", name="agents"):
        plugin.load()
    if not _makers:
        raise ImportError("opponents need pandaspin's agents: install pandaspin again, with pip")
    return _makers[0](given, seed, edition)


def tell_edition(agent: Agent, edition: Edition) -> None:
    if agent.edition is not edition:
        agent.edition = edition
