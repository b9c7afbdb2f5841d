"""Gymnasium's API: one seat of one game, against given opponents."""

from typing import Any, Unpack

import gymnasium

from ..errors import IllegalMoveError, SettingError
from ..formats.arguments import as_seed
from ..game import Game
from ..game.settings import DEFAULT_PLAYERS, EnvSettings
from ..render.modes import RENDER_FPS, RENDER_MODES, Renderer
from ..typing import Array, Bytes
from . import spaces
from .aec import PandaSpinEnv, option
from .single_seat_batch import LEARNER, Opponents, by_seat, checked_actions, reseed


class SingleSeatEnv(gymnasium.Env[dict[str, Bytes], int]):
    """The learner plays seat 0. `opponents` is an agent, one a seat, or None for random."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        players: int = DEFAULT_PLAYERS,
        opponents: Opponents = None,
        render_mode: str | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        self._table = PandaSpinEnv(players, **settings)
        setup = self._table._episodes.setup
        self._opponents = by_seat(opponents, setup.players, setup.edition)
        self._renderer = Renderer(render_mode)
        self._me = self._table.possible_agents[LEARNER]
        self._reward = 0.0
        self.render_mode = self._renderer.mode
        self.observation_space = spaces.observation_space()
        self.action_space = spaces.action_space()

    @property
    def game(self) -> Game:
        self._table._need_reset()
        return self._table.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Bytes], dict[str, Any]]:
        self._table.reset(seed, options)
        if seed is not None:
            super().reset(seed=(seed := as_seed(seed)))
            reseed(self._opponents, seed)
        self._reward = self._answer()
        while not self._table._live and option(options, "record") is None:
            self._table.reset()  # that game ended before the learner had a choice
            self._reward = self._answer()
        return self._show(), {}

    def step(self, action: int) -> tuple[dict[str, Bytes], float, bool, bool, dict[str, Any]]:
        table, me = self._table, self._me
        if not table._live:
            raise IllegalMoveError("no episode is in play; call reset()")
        if table.agent_selection != me:
            raise SettingError("an opponent did not finish its move; call reset()")
        table.step(action)
        reward, self._reward = self._reward + table.rewards[me] + self._answer(), 0.0
        info: dict[str, Any] = {} if table._live else {"is_success": self.game.winner == LEARNER}
        return self._show(), reward, table.terminations[me], table.truncations[me], info

    def action_masks(self) -> Array:
        """Which actions are legal, as sb3-contrib asks for them."""
        return self._table.observe(self._me)["action_mask"].astype(bool)

    def render(self) -> Any:
        """The table as the learner sees it."""
        return self._renderer.render(self.game.view(LEARNER), self._table._ending)

    def close(self) -> None:
        self._renderer.close()

    def _answer(self) -> float:
        """Let the opponents move, and return what the learner earns meanwhile."""
        table, reward = self._table, 0.0
        while table._live and (name := table.agent_selection) != self._me:
            seen = table.observe(name)
            opponent = self._opponents[table.possible_agents.index(name) - 1]
            if opponent is None:
                action = self.np_random.choice(seen["action_mask"].nonzero()[0])
            else:
                action = checked_actions(opponent, opponent.act(seen), seen["action_mask"])
            table.step(int(action))
            reward += table.rewards[self._me]
        return reward

    def _show(self) -> dict[str, Bytes]:
        if self.render_mode == "human":
            self.render()
        return self._table.observe(self._me)
