"""The libraries' own checkers."""

from functools import partial
from types import SimpleNamespace

import gymnasium
import pettingzoo.test
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.utils import BaseParallelWrapper, parallel_to_aec
from stable_baselines3.common import env_checker as sb3

from pandaspin_env import pandaspin_v0

pytestmark = [
    pytest.mark.parametrize("players", [2, 3, 4, 5]),
    pytest.mark.filterwarnings(
        "error::UserWarning",
        "ignore:Action mask numpy array is all zeros",  # so it is, once an episode has ended
        "ignore:.*no window can be opened",
    ),
]


def test_pettingzoo_api(players):
    pettingzoo.test.api_test(pandaspin_v0.env(players, reward="points", variant=True))


def test_pettingzoo_seed(players):
    pettingzoo.test.seed_test(partial(pandaspin_v0.env, players))


def test_pettingzoo_state(players):
    settings = {"players": players, "on_illegal": "lose"}
    env, parallel_env = pandaspin_v0.env(**settings), pandaspin_v0.parallel_env(**settings)
    pettingzoo.test.state_test(env, parallel_env)


def test_pettingzoo_render(players):
    pettingzoo.test.render_test(partial(pandaspin_v0.env, players))


def test_pettingzoo_parallel_api(players):
    pettingzoo.test.parallel_api_test(pandaspin_v0.parallel_env(players, episode="round"))


def test_pettingzoo_parallel_seed(players):
    pettingzoo.test.parallel_seed_test(
        partial(pandaspin_v0.parallel_env, players, on_illegal="lose")
    )


class MaskedSamples(BaseParallelWrapper):
    """Changes nothing but `action_space(agent).sample()`, which gives a legal action."""

    def action_space(self, agent):
        def sample():
            seen = self.env.game.observe(self.possible_agents.index(agent))
            return self.env.action_space(agent).sample(seen["action_mask"])

        return SimpleNamespace(sample=sample)


def test_pettingzoo_max_cycles_where_every_agent_acts_at_every_step(players):
    def parallel_env(max_cycles):
        return MaskedSamples(pandaspin_v0.parallel_env(players, max_cycles=max_cycles))

    def env(max_cycles):
        return parallel_to_aec(parallel_env(max_cycles))

    pettingzoo.test.max_cycles_test(SimpleNamespace(env=env, parallel_env=parallel_env))


def test_gymnasium_check_env(players):
    check_env(gymnasium.make("PandaSpin-v0", players=players, on_illegal="lose"))


def test_sb3_check_env(players):
    sb3.check_env(gymnasium.make("PandaSpin-v0", players=players, on_illegal="lose"))
