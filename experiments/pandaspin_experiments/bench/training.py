"""How much of MaskablePPO's time goes to the environment and the opponents."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from sb3_contrib import MaskablePPO

import pandaspin_agents
from pandaspin_agents.sb3 import MovePolicy
from pandaspin_env import Edition
from pandaspin_env.envs.sb3 import PandaSpinVecEnv

from ..training.options import TrainOptions


class _Timed(PandaSpinVecEnv):
    seconds = 0.0

    def step(self, actions: Any) -> Any:
        return self._timed(super().step, actions)

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> Any:
        return self._timed(super().env_method, method_name)

    def _timed(self, call: Callable[[Any], Any], argument: Any) -> Any:
        began = perf_counter()
        result = call(argument)
        self.seconds += perf_counter() - began
        return result


def environment_shares(edition: Edition, updates: int) -> list[float]:
    """The share in each update, with the defaults of `maskable-ppo`."""
    usual = TrainOptions(algo="maskable-ppo").filled()
    greedy = pandaspin_agents.make("greedy", 0, edition)
    games = _Timed(usual.games, usual.players, greedy, edition=edition)
    model = MaskablePPO(
        MovePolicy,
        games,
        n_steps=usual.steps,
        batch_size=usual.minibatch,
        n_epochs=usual.epochs,
        policy_kwargs={"edition": edition, "hidden": usual.hidden},
        seed=0,
        device="cpu",
    )
    shares = []
    for _ in range(1 + updates):
        games.seconds, began = 0.0, perf_counter()
        model.learn(usual.games * usual.steps, reset_num_timesteps=False)
        shares.append(games.seconds / (perf_counter() - began))
    return shares[1:]  # the first one loads code
