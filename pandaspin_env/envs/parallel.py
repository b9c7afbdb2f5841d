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
    """

    metadata = PandaSpinEnv.metadata

    def __init__(
        self,
        players: int = DEFAULT_PLAYERS,
        *,
        render_mode: str | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        self._table = table = PandaSpinEnv(players, render_mode=render_mode, **settings)
        self.render_mode, self.state_space = table.render_mode, table.state_space
        self.observation_spaces, self.action_spaces = table.observation_spaces, table.action_spaces
        self.possible_agents = table.possible_agents
        self.agents: list[str] = []

    @property
    def game(self) -> Game:
        self._table._need_reset()
        return self._table.game

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self._table.observation_space(agent)

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self._table.action_space(agent)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        self._table.reset(seed, options)
        return self._look()

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        table = self._table
        if not self.agents:
            raise IllegalMoveError("no episode is in play; call reset()")
        if not isinstance(actions, Mapping):
            raise IllegalMoveError(f"actions must be a dict by agent, not {shown(actions)}")
        for name in actions.keys() - self.agents:
            raise IllegalMoveError(unknown("agent", name, self.agents))
        if table.agent_selection not in actions:
            raise IllegalMoveError(f"{table.agent_selection} is to move, and was given no action")
        table.step(actions[table.agent_selection])
        observations, infos = self._look()
        return observations, {**table.rewards}, {**table.terminations}, {**table.truncations}, infos

    def state(self) -> Bytes:
        """The whole position, hidden cards included, for central critics."""
        return self._table.state()

    def render(self) -> Any:
        return self._table.render()

    def close(self) -> None:
        self._table.close()

    def _look(self) -> tuple[Observations, Infos]:
        table = self._table
        mover = table.agent_selection if table._live else None
        self.agents = self.possible_agents[:] if mover else []
        observations = {name: table.observe(name) for name in self.possible_agents}
        for name in observations.keys() - {mover}:
            observations[name]["action_mask"][SKIP] = 1
        return observations, {name: {"to_move": name == mover} for name in observations}
