"""The one rule for what an exploitability is of: a policy as it draws, action values at their best.

A policy's likeliest action would be exploitable even at an equilibrium, and the softmax of action
values is no policy at all. Only an `Agent` that the user has made is measured just as it plays.
"""

from collections.abc import Iterable
from copy import copy
from typing import Any, NamedTuple, cast

from pandaspin_agents import Agent, make
from pandaspin_agents.policy import Kind, NetworkAgent
from pandaspin_agents.registry import kind_of
from pandaspin_env import Edition, SettingError

from ..tournaments.entrants import Entrant, enter_all

BY_KIND: dict[Kind | None, float] = {"policy": 1.0, "action-values": 0.0}
BEST_ACTION, AS_IT_PLAYS = "best action", "as it plays"


class Measured(NamedTuple):
    entrant: Entrant
    how: str
    """What a table says of it."""


def to_measure(given: Any, edition: Edition, temperature: float | None = None) -> Agent:
    """The agent whose exploitability stands for anything that `make` takes.

    Raises:
        SettingError: There is a `temperature`, and the agent is not a network.
    """
    agent = make(given, edition=edition)
    wanted = _temperature(None if isinstance(given, Agent) else kind_of(agent), temperature)
    return agent if wanted is None else make(copy(agent), temperature=wanted)


def entrant_to_measure(entrant: Entrant, edition: Edition, temperature: float | None) -> Measured:
    """As `to_measure`, for a row of a table. There, a `temperature` is for the networks only."""
    wanted, agent = _temperature(entrant.kind, temperature), entrant.agent(0, edition)
    if wanted is not None and kind_of(agent):
        entrant = entrant.at_temperature(wanted)
        agent = entrant.agent(0, edition)
    return Measured(entrant, how_measured(agent))


def enter_to_exploit(
    agents: Any, edition: Edition, temperature: float | None, remote: bool = False
) -> list[Measured]:
    """An agent, or several in a list or in a dict by name."""
    # A torch.nn.Sequential can be iterated too.
    several = isinstance(agents, Iterable) and not (isinstance(agents, str) or callable(agents))
    entrants = enter_all(agents if several else [agents], edition, remote)
    if not entrants:
        raise SettingError("name at least one agent to exploit")
    return [entrant_to_measure(entrant, edition, temperature) for entrant in entrants]


def how_measured(agent: Agent) -> str:
    if kind_of(agent) is None:
        return AS_IT_PLAYS
    temperature = cast(NetworkAgent, agent).temperature
    return f"temperature {temperature:g}" if temperature else BEST_ACTION


def check_used(temperature: float | None, hows: Iterable[str | None]) -> None:
    """Refuse a temperature that no row of a table takes."""
    if temperature is not None and set(hows) <= {AS_IT_PLAYS, None}:
        raise SettingError(
            "none of these agents plays straight from a network, so leave out temperature"
        )


def _temperature(kind: Kind | None, asked: float | None) -> float | None:
    return BY_KIND.get(kind) if asked is None else asked
