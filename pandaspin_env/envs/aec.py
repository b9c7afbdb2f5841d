"""PettingZoo's AEC API over a `Game`.

The checks of PettingZoo's stock wrappers are made here: each wrapper costs more than a step.
"""

from collections.abc import Mapping
from typing import Any, Unpack

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from ..engine import single_game
from ..engine.encoding.rewards import reward_forfeit, win_rewards
from ..engine.rules.actions import ACTIONS
from ..errors import IllegalMoveError, SettingError, shown, unknown
from ..formats.arguments import as_seed
from ..formats.names import as_action
from ..game import Game
from ..game.settings import DEFAULT_PLAYERS, EnvSettings, check_env
from ..render.modes import RENDER_FPS, RENDER_MODES, Renderer
from ..typing import Bytes
from . import spaces


class PandaSpinEnv(AECEnv[str, dict[str, Bytes], int | None]):
    """Panda Spin, stopping only where a seat has two or more legal actions.

    `game` is the game in play. Read it, copy it or determinize it; move only through `step`.
    An action is one of `Discrete(409)`. An observation is a dict of int8 arrays: `observation`,
    `action_mask` and, if it is asked for, `history`.

    Args:
        players: Seats at the table, 2 to 5.
        render_mode: `human`, `ansi`, `rgb_array` or None.
        **settings: `Game`'s keywords, and these. `reward`: `win` or `points`. `max_cycles`: the
            decisions after which an episode is truncated, or None. `on_illegal`: `raise` or `lose`.
            `history`: how many of the round's last events an observation holds, or `"all"`.

    Raises:
        SettingError: A setting is not one of those allowed.

    Example:
        >>> env = PandaSpinEnv(players=2)
        >>> env.reset(seed=0)
        >>> for agent in env.agent_iter():
        ...     observation, reward, terminated, truncated, info = env.last()
        ...     env.step(None if terminated or truncated else observation["action_mask"].argmax())
        >>> env.game.winner in (0, 1)
        True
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
            name: spaces.observation_space(self._episodes.history) for name in self.possible_agents
        }
        self.action_spaces = {name: spaces.Actions(ACTIONS) for name in self.possible_agents}
        self.state_space = spaces.state_space()
        self._seats = {name: seat for seat, name in enumerate(self.possible_agents)}
        self._seed: int | None = None
        self._live = False  # an episode has begun and not ended
        self._seen: dict[str, Bytes] | None = None  # made by `step`, for `observe` to give away
        self._ending = ""

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        """An agent's observation space, the same object on every call."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        """An agent's action space. Seed it to make its samples repeat."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin this seed's game, or the next of the series, or go on from `options["record"]`."""
        follows = seed is None and self._seed is not None
        seed = single_game.seed_after(self._seed or 0) if follows else as_seed(seed)
        if (record := option(options, "record")) is not None:
            game = self._resume(record, seed)
            seen = game.advance()
        else:
            while (seen := (game := Game.from_setup(self._episodes.setup, seed)).advance()) is None:
                seed = single_game.seed_after(seed)  # with tiny hands, a game may hold no decision

        self.game, self._seed, self._cycles, self._ending = game, seed, 0, ""
        self._live, self._seen = True, seen
        self._scores = np.array(game.scores)
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[game.to_move or 0]
        self._skip_agent_selection = None
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in self.agents}
        if seen is None:
            self._end(self.terminations, f"Seat {game.winner} has won.")
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        """Take an action for `agent_selection`, or None once the episode has ended.

        Raises:
            IllegalMoveError: The action is no id, or is illegal and `on_illegal` is `raise`.
        """
        if not self._live:
            self._step_out(action)
            return
        game, episodes = self.game, self._episodes
        try:
            self._seen = game.advance(as_action(action) if action is None else action)
        except IllegalMoveError as error:
            as_action(action)  # a value that is no id raises, whatever `on_illegal` says
            self._refuse(error)
        else:
            self._cumulative_rewards[self.agent_selection] = 0.0
            self._cycles += 1
            seat = game.to_move
            if episodes.points:
                before, self._scores = self._scores, np.array(game.scores)
                rewards = np.empty(game.players)
                single_game.pay_points(self._scores, before, rewards)
                self._pay(rewards)
            elif seat is None:
                self._pay(win_rewards(game.winner or 0, game.players))
            if seat is None:
                self._end(self.terminations, f"Seat {game.winner} has won.")
            elif self._cycles == episodes.max_cycles:
                self._end(self.truncations, f"Cut short after {self._cycles} decisions.")
            else:
                self.agent_selection = self.possible_agents[seat]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Bytes]:
        """What an agent may know, in new arrays. The mask is empty unless it is to move."""
        seen, history = self._seen, self._episodes.history
        if seen is not None and agent == self.agent_selection:
            self._seen = None
            if history:
                seen["history"] = self.game.history(self._seats[agent], history)
            return seen
        if agent not in self._seats:
            raise SettingError(unknown("agent", agent, self.possible_agents))
        self._need_reset()
        seen = self.game.observe(self._seats[agent], history)
        if not self._live:
            seen["action_mask"][:] = 0
        return seen

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        """Yield each agent that is to step, at most `max_iter` times."""
        self._need_reset()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """As PettingZoo's: the observation, reward, flags and info of `agent_selection`."""
        if not (self._live and observe):
            self._need_reset()
            return super().last(observe)
        agent = self.agent_selection
        observation = self.observe(agent)
        reward, info = self._cumulative_rewards[agent], self.infos[agent]
        return observation, reward, self.terminations[agent], self.truncations[agent], info

    def state(self) -> Bytes:
        """The whole position, hidden cards included, for central critics."""
        self._need_reset()
        return self.game.state()

    def render(self) -> Any:
        """The table with all hands shown."""
        self._need_reset()
        return self._renderer.render(self.game.view(), self._ending)

    def close(self) -> None:
        """Close the window, if `render` opened one."""
        self._renderer.close()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _seen=None)

    def _resume(self, record: Mapping[str, Any], seed: int) -> Game:
        setup = self._episodes.setup
        game = Game.from_record(record, seed=seed)
        if game.players != setup.players:
            raise SettingError(f"the record has {game.players} players, not {setup.players}")
        if game.edition.fingerprint != setup.edition.fingerprint:
            raise SettingError(f"the record is of {game.edition}, not {setup.edition}")
        if game.winner is None:
            game.end_with_round(setup.one_round)
        return game

    def _refuse(self, error: IllegalMoveError) -> None:
        offender = self.agent_selection
        if self._episodes.strict:
            raise IllegalMoveError(f"{offender}: {error}") from None
        rewards = np.empty(len(self.agents))
        reward_forfeit(self._seats[offender], len(rewards), rewards)
        self._cumulative_rewards[offender] = 0.0
        self._pay(rewards)
        self._end(self.terminations, f"Seat {self._seats[offender]} lost by an illegal action.")

    def _pay(self, rewards: Any) -> None:
        self.rewards = dict(zip(self.agents, rewards.tolist(), strict=True))
        self._accumulate_rewards()

    def _end(self, flags: dict[str, bool], ending: str) -> None:
        flags.update(dict.fromkeys(flags, True))
        self._live, self._seen, self._ending = False, None, ending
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
