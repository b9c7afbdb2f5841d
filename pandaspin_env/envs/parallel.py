"""PettingZoo's Parallel API over the AEC environment."""

from collections.abc import Mapping
from typing import Any, Unpack

import gymnasium
from pettingzoo import ParallelEnv

from ..engine.rules.actions import SKIP
from ..errors import IllegalMoveError, shown, unknown
from ..game import Game
from ..game.settings import DEFAULT_PLAYERS, EnvSettings
from ..typing import Bytes
from .aec import PandaSpinEnv

Observations = dict[str, dict[str, Bytes]]
Infos = dict[str, dict[str, Any]]


class PandaSpinParallelEnv(ParallelEnv[str, dict[str, Bytes], int]):
    """A step is one decision, by the agent whose info has `to_move` set.

    The others' actions are ignored and may be left out. Their masks allow only `skip`, because
    trainers ask every agent for an action, and a softmax over an empty mask is not a number.
    The arguments and the errors are those of `pandaspin_v0.env`.
    """

    metadata = PandaSpinEnv.metadata

    def __init__(
        self,
        players: int = DEFAULT_PLAYERS,
        *,
        render_mode: str | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        self._aec = aec = PandaSpinEnv(players, render_mode=render_mode, **settings)
        self.render_mode, self.state_space = aec.render_mode, aec.state_space
        self.observation_spaces, self.action_spaces = aec.observation_spaces, aec.action_spaces
        self.possible_agents = aec.possible_agents
        self.agents: list[str] = []

    @property
    def game(self) -> Game:
        self._aec._need_reset()
        return self._aec.game

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        """An agent's observation space, the same object on every call."""
        return self._aec.observation_space(agent)

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        """An agent's action space. Seed it to make its samples repeat."""
        return self._aec.action_space(agent)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Begin a game as `pandaspin_v0.env` does. Return each agent's observation and info."""
        self._aec.reset(seed, options)
        return self._look()

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Take the action of the agent to move. Return the five dicts of the Parallel API."""
        aec = self._aec
        if not self.agents:
            raise IllegalMoveError("no episode is in play; call reset()")
        if not isinstance(actions, Mapping):
            raise IllegalMoveError(f"actions must be a dict by agent, not {shown(actions)}")
        for name in actions.keys() - self.agents:
            raise IllegalMoveError(unknown("agent", name, self.agents))
        if aec.agent_selection not in actions:
            raise IllegalMoveError(f"{aec.agent_selection} is to move, and was given no action")
        aec.step(actions[aec.agent_selection])
        observations, infos = self._look()
        return observations, {**aec.rewards}, {**aec.terminations}, {**aec.truncations}, infos

    def state(self) -> Bytes:
        """The whole position, hidden cards included, for central critics."""
        return self._aec.state()

    def render(self) -> Any:
        """The table with all hands shown."""
        return self._aec.render()

    def close(self) -> None:
        """Close the window, if `render` opened one."""
        self._aec.close()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(
            {"_aec" if key == "_table" else key: each for key, each in state.items()}
        )

    def _look(self) -> tuple[Observations, Infos]:
        aec = self._aec
        mover = aec.agent_selection if aec._live else None
        self.agents = self.possible_agents[:] if mover else []
        observations = {name: aec.observe(name) for name in self.possible_agents}
        for name in observations.keys() - {mover}:
            observations[name]["action_mask"][SKIP] = 1
        return observations, {name: {"to_move": name == mover} for name in observations}
