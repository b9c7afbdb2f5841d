"""PettingZoo's AEC API over a `Game`.

The checks of PettingZoo's stock wrappers are made here: each wrapper costs more than a step.
"""

from collections.abc import Mapping
from typing import Any, Unpack

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from ..engine import single_game
from ..engine.encoding.rewards import reward_forfeit
from ..engine.jit.primitives import opened
from ..engine.rules.actions import ACTIONS
from ..engine.rules.state import Settings
from ..errors import IllegalMoveError, SettingError, shown, unknown
from ..formats.arguments import as_seed
from ..formats.names import as_action, refusal
from ..game import Game
from ..game.settings import DEFAULT_PLAYERS, EnvSettings, check_env
from ..render.modes import RENDER_FPS, RENDER_MODES, Renderer
from ..typing import Bytes
from . import spaces

_PLAIN = (np.int64, int)  # actions of these types need only their range checked


class PandaSpinEnv(AECEnv[str, dict[str, Bytes], int | None]):
    """Panda Spin, stopping only where a seat has two or more legal actions.

    `game` is the game in play. Read it, copy it or determinize it; move only through `step`.
    """

    metadata = {  # noqa: RUF012
        "name": "pandaspin_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
        "is_parallelizable": False,
    }
    game: Game

    def __init__(
        self,
        players: int = DEFAULT_PLAYERS,
        *,
        render_mode: str | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        self._episodes = check_env(players, settings)
        self._renderer = Renderer(render_mode)
        self.render_mode = self._renderer.mode
        self.possible_agents = [f"player_{seat}" for seat in range(self._episodes.setup.players)]
        self.observation_spaces = {
            name: spaces.observation_space() for name in self.possible_agents
        }
        self.action_spaces = {name: spaces.Actions(ACTIONS) for name in self.possible_agents}
        self.state_space = spaces.state_space()
        self._seats = {name: seat for seat, name in enumerate(self.possible_agents)}
        self._seed: int | None = None
        self._live = False  # an episode has begun and not ended
        self._seen: dict[str, Bytes] | None = None  # made by `step`, for `last` to give away
        self._ending = ""

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin this seed's game, or the next of the series, or go on from `options["record"]`."""
        follows = seed is None and self._seed is not None
        seed = single_game.seed_after(self._seed or 0) if follows else as_seed(seed)
        if (record := option(options, "record")) is not None:
            game, seat = self._resume(record, seed)
        else:
            game = Game._begun(self._episodes.setup, seed)
            while (seat := game._reach_decision()) == single_game.GAME_OVER:  # only with tiny hands
                seed = single_game.seed_after(seed)
                game = Game._begun(self._episodes.setup, seed)

        self.game, self._seed, self._cycles, self._ending = game, seed, 0, ""
        self._live, self._seen = True, None
        self._scores = np.array(game.scores)
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[seat]
        self._skip_agent_selection = None
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in self.agents}
        if seat == single_game.GAME_OVER:
            self._end(self.terminations, f"Seat {game.winner} has won.")
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        if not self._live:
            self._step_out(action)
            return
        if type(action) not in _PLAIN or not 0 <= (action := int(action)) < ACTIONS:
            action = as_action(action)
        seat, self._seen = self.game._decide_and_look(action)
        if seat == single_game.ILLEGAL:
            self._refuse(action)
        else:
            self._cumulative_rewards[self.agent_selection] = 0.0
            self._cycles += 1
            if self._episodes.points or seat == single_game.GAME_OVER:
                rewards = np.empty(len(self.agents))
                single_game.pay_rewards(
                    self.game._data, self._episodes.points, self._scores, rewards
                )
                self._pay(rewards)
            if seat == single_game.GAME_OVER:
                self._end(self.terminations, f"Seat {self.game.winner} has won.")
            elif self._cycles == self._episodes.max_cycles:
                self._end(self.truncations, f"Cut short after {self._cycles} decisions.")
            else:
                self.agent_selection = self.possible_agents[seat]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Bytes]:
        if agent not in self._seats:
            raise SettingError(unknown("agent", agent, self.possible_agents))
        if self._live:
            return self.game._observe(self._seats[agent])
        self._need_reset()
        observation = self.game._observe(self._seats[agent])
        observation["action_mask"][:] = 0
        return observation

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._need_reset()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """As PettingZoo's, with the observation that the step has made."""
        if not (self._live and observe):
            self._need_reset()
            return super().last(observe)
        agent = self.agent_selection
        observation, self._seen = self._seen or self.observe(agent), None
        reward, info = self._cumulative_rewards[agent], self.infos[agent]
        return observation, reward, self.terminations[agent], self.truncations[agent], info

    def state(self) -> Bytes:
        """The whole position, hidden cards included, for central critics."""
        self._need_reset()
        return self.game._position()

    def render(self) -> Any:
        """The table with all hands shown."""
        self._need_reset()
        return self._renderer.render(self.game.view(), self._ending)

    def close(self) -> None:
        self._renderer.close()

    def _resume(self, record: Mapping[str, Any], seed: int) -> tuple[Game, int]:
        setup = self._episodes.setup
        game = Game.from_record(record, seed=seed)
        if game.players != setup.players:
            raise SettingError(f"the record has {game.players} players, not {setup.players}")
        if game.edition.fingerprint != setup.edition.fingerprint:
            raise SettingError(f"the record is of {game.edition}, not {setup.edition}")
        if game.winner is None:
            game._end_with_round(bool(opened(setup.data, Settings).last_round))
        return game, game._reach_decision()

    def _refuse(self, action: int) -> None:
        offender = self.agent_selection
        if self._episodes.strict:
            mask = self.observe(offender)["action_mask"]
            raise IllegalMoveError(f"{offender}: {refusal(action, mask)}")
        rewards = np.empty(len(self.agents))
        reward_forfeit(self.game._state, rewards)
        self._cumulative_rewards[offender] = 0.0
        self._pay(rewards)
        self._end(self.terminations, f"Seat {self._seats[offender]} lost by an illegal action.")

    def _pay(self, rewards: Any) -> None:
        self.rewards = dict(zip(self.agents, rewards.tolist(), strict=True))
        self._accumulate_rewards()

    def _end(self, flags: dict[str, bool], ending: str) -> None:
        flags.update(dict.fromkeys(flags, True))
        self._live, self._ending = False, ending
        self.agent_selection = self.agents[0]

    def _step_out(self, action: int | None) -> None:
        """Once an episode has ended, each agent takes one last step, with no action."""
        self._need_reset()
        if not self.agents:
            raise IllegalMoveError("the episode is over and every agent has left; call reset()")
        if action is not None:
            raise IllegalMoveError(f"the episode is over, so the action must be None, not {action}")
        self._was_dead_step(None)

    def _need_reset(self) -> None:
        if self._seed is None:
            raise SettingError("call reset() first")


def option(options: Mapping[str, Any] | None, name: str) -> Any:
    """One of a reset's options, or None. Libraries expect unknown ones to be ignored."""
    if not isinstance(options, Mapping | None):
        raise SettingError(f"options must be a dict, not {shown(options)}")
    return options.get(name) if options else None
