"""Other libraries' card games, under the same work: observe, choose at random, step."""

import os
import random
from typing import Any

import numpy as np
import pettingzoo

from pandaspin_env import pandaspin_v0
from pandaspin_env.extras import require

from .ours import usual_loop
from .timing import Workload

PGX_STEPS = 8  # queued at once, which hides the cost of calling JAX


class _Empty(pettingzoo.AECEnv[str, Any, Any]):
    """The AEC API with no game in it. It has our quick action space, and one fixed observation."""

    def __init__(self) -> None:
        env = pandaspin_v0.env()
        env.reset(seed=0)
        self.possible_agents, self._observation = env.possible_agents, env.last()[0]
        self.action_spaces = env.action_spaces

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self.agents, self._steps = self.possible_agents[:], 0
        self.agent_selection = self.agents[0]
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, Any] = {name: {} for name in self.agents}

    def observe(self, agent: str) -> Any:
        return self._observation

    def step(self, action: Any) -> None:
        self._steps += 1
        self.agent_selection = self.agents[self._steps % len(self.agents)]
        if self._steps == 1000:
            self.agents = []


def empty_aec() -> Workload:
    return usual_loop(_Empty())


def holdem() -> Workload:
    require("bench", "rlcard", "pygame")
    return usual_loop(pettingzoo.make("aec", "classic/texas_holdem-v4", num_players=3))


def rlcard_dou_dizhu() -> Workload:
    require("bench", "rlcard")
    import rlcard

    env, choose = rlcard.make("doudizhu", {"seed": 0}), random.Random(0).choice

    def play() -> int:
        (state, _), decisions = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(choose(list(state["legal_actions"])))
            decisions += 1
        return decisions

    return play


def openspiel_dou_dizhu() -> Workload:
    """It lists its legal actions: a mask of them all would slow it many times."""
    require("bench", "pyspiel")
    import pyspiel

    game, choose = pyspiel.load_game("dou_dizhu"), random.Random(0).choice

    def play() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                decisions += 1
            state.apply_action(choose(state.legal_actions()))
        return decisions

    return play


def pgx_game(name: str, games: int) -> Workload:
    """Compiled whole, with the choice of action. JAX uses every core."""
    require("bench", "pgx")
    os.environ["JAX_PLATFORMS"] = "cpu"
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(name)
    step_all = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def step(state: Any, key: Any) -> Any:
        key, choosing, dealing = jax.random.split(key, 3)
        actions = act_randomly(choosing, state.legal_action_mask)
        return step_all(state, actions, jax.random.split(dealing, games)), key

    key = jax.random.PRNGKey(0)
    carried = jax.jit(jax.vmap(env.init))(jax.random.split(key, games)), key

    def play() -> int:
        nonlocal carried
        for _ in range(PGX_STEPS):
            carried = step(*carried)
        np.asarray(carried[0].observation)  # waits for the work that is queued
        return PGX_STEPS * games

    return play
