"""Gymnasium's API: one seat of one game, against given opponents."""

from typing import Any, Unpack

import gymnasium

from ..constants import NONE, SKIP
from ..errors import IllegalMoveError, SettingError
from ..formats.arguments import as_seed
from ..game import Game
from ..game.settings import DEFAULT_PLAYERS, EnvSettings
from ..render.modes import RENDER_FPS, RENDER_MODES, Renderer
from ..typing import Array, Bytes
from . import spaces
from .aec import PandaSpinEnv, option
from .seating.lineup import Lineup
from .seating.seats import LEARNER, Opponents, reseed, seated

__all__ = ["SingleSeatEnv"]


class SingleSeatEnv(gymnasium.Env[dict[str, Bytes], int]):
    """`PandaSpin-v0`: the learner plays seat 0, and the opponents move inside `step`.

    The observations and actions are those of `pandaspin_v0`. The mask of an episode's last
    observation allows only `skip`, so that a masked policy can be run on it.

    Args:
        players: Seats at the table, 2 to 5.
        opponents: One agent, or a list with one for each other seat. An agent is an object with
            `act`, a name or anything else that `pandaspin_agents.make` takes, or None for random.
        render_mode: `human`, `ansi`, `rgb_array` or None.
        **settings: As for `pandaspin_v0.env`.

    Raises:
        SettingError: A setting or an opponent is not one of those allowed.

    Example:
        >>> env = gymnasium.make("pandaspin_env:PandaSpin-v0", players=2, opponents="greedy")
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, *_ = env.step(observation["action_mask"].argmax())
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        players: int = DEFAULT_PLAYERS,
        opponents: Opponents = None,
        render_mode: str | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        self._aec = PandaSpinEnv(players, **settings)
        self._lineup = Lineup(*self._seated(opponents))
        self._renderer = Renderer(render_mode)
        self._me = self._aec.possible_agents[LEARNER]
        self._reward = 0.0
        self.render_mode = self._renderer.mode
        self.observation_space = self._aec.observation_space(self._me)
        self.action_space = spaces.action_space()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_opponents" in state:  # as the first release stored it
            self._aec = vars(self).pop("_table")
            self._lineup = Lineup(*self._seated(vars(self).pop("_opponents")))

    @property
    def game(self) -> Game:
        """The game in play. Read it or copy it; move only through `step`."""
        self._aec._need_reset()
        return self._aec.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Bytes], dict[str, Any]]:
        """Begin this seed's game, or the next of the series, or go on from `options["record"]`."""
        self._aec.reset(seed, options)
        self._lineup.renew()
        if seed is not None:
            super().reset(seed=(seed := as_seed(seed)))
            reseed(self._lineup, seed)
        self._reward = self._answer()
        while not self._aec._live and option(options, "record") is None:
            self._aec.reset()  # that game ended before the learner had a choice
            self._lineup.renew()
            self._reward = self._answer()
        return self._show(), self._info()

    def step(self, action: int) -> tuple[dict[str, Bytes], float, bool, bool, dict[str, Any]]:
        """Take an action, and play on to the learner's next decision or the episode's end."""
        aec, me = self._aec, self._me
        if not aec._live:
            raise IllegalMoveError("no episode is in play; call reset()")
        if aec.agent_selection != me:
            raise SettingError("an opponent did not finish its move; call reset()")
        aec.step(action)
        reward, self._reward = self._reward + aec.rewards[me] + self._answer(), 0.0
        return self._show(), reward, aec.terminations[me], aec.truncations[me], self._info()

    def action_masks(self) -> Array:
        """Which actions are legal, as sb3-contrib asks for them."""
        return self._observe()["action_mask"].astype(bool)

    def set_opponents(self, opponents: Opponents) -> None:
        """Replace the opponents, from the next `reset`. The game in play keeps its own."""
        self._lineup.replace(*self._seated(opponents))

    def render(self) -> Any:
        """The table as the learner sees it."""
        return self._renderer.render(self.game.view(LEARNER), self._aec._ending)

    def close(self) -> None:
        """Close the window, if `render` opened one."""
        self._renderer.close()

    def _seated(self, opponents: Opponents) -> tuple[list[Any], Array]:
        setup = self._aec._episodes.setup
        return seated(opponents, 1, setup.players, setup.edition, self._aec._seed)

    def _answer(self) -> float:
        """Let the opponents move, and return what the learner earns meanwhile."""
        aec, reward = self._aec, 0.0
        while aec._live and (name := aec.agent_selection) != self._me:
            if self._lineup.seating[0, aec.possible_agents.index(name)] == NONE:
                action = self.np_random.choice(aec.game.legal_actions())
            else:
                action = self._lineup.act_in(aec.game)
            aec.step(int(action))
            reward += aec.rewards[self._me]
        return reward

    def _info(self) -> dict[str, Any]:
        """Every info has the same keys, as collectors of data such as Minari's require."""
        return {"is_success": not self._aec._live and self.game.winner == LEARNER}

    def _show(self) -> dict[str, Bytes]:
        if self.render_mode == "human":
            self.render()
        return self._observe()

    def _observe(self) -> dict[str, Bytes]:
        seen = self._aec.observe(self._me)
        if not self._aec._live:
            seen["action_mask"][SKIP] = 1
        return seen
