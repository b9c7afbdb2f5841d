"""sb3-contrib's MaskablePPO, as it is. The learner has one seat, and its opponents the others."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import gymnasium
import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecEnvWrapper
from torch import Tensor, nn

from pandaspin_agents import Agent
from pandaspin_env.envs.sb3 import PandaSpinVecEnv
from pandaspin_env.typing import Bytes

from ..networks.encoding import ramps
from ..networks.export import take_critic, take_policy, to_numpy
from ..networks.models import Inputs
from ..run import Run


def train(run: Run) -> None:
    options, opponent = run.options, Opponent()
    games = PandaSpinVecEnv(options.games, opponents=opponent, reward="points", **run.settings)
    model = opponent.learner = MaskablePPO(
        "MultiInputPolicy",
        Rewarded(games, run),
        learning_rate=lambda _: run.now.learning_rate,
        n_steps=options.steps,
        batch_size=min(options.minibatch, options.games * options.steps),
        n_epochs=options.epochs,
        gamma=1.0,
        gae_lambda=options.gae_lambda,
        policy_kwargs={
            "features_extractor_class": Extractor,
            "net_arch": list(run.hidden),
            "activation_fn": nn.ReLU,
        },
        seed=options.seed % 2**32,
        device=run.device,
    )
    model.set_logger(Logger(None, []))
    policy = model.policy
    actor = [*policy.mlp_extractor.policy_net, policy.action_net]
    critic = [*policy.mlp_extractor.value_net, policy.value_net]
    if run.start:
        take_policy(run.start.policy, actor)
        take_critic(run.start.critic, ramps(), critic, options.players)
    run.attach(policy, [policy.optimizer], lambda: (to_numpy(actor), to_numpy(critic)))
    games.seed(run.draw_seed())
    opponents = cycle(run.opponents)

    while run.going():
        set_random_seed(run.draw_seed())  # SB3 draws from the global generators
        opponent.agent, model.ent_coef = next(opponents), run.now.entropy
        model.learn(options.games * options.steps, reset_num_timesteps=False)
        logged = model.logger.name_to_value
        run.note(
            policy_loss=logged["train/policy_gradient_loss"],
            value_loss=logged["train/value_loss"],
            entropy=-logged["train/entropy_loss"],
            approx_kl=logged["train/approx_kl"],
            explained=logged["train/explained_variance"],
        )
        run.count(options.games * options.steps)


class Extractor(BaseFeaturesExtractor):
    """The same inputs as the other trainers' networks have."""

    def __init__(self, observation_space: gymnasium.Space[Any]) -> None:
        super().__init__(observation_space, len(ramps().index))
        self.inputs = Inputs(ramps())

    def forward(self, observations: Mapping[str, Tensor]) -> Tensor:
        return self.inputs(observations["observation"])


class Opponent:
    """The agent whose turn it is to be the opponent; with None, the learner as it is now."""

    agent: Agent | None = None
    learner: MaskablePPO

    def act(self, observation: Mapping[str, Bytes]) -> Any:
        if self.agent:
            return self.agent.act(observation)
        masks = observation["action_mask"].astype(bool)
        return self.learner.predict(dict(observation), action_masks=masks)[0]


class Rewarded(VecEnvWrapper):
    """Pays for the win, and for points at the worth that the run's schedule gives them."""

    def __init__(self, games: PandaSpinVecEnv, run: Run) -> None:
        super().__init__(games)
        self.run = run

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, points, ended, infos = self.venv.step_wait()
        rewards = self.run.now.points * points
        for game in np.flatnonzero(ended):
            if not infos[game]["TimeLimit.truncated"]:
                rewards[game] += (
                    1 if infos[game]["is_success"] else 1 / (1 - self.run.options.players)
                )
        return observations, rewards, ended, infos
